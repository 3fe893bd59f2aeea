/* The nearest walkable point. Each polygon offers its point that is nearest in plan, and of those
 * the nearest in space wins; a tie goes to the lower sector, and then the lower polygon. */
#include "engine/level/level_state.h"

enum {
    END_REACH_METRES = 2
};

typedef struct {
    point near;
    int64_t reach;
    footing best;
    double least; /* squared */
} seeking;

static void offer(seeking *job, polygon corners, polygon_ref from) {
    point at = polygon_nearest(corners, job->near);
    double dx = (double)at.x - job->near.x, dy = (double)at.y - job->near.y;
    double dz = (double)at.z - job->near.z, limit = (double)job->reach * (double)job->reach;
    double across = dx * dx + dy * dy, whole = across + dz * dz;
    if (across > limit || dz * dz > 4 * limit || whole > job->least)
        return;
    polygon_ref held = job->best.polygon;
    if (whole < job->least ||
        (from.sector == held.sector ? from.index < held.index : from.sector < held.sector)) {
        job->least = whole;
        job->best = (footing){at, from};
    }
}

static void seek(const level *level, uint32_t navmesh, seeking *job, int64_t across) {
    extent box = extent_grow((extent){job->near, job->near}, across, 2 * job->reach);
    sector_range range = sectors_under(extent_grow(box, 1, 0), level->settings.sector_size);
    polygon_ref each;
    for (int64_t next = 0; (each.sector = level_next_sector(level, &range, &next)) != NO_INDEX;) {
        const nav_patch *patch = level_patch(level, each.sector, navmesh);
        for (uint32_t at = 0; (each.index = tree_next(&patch->tree, &box, &at)) != NO_INDEX;)
            offer(job, patch->polygons.items[each.index].corners, each);
    }
}

bool level_footing(const level *level, uint32_t navmesh, point near, int64_t reach, footing *out) {
    if (navmesh >= level->settings.navmesh_count || reach < 0)
        return false;
    seeking job = {point_round(near.x, near.y, near.z), MIN(reach, INT64_C(4) * LENGTH_MAX),
                   .least = INFINITY};
    /* Most points are on or over the navmesh, which leaves little or nothing else to look at. */
    seek(level, navmesh, &job, 0);
    if (job.least > 0)
        seek(level, navmesh, &job, (int64_t)MIN((double)job.reach, sqrt(job.least) + 1));
    *out = job.best;
    return job.least < INFINITY;
}

bool level_nearest(level *level, uint32_t navmesh, point near, int64_t reach, point *out) {
    footing found;
    if (!level_footing(level, navmesh, near, reach, &found))
        return false;
    *out = found.at;
    return true;
}

bool level_path_ends(level *level, uint32_t navmesh, point from, point to, footing ends[2]) {
    int64_t reach = END_REACH_METRES * level->settings.metre;
    return level_footing(level, navmesh, from, reach, &ends[0]) &&
           level_footing(level, navmesh, to, reach, &ends[1]) &&
           level_joins(level, navmesh, ends[0].polygon, ends[1].polygon);
}

bool level_connects(level *level, uint32_t navmesh, point from, point to) {
    footing ends[2];
    return level_path_ends(level, navmesh, from, to, ends);
}
