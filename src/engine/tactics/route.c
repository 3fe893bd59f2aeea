/* A unit keeps its path between ticks. It finds another when the level has changed, something else
 * has moved it, or its goal has moved by more than a tenth of the way there. */
#include "engine/tactics/route.h"

#include "engine/state/state.h"
#include "engine/tactics/tactics.h"

enum {
    GOAL_DRIFT_MIN = 500 /* in thousandths of a metre */
};

static int32_t part_way(int32_t from, int32_t to, double share) {
    return (int32_t)clamp_within(from + round_whole(((double)to - from) * share), LENGTH_MAX);
}

static point toward(point from, point to, double stride) {
    double distance = point_distance(from, to), share = stride < distance ? stride / distance : 1;
    return (point){part_way(from.x, to.x, share), part_way(from.y, to.y, share),
                   part_way(from.z, to.z, share)};
}

/* Stopping just at the range could round to outside it. */
static point close_in(point from, point to, double stride, double range) {
    double gap = point_distance(from, to) - range;
    return toward(from, to, gap > 0 ? MIN(stride, gap + 1) : stride);
}

/* Moves `*next` past each corner that is reached. */
static point follow(const path *corners, uint32_t *next, point at, double stride, double range) {
    for (; *next < corners->count && stride > 0; ++*next) {
        point corner = corners->items[*next];
        double distance = point_distance(at, corner);
        at = close_in(at, corner, stride, *next + 1 == corners->count ? range : 0);
        if (!point_equal(at, corner))
            break;
        stride -= distance;
    }
    return at;
}

static bool find_path(world *world, const actor *unit, point goal, path *out) {
    uint32_t navmesh = agent_navmesh(world, unit);
    bool found =
        navmesh != NO_INDEX && level_path(world->tactics.level, navmesh, unit->position, goal, out);
    out->count = found ? out->count : 0;
    budget_charge_bytes(world->budget, INT64_C(24) * out->count);
    return found;
}

static bool still_good(const world *world, const actor *unit, point goal) {
    const route_state *route = &unit->agent.route;
    if (!route->corners.count || route->level_version != world->tactics.level_version ||
        !point_equal(route->position, unit->position))
        return false;
    double drift = point_distance(route->goal, goal);
    if (route->next + 1 >= route->corners.count)
        return drift == 0; /* on the last stretch it must end where the goal now is */
    return drift <= (double)settings_metres(&world->settings, GOAL_DRIFT_MIN) ||
           drift <= point_distance(unit->position, goal) / 10;
}

route_progress route_walk(world *world, actor *unit, point goal, double stride, double range) {
    if (!world->tactics.level) {
        actor_move(world, unit, close_in(unit->position, goal, stride, range));
        return point_equal(unit->position, goal) ? ROUTE_ENDED : ROUTE_WALKING;
    }
    route_state *route = &unit->agent.route;
    if (!still_good(world, unit, goal)) {
        *route = (route_state){route->corners, .goal = goal,
                               .level_version = world->tactics.level_version};
        if (!find_path(world, unit, goal, &route->corners))
            return ROUTE_BLOCKED;
    }
    route->position = follow(&route->corners, &route->next, unit->position, stride, range);
    if (!point_equal(route->position, unit->position))
        route->walked_tick = world->tick;
    actor_move(world, unit, route->position);
    return route->next == route->corners.count && point_equal(route->goal, goal) ? ROUTE_ENDED
                                                                                 : ROUTE_WALKING;
}

bool route_look_ahead(world *world, const actor *unit, point goal, double distance, point *out) {
    path *corners = &world->tactics.path;
    if (world->tactics.level && !find_path(world, unit, goal, corners))
        return false;
    *out = world->tactics.level ? follow(corners, &(uint32_t){0}, unit->position, distance, 0)
                                : toward(unit->position, goal, distance);
    return true;
}
