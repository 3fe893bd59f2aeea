/* Each squad's actors, living or dead, in spawn order. It starts as {0}. */
#pragma once

#include "engine/world/actor.h"

typedef struct {
    const name *squad;
    ARRAY(actor *) actors;
} roll;

typedef struct {
    ARRAY(roll) all;
    hash_index index;
} rolls;

/* The only way that an actor's squad changes. NULL is none. */
void roll_move(world *world, actor *actor, const name *squad);
/* Takes off an actor that has despawned, which still shows its squad. */
void roll_strike(world *world, const actor *actor);
/* Valid until an actor spawns, despawns or changes squad. */
actor_list roll_of(const world *world, const name *squad);
void rolls_free(rolls *rolls);

/* The first of them, or NULL. */
actor *squad_leader(const world *world, const name *squad);
