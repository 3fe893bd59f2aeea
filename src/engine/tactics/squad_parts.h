/* What the files of a squad's step share. */
#pragma once

#include "engine/state/event.h"
#include "engine/state/handles.h"
#include "engine/tactics/squad.h"

typedef struct {
    world *world;
    squad *squad;
    squad_settings settings;
    int64_t elapsed_us; /* since its last step */
} squad_step;

/* The mean of its members' positions. */
point squad_centre(const squad *squad);
/* The first of its most confident members. */
const actor *squad_most_confident(const squad *squad);
/* Marks it as changed, and adds an event about it. `unit` may be NULL. */
void squad_announce(world *world, squad *squad, const actor *unit, event_type type, event told);

/* Sight, forgetting and sharing; then each member's target, confidence and exposure. */
void knowledge_step(const squad_step *step);

void tokens_step(const squad_step *step);
/* Takes back, from the lowest ranks, any over the limit. */
void tokens_limit(const squad_step *step);
/* Does nothing to a member that has none. */
void token_take(world *world, squad *squad, actor *member, const char *reason);

void intent_step(const squad_step *step);
