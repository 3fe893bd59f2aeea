/* Making cover points: along a sector's open edges, and where an author put them. */
#include "engine/level/level_state.h"

enum {
    SAMPLES_MAX = 16384, /* that one sector probes; past it, an even subset */
    SNAP_REACH_METRES = 2,
};

/* A stretch of edge that no link covers. The polygon is on its left. */
typedef struct {
    point from, to;
    int64_t samples;
} open_edge;
typedef ARRAY(open_edge) open_edges;

static int64_t height_of(const level *level, cover_quality quality) {
    const cover_settings *settings = &level->settings.cover;
    return quality == COVER_HIGH  ? settings->stand_height
           : quality == COVER_LOW ? settings->crouch_height
                                  : 0;
}

static bool finds_wall(level *level, const cover_point *cover, cover_quality quality) {
    double reach = (double)level->settings.cover.wall_probe / AMOUNT_SCALE;
    point at = cover->position;
    double z = (double)(at.z + height_of(level, quality));
    return !level_sees(
        level, point_round(at.x, at.y, z),
        point_round(at.x + cover->facing.x * reach, at.y + cover->facing.y * reach, z));
}

static void measure(level *level, cover_point *cover) {
    cover->quality = !finds_wall(level, cover, COVER_LOW)   ? COVER_NONE
                     : finds_wall(level, cover, COVER_HIGH) ? COVER_HIGH
                                                            : COVER_LOW;
    cover->height = (int32_t)height_of(level, cover->quality);
}

static void add_open_edge(const level *level, open_edges *out, point from, point to) {
    double length = plan_distance(from, to);
    if (length > 2 * (double)level->slack)
        array_push(*out,
                   (open_edge){from, to, MAX(1, (int64_t)length / level->settings.cover.spacing)});
}

/* Walks along an edge, from each link to the next. */
static void find_gaps(const level *level, point from, point to, const nav_link *links,
                      uint32_t count, open_edges *out) {
    point reached = from;
    for (double share = 0;;) {
        const nav_link *next = NULL;
        for (uint32_t i = 0; links && i < count; i++)
            if (plan_share(from, to, links[i].left) > share &&
                (!next || plan_share(from, to, links[i].right) < plan_share(from, to, next->right)))
                next = &links[i];
        if (!next)
            break;
        if (plan_share(from, to, next->right) > share)
            add_open_edge(level, out, reached, next->right);
        reached = next->left;
        share = plan_share(from, to, reached);
    }
    add_open_edge(level, out, reached, to);
}

static void find_open_edges(const level *level, const nav_patch *patch, open_edges *out) {
    EACH (each, patch->polygons) {
        uint32_t link = each->first_link, end = link + each->link_count;
        for (uint32_t edge = 0; edge < each->corners.count; edge++) {
            uint32_t first = link;
            while (link < end && patch->links.items[link].edge == edge)
                link++;
            budget_charge(level->budget, (int64_t)(link - first) * (link - first));
            find_gaps(level, each->corners.items[edge],
                      each->corners.items[(edge + 1) % each->corners.count],
                      link > first ? &patch->links.items[first] : NULL, link - first, out);
        }
    }
}

static cover_point probe_sample(level *level, const open_edge *edge, int64_t sample) {
    point on = point_between(edge->from, edge->to, ((double)sample + 0.5) / (double)edge->samples);
    cover_point cover = {
        on, heading_of((double)edge->to.y - edge->from.y, (double)edge->from.x - edge->to.x)};
    double inset = (double)level->settings.cover_inset / AMOUNT_SCALE;
    point inside = point_round(on.x - cover.facing.x * inset, on.y - cover.facing.y * inset, on.z);
    /* The ground may slope, or be narrower than the step in. */
    level_step_to(level, level->settings.cover_navmesh, inside, level->settings.cover_inset,
                  &cover.position);
    measure(level, &cover);
    return cover;
}

/* The place of the `nth` of `kept` that are spread evenly among `count`. */
static int64_t spread(int64_t nth, int64_t kept, int64_t count) {
    return (2 * nth + 1) * count / (2 * kept);
}

void level_generate_cover(level *level, uint32_t sector) {
    open_edges edges = {0};
    ARRAY(cover_point) found = {0};
    find_open_edges(level, level_patch(level, sector, level->settings.cover_navmesh), &edges);
    int64_t samples = 0, passed = 0, nth = 0;
    EACH (edge, edges)
        samples += edge->samples = MIN(edge->samples, SAMPLES_MAX);
    int64_t probed = MIN(samples, SAMPLES_MAX);
    EACH (edge, edges) {
        for (; nth < probed && spread(nth, probed, samples) < passed + edge->samples; nth++) {
            cover_point cover = probe_sample(level, edge, spread(nth, probed, samples) - passed);
            if (cover.quality != COVER_NONE)
                array_push(found, cover);
        }
        passed += edge->samples;
    }
    uint32_t number = level->sectors.items[sector].group;
    cover_group *group = level_renew_group(level, number);
    int64_t kept = MIN(found.count, level->settings.cover.max_points);
    for (int64_t i = 0; found.items && i < kept; i++)
        array_push(group->points, found.items[spread(i, kept, found.count)]);
    budget_charge_bytes(level->budget, FACT_BYTES + 32 * kept);
    level_file_group(level, number);
    array_free(edges);
    array_free(found);
}

/* The first authored group that has an id; for NULL, the first that is free. */
static uint32_t find_strip(const level *level, const name *id) {
    budget_charge(level->budget, INT64_C(2) * level->groups.count);
    for (uint32_t i = 0; i < level->groups.count; i++)
        if (!level->groups.items[i].generated &&
            text_equal(name_text(level->groups.items[i].group.id), name_text(id)))
            return i;
    return NO_INDEX;
}

/* With `auto_probe`, points that have no ground near them are left out. */
static uint32_t lay_strip(level *level, const cover_spec *spec, cover_point *out) {
    int64_t spacing = level->settings.cover.spacing;
    int64_t gaps = MIN((2 * spec->width + spacing) / (2 * spacing), STRIP_POINTS_MAX - 1);
    heading facing = heading_of(spec->facing.x, spec->facing.y);
    int64_t height = spec->has_height ? spec->height : height_of(level, spec->quality);
    uint32_t count = 0;
    for (int64_t i = 0; i <= gaps; i++) {
        double aside = gaps ? ((double)i / (double)gaps - 0.5) * (double)spec->width : 0;
        point at =
            point_round(spec->position.x - facing.y * aside / AMOUNT_SCALE,
                        spec->position.y + facing.x * aside / AMOUNT_SCALE, spec->position.z);
        cover_point cover = {at, facing, spec->quality, (int32_t)height};
        if (spec->auto_probe) {
            if (!level_step_to(level, level->settings.cover_navmesh, at,
                               SNAP_REACH_METRES * level->settings.metre, &cover.position))
                continue;
            measure(level, &cover);
        }
        out[count++] = cover;
    }
    return count;
}

const char *level_add_cover(level *level, const cover_spec *spec) {
    if (find_strip(level, spec->id) != NO_INDEX)
        return "id_in_use";
    uint32_t number = find_strip(level, NULL);
    if (number == NO_INDEX && level->groups.count - level->sectors.count >= STRIPS_MAX)
        return "too_much_cover";
    cover_point points[STRIP_POINTS_MAX];
    uint32_t count = lay_strip(level, spec, points);
    if (!count)
        return "no_ground";
    if (number == NO_INDEX)
        number = level_add_group(level, false);
    cover_group *group = level_renew_group(level, number);
    group->id = spec->id;
    for (uint32_t i = 0; i < count; i++)
        array_push(group->points, points[i]);
    level_file_group(level, number);
    return NULL;
}

const char *level_remove_cover(level *level, const name *id, cover_handle *first) {
    uint32_t number = id ? find_strip(level, id) : NO_INDEX;
    if (number == NO_INDEX)
        return "unknown_cover";
    *first =
        (cover_handle){(int64_t)number * GROUP_POINTS_MAX, level_group(level, number)->generation};
    level_renew_group(level, number)->id = NULL;
    return NULL;
}
