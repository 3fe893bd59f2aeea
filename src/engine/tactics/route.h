/* Routes: walking a level's paths, or straight lines where there is no level. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/match.h"

typedef enum {
    ROUTE_WALKING,
    ROUTE_ENDED, /* it is at the walkable point that is nearest to the goal */
    ROUTE_BLOCKED
} route_progress;

/* Moves a unit up to `stride` toward a goal. On the last stretch it stops just within `range`. */
route_progress route_walk(world *world, actor *unit, point goal, double stride, double range);
/* Where a unit would be after walking so far toward a goal. False if there is no path. */
bool route_look_ahead(world *world, const actor *unit, point goal, double distance, point *out);
