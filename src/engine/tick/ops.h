/* A tick's input, and the list of every op that it may hold. */
#pragma once

#include "engine/level/sector.h"
#include "engine/state/handles.h"
#include "engine/state/match.h"
#include "engine/state/op.h"
#include "schema/shape.h"

typedef LIST(choice) op_list;

typedef struct {
    int64_t tick; /* the number that it must get, if posted with one */
    int64_t dt;
    op_list ops;
    bool finish;       /* take any `report`, stop every session, and do nothing else */
    sector_list baked; /* applied before any op; never posted */
    op_list defined;   /* a fork's definitions, for the scenario's actors and the script too */
    presence has_tick, has_dt;
} tick_input;

extern const shape op_shape, ops_shape;
/* A tick as a client posts it; and as the journal holds it, with its `dt` and without its number.
 */
extern const shape posted_tick_shape, tick_input_shape;

/* This folder's own. */
extern const op_kind spawn_op, update_op, move_op, despawn_op, set_team_op, possess_op,
    set_pairs_op, set_list_op, define_op, begin_world_update_op, end_world_update_op, signal_op,
    bookmark_op, spawn_wave_op, clear_dead_op;

/* A4. The actor stays readable until the next tick. */
void actor_despawn(world *world, actor *actor);
