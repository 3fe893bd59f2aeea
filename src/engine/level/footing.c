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
} seeking;

static point waist_at(const seeking *job, point feet) {
    double height = (double)job->level->settings.navmeshes[job->navmesh].height;
    return point_round(feet.x, feet.y, feet.z + height / 2);
}

static bool is_walled_off(const seeking *job, point at) {
    return !level_leads_out(job->level, waist_at(job, job->near), waist_at(job, at));
}

static void offer(seeking *job, polygon corners, polygon_ref from) {
    budget_charge(job->level->budget, 16 + INT64_C(4) * corners.count);
    point at = polygon_nearest(corners, job->near);
    double dx = (double)at.x - job->near.x, dy = (double)at.y - job->near.y;
    double dz = (double)at.z - job->near.z, limit = (double)job->reach * (double)job->reach;
    double across = dx * dx + dy * dy, whole = across + dz * dz;
    if (across > limit || dz * dz > 4 * limit || whole > job->least ||
        (job->walls_block && is_walled_off(job, at)))
        return;
    polygon_ref held = job->best.polygon;
    if (whole < job->least ||
        (from.sector == held.sector ? from.index < held.index : from.sector < held.sector)) {
        job->least = whole;
        job->best = (footing){at, from};
    }
}

static void seek(seeking *job, int64_t across) {
    const level *level = job->level;
    extent box = extent_grow((extent){job->near, job->near}, across, 2 * job->reach);
    sector_range range = sectors_under(extent_grow(box, 1, 0), level->settings.sector_size);
    polygon_ref each;
    for (int64_t next = 0; (each.sector = level_next_sector(level, &range, &next)) != NO_INDEX;) {
        const nav_patch *patch = level_patch(level, each.sector, job->navmesh);
        budget_charge(level->budget, 16);
        for (uint32_t at = 0; (each.index = tree_next(&patch->tree, &box, &at)) != NO_INDEX;)
            offer(job, patch->polygons.items[each.index].corners, each);
    }
}

static seeking seeking_of(const level *level, uint32_t navmesh, point near, int64_t reach) {
    return (seeking){level, navmesh, point_round(near.x, near.y, near.z),
                     MIN(reach, INT64_C(4) * LENGTH_MAX), .least = INFINITY};
}

static bool find_nearest(seeking *job) {
    if (job->navmesh >= job->level->settings.navmesh_count || job->reach < 0 ||
        budget_is_out(job->level->budget))
        return false;
    /* Most points are on or over the navmesh, which leaves little or nothing else to look at. */
    seek(job, 0);
    if (job->least > 0)
        seek(job, (int64_t)MIN((double)job->reach, sqrt(job->least) + 1));
    return job->least < INFINITY;
}

/* The nearest that isn't walled off; failing that, and with `walls_block` false, the nearest. */
static bool find_open(seeking *job) {
    seeking open = *job;
    open.walls_block = true;
    if (!find_nearest(job))
        return false;
    if (job->least == 0 || !is_walled_off(job, job->best.at))
        job->walls_block = true;
    else if (find_nearest(&open))
        *job = open;
    return true;
}

bool level_nearest(level *level, uint32_t navmesh, point near, int64_t reach, point *out) {
    seeking job = seeking_of(level, navmesh, near, reach);
    if (!find_nearest(&job))
        return false;
    *out = job.best.at;
    return true;
}

bool level_step_to(const level *level, uint32_t navmesh, point near, int64_t reach, point *out) {
    seeking job = seeking_of(level, navmesh, near, reach);
    if (!find_open(&job))
        return false;
    *out = job.best.at;
    return true;
}

/* Whoever is inside a box, with no way out but through another, stays there. */
static bool is_trapped(const seeking *job) {
    return !job->walls_block && level_box_at(job->level, waist_at(job, job->near));
}

bool level_path_ends(level *level, uint32_t navmesh, point from, point to, footing ends[2]) {
    int64_t reach = END_REACH_METRES * level->settings.metre;
    seeking start = seeking_of(level, navmesh, from, reach);
    seeking goal = seeking_of(level, navmesh, to, reach);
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
