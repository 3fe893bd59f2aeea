/* The nearest walkable point. Each polygon offers its point that is nearest in plan, and of those
 * the nearest in space wins; a tie goes to the lower sector, and then the lower polygon. */
#include "engine/level/level_state.h"

enum {
    END_REACH_METRES = 2
};

typedef struct {
    const level *level;
    uint32_t navmesh;
    point near;
    int64_t reach;
    bool walls_block;
    footing best;
    double least; /* squared */
} footing_search;

static point waist_at(const footing_search *search, point feet) {
    double height = (double)search->level->settings.navmeshes[search->navmesh].height;
    return point_round(feet.x, feet.y, feet.z + height / 2);
}

static bool is_walled_off(const footing_search *search, point at) {
    return !level_leads_out(search->level, waist_at(search, search->near), waist_at(search, at));
}

static void offer(footing_search *search, polygon corners, polygon_ref from) {
    budget_charge(search->level->budget, 16 + INT64_C(4) * corners.count);
    point at = polygon_nearest(corners, search->near);
    double dx = (double)at.x - search->near.x, dy = (double)at.y - search->near.y;
    double dz = (double)at.z - search->near.z,
           limit = (double)search->reach * (double)search->reach;
    double across = dx * dx + dy * dy, whole = across + dz * dz;
    if (across > limit || dz * dz > 4 * limit || whole > search->least ||
        (search->walls_block && is_walled_off(search, at)))
        return;
    polygon_ref held = search->best.polygon;
    if (whole < search->least ||
        (from.sector == held.sector ? from.index < held.index : from.sector < held.sector)) {
        search->least = whole;
        search->best = (footing){at, from};
    }
}

static void seek(footing_search *search, int64_t across) {
    const level *level = search->level;
    extent box = extent_grow((extent){search->near, search->near}, across, 2 * search->reach);
    sector_range range = sectors_under(extent_grow(box, 1, 0), level->settings.sector_size);
    polygon_ref each;
    for (int64_t next = 0; (each.sector = level_next_sector(level, &range, &next)) != NO_INDEX;) {
        const nav_patch *patch = level_patch(level, each.sector, search->navmesh);
        budget_charge(level->budget, 16);
        for (uint32_t at = 0; (each.index = tree_next(&patch->tree, &box, &at)) != NO_INDEX;)
            offer(search, patch->polygons.items[each.index].corners, each);
    }
}

static footing_search seeking_of(const level *level, uint32_t navmesh, point near, int64_t reach) {
    return (footing_search){level, navmesh, point_round(near.x, near.y, near.z),
                            MIN(reach, INT64_C(4) * LENGTH_MAX), .least = INFINITY};
}

static bool find_nearest(footing_search *search) {
    if (search->navmesh >= search->level->settings.navmesh_count || search->reach < 0 ||
        budget_is_out(search->level->budget))
        return false;
    /* Most points are on or over the navmesh, which leaves little or nothing else to look at. */
    seek(search, 0);
    if (search->least > 0)
        seek(search, (int64_t)MIN((double)search->reach, sqrt(search->least) + 1));
    return search->least < INFINITY;
}

/* The nearest that isn't walled off; failing that, and with `walls_block` false, the nearest. */
static bool find_open(footing_search *search) {
    footing_search open = *search;
    open.walls_block = true;
    if (!find_nearest(search))
        return false;
    if (search->least == 0 || !is_walled_off(search, search->best.at))
        search->walls_block = true;
    else if (find_nearest(&open))
        *search = open;
    return true;
}

bool level_nearest(level *level, uint32_t navmesh, point near, int64_t reach, point *out) {
    footing_search search = seeking_of(level, navmesh, near, reach);
    if (!find_nearest(&search))
        return false;
    *out = search.best.at;
    return true;
}

bool level_step_to(const level *level, uint32_t navmesh, point near, int64_t reach, point *out) {
    footing_search search = seeking_of(level, navmesh, near, reach);
    if (!find_open(&search))
        return false;
    *out = search.best.at;
    return true;
}

/* Whoever is inside a box, with no way out but through another, stays there. */
static bool is_trapped(const footing_search *search) {
    return !search->walls_block && level_box_at(search->level, waist_at(search, search->near));
}

bool level_path_ends(level *level, uint32_t navmesh, point from, point to, footing ends[2]) {
    int64_t reach = END_REACH_METRES * level->settings.metre;
    footing_search start = seeking_of(level, navmesh, from, reach);
    footing_search goal = seeking_of(level, navmesh, to, reach);
    if (!find_open(&start) || is_trapped(&start) || !find_open(&goal))
        return false;
    ends[0] = start.best;
    ends[1] = goal.best;
    return level_joins(level, navmesh, ends[0].polygon, ends[1].polygon);
}

bool level_connects(level *level, uint32_t navmesh, point from, point to) {
    footing ends[2];
    return level_path_ends(level, navmesh, from, to, ends);
}
