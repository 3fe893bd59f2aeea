/* Each squad's actors, living or dead, in spawn order. It starts as {0}. */
#pragma once

#include "engine/state/actor.h"
#include "engine/state/handles.h"

typedef struct {
    const name *squad;
    item_chain actors;
} squad_entry;

typedef struct {
    ARRAY(squad_entry) all;
    hash_index index;
} squad_index;

/* The only way that an actor's squad changes. NULL is none. */
void squad_index_move(world *world, actor *actor, const name *squad);
/* Takes off an actor that has despawned, which still shows its squad. */
void squad_index_remove(world *world, const actor *actor);
/* By their `as_squad_actor`. Valid until an actor spawns, despawns or changes squad. */
item_chain squad_actors(const world *world, const name *squad);
void squad_index_free(squad_index *squad_index);

/* The first of them, or NULL. */
actor *squad_leader(const world *world, const name *squad);
