/* From a corridor of links to a path. A funnel pulls the string tight in plan; then each straight
 * leg gets the further corners that keep it on the ground, over ramps and steps. */
#include "engine/level/level_state.h"

enum {
    HEIGHT_SLACK_PER_METRE = 20 /* a path stays within 5 cm of the links that it crosses */
};

/* A corner, on the link of that number. The goal is on the one after the last. */
typedef struct {
    point at;
    uint32_t link;
} bend;

static bool lies_on(const level *level, const nav_link *link, point at) {
    point on = point_between(link->right, link->left, plan_share(link->right, link->left, at));
    return plan_distance(on, at) <= (double)level->slack;
}

static bend next_bend(const level *level, point apex, uint32_t first, point goal) {
    const corridor *links = &level->corridor;
    while (first < links->count && lies_on(level, links->items[first], apex))
        first++;
    if (first == links->count)
        return (bend){goal, first};
    bend left = {links->items[first]->left, first}, right = {links->items[first]->right, first};
    for (uint32_t i = first + 1; i <= links->count; i++) {
        budget_charge(level->budget, 4);
        point new_left = i < links->count ? links->items[i]->left : goal;
        point new_right = i < links->count ? links->items[i]->right : goal;
        if (plan_turn(apex, left.at, new_right) > 0)
            return left;
        if (plan_turn(apex, right.at, new_left) < 0)
            return right;
        if (plan_turn(apex, right.at, new_right) >= 0)
            right = (bend){new_right, i};
        if (plan_turn(apex, left.at, new_left) <= 0)
            left = (bend){new_left, i};
    }
    return (bend){goal, links->count};
}

/* How far from a link's right to its left a leg crosses it. */
static double crossing_share(const nav_link *link, point from, point to) {
    double right = (double)plan_turn(from, to, link->right);
    double left = (double)plan_turn(from, to, link->left);
    if (left <= right) /* the leg runs along it */
        return plan_share(link->right, link->left, from);
    return right >= 0 ? 0 : left <= 0 ? 1 : right / (right - left);
}

/* Adds where a leg crosses a link, at the height of each side. It ends on its `last` link. */
static void add_crossing(level *level, const nav_link *link, point from, point to, bool last) {
    double share = last ? plan_share(link->right, link->left, to) : crossing_share(link, from, to);
    point near = point_between(link->right, link->left, share), far = near;
    far.z = (int32_t)round_whole(link->far_right_z +
                                 ((double)link->far_left_z - link->far_right_z) * share);
    array_push(level->waypoints, (waypoint){near, last});
    if (far.z != near.z)
        array_push(level->waypoints, (waypoint){far});
}

/* Of the waypoints between two, the one farthest above or below their line, if any is too far. */
static uint32_t worst_between(const level *level, uint32_t first, uint32_t last) {
    const waypoint *all = level->waypoints.items;
    point from = all[first].at, to = all[last].at;
    double most = (double)level->settings.metre / HEIGHT_SLACK_PER_METRE;
    uint32_t worst = NO_INDEX;
    budget_charge(level->budget, INT64_C(4) * (last - first));
    for (uint32_t i = first + 1; i < last; i++) {
        double gap =
            from.z + ((double)to.z - from.z) * plan_share(from, to, all[i].at) - all[i].at.z;
        if (MAX(gap, -gap) > most) {
            most = MAX(gap, -gap);
            worst = i;
        }
    }
    return worst;
}

static void keep_to_ground(level *level, path *out) {
    waypoint *all = level->waypoints.items;
    array_push(*out, all[0].at);
    for (uint32_t first = 0; first + 1 < level->waypoints.count;) {
        uint32_t last = first + 1;
        while (!all[last].kept)
            last++;
        uint32_t worst = worst_between(level, first, last);
        if (worst != NO_INDEX && !budget_is_out(level->budget)) {
            all[worst].kept = true;
            continue;
        }
        if (out->count == 1 || !point_equal(*array_last(*out), all[last].at))
            array_push(*out, all[last].at);
        first = last;
    }
}

bool level_path(level *level, uint32_t navmesh, point from, point to, path *out) {
    footing ends[2];
    out->count = level->waypoints.count = 0;
    if (!level_path_ends(level, navmesh, from, to, ends) ||
        !level_search(level, navmesh, ends[0], ends[1]))
        return false;
    point apex = ends[0].at;
    array_push(level->waypoints, (waypoint){apex, true});
    for (uint32_t link = 0; link < level->corridor.count && !budget_is_out(level->budget);) {
        bend next = next_bend(level, apex, link, ends[1].at);
        for (; link <= next.link && link < level->corridor.count; link++)
            add_crossing(level, level->corridor.items[link], apex, next.at, link == next.link);
        apex = next.at;
    }
    array_push(level->waypoints, (waypoint){ends[1].at, true});
    keep_to_ground(level, out);
    return true;
}

double path_length(const path *path) {
    double length = 0;
    for (uint32_t i = 1; i < path->count; i++)
        length += point_distance(path->items[i - 1], path->items[i]);
    return length;
}
