/* Squads: what their members know, who may attack, and what the whole means to do.
 *
 * A squad exists while it has a living member. Between ticks, no more of its members hold a token
 * than its settings allow. */
#pragma once

#include "engine/state/agent.h"
#include "engine/state/handles.h"
#include "engine/state/team.h"

typedef enum {
    INTENT_HOLD,
    INTENT_ENGAGE,
    INTENT_ADVANCE,
    INTENT_RETREAT,
    SQUAD_INTENTS,
} squad_intent;
extern const char *const squad_intent_words[]; /* hold, engage, advance, retreat */
typedef LIST(squad_intent) squad_intent_list;

typedef struct {
    const match *match;
    attitude_list attitude;
    int64_t radius, size;
    presence has_radius;
} recruitment;

typedef struct {
    int64_t interval, sight_range, confidence_gain, confidence_loss;
    int64_t share_confidence, share_strength, share_interval;
    bool mute_sharing;
    int64_t attack_tokens, token_confidence, token_loss_confidence, token_hold, token_margin;
    int64_t engage_confidence, advance_distance, intent_time, retreat_losses, retreat_time;
    int64_t bound_time, bound_distance;
    const recruitment *recruit;
    presence has_interval, has_sight_range, has_confidence_gain, has_confidence_loss,
        has_share_confidence, has_share_strength, has_share_interval, has_mute_sharing,
        has_attack_tokens, has_token_confidence, has_token_loss_confidence, has_token_hold,
        has_token_margin, has_engage_confidence, has_advance_distance, has_intent_time,
        has_retreat_losses, has_retreat_time, has_bound_time, has_bound_distance, has_recruit;
} squad_settings;

extern const shape squad_settings_shape, squad_intents_shape, share_shape;

typedef struct squad {
    const name *name;
    int64_t number; /* from 1 across the world. One that is wiped out and formed again is another */
    ARRAY(actor *) members; /* living, in spawn order; their `agent.member` has their parts */
    int64_t peak;           /* its greatest size since it formed or last retreated */
    squad_intent intent;
    int64_t intent_tick, intent_us;
    const name *target; /* the one that was last shared, while any member is confident of it */
    point location, threat_position;
    bool has_location, has_threat_position;
    int64_t stepped_us, share_due_us, bound_us, bounds;
    int64_t changed_tick; /* the last on which anything that the record shows of it changed */
} squad;

/* NULL unless it has a living member. */
squad *squad_find(const world *world, const name *name);
/* Whether it is there, and its intent is one of those listed. */
bool squad_intent_in(const world *world, const name *squad, const squad_intent_list *listed);
/* Adds one last, with nothing but its name. */
squad *squad_enter(world *world, const name *name);
/* A squad's settings, over the world's, with every default filled in. */
squad_settings squad_settings_of(const world *world, const name *squad);
/* Takes an actor out of the squad that counts it, if any. It stays among `members` until the
 * tick's squads_step, before which nothing reads them. */
void squad_leave(world *world, actor *actor, const char *reason);
/* Once a tick: brings the rosters up to date, and steps each squad that is due. */
void squads_step(world *world);
void squad_destroy(squad *squad);
