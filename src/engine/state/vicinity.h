/* Which actors are near a point, and which is nearest. It starts as {0}.
 *
 * A change to an actor is only noted, and is filed when the next question comes. Its price is
 * charged as it is noted, so a charge never depends on what earlier ticks left unfiled. */
#pragma once

#include "base/point_tree.h"
#include "engine/state/actor.h"
#include "engine/state/handles.h"

typedef struct {
    point_tree tree;
    ARRAY(actor *) unfiled; /* in no order */
} vicinity;

/* An actor is new, or its position or its profile is changing. */
void vicinity_note(world *world, actor *actor);
void vicinity_remove(vicinity *vicinity, actor *actor);
void vicinity_free(vicinity *vicinity);

/* Those whose point_distance from `centre` is at most `radius`, as actors_sorted gives them. */
actor_list vicinity_of(world *world, point centre, double radius);

typedef struct {
    const actor *seeker;
    double radius;
    attitude_list attitudes; /* the seeker's to it is one of these */
    bool recruit;            /* it is commandable, and has no squad */
    const match *match;      /* only for a recruit */
} actor_search;

/* The nearest to the seeker that fits, isn't dead and has no pawn; or NULL. A tie goes to the first
 * in spawn order. */
actor *vicinity_nearest(world *world, const actor_search *wanted);
