/* Links between polygons, and what they join.
 *
 * Two polygons are linked where an edge of each runs along the other's, within a step up or down.
 * They needn't share corners or a sector, so T-junctions and seams are no special case. The test
 * gives the same answer from either side. */
#include "engine/level/level_state.h"
#include "engine/level/sets.h"

/* Polygons that lie on top of one another could take quadratic time and memory. These budgets, for
 * each corner and for each patch, are far past what any that lie side by side need. */
enum {
    TESTS_PER_CORNER = 1024,
    TESTS_PER_PATCH = 1 << 20,
    LINKS_PER_CORNER = 4,
    LINKS_PER_PATCH = 4096,
};

typedef struct {
    level *level;
    uint32_t navmesh;
    nav_patch *patch;
    int64_t step, tests_left, links_left;
} link_builder;

static point transposed(point at) {
    return (point){at.y, at.x, at.z};
}

/* The point of an edge that has a given X. */
static point at_x(point low, point high, int32_t x) {
    return x == low.x    ? low
           : x == high.x ? high
                         : point_between(low, high, ((double)x - low.x) / ((double)high.x - low.x));
}

static bool apart(int32_t a, int32_t b, int64_t limit) {
    return (int64_t)a - b > limit || (int64_t)b - a > limit;
}

/* Both edges are given in the direction of the first, which is nearer to X than to Y. */
static bool overlap_in_x(const link_builder *builder, const point own[2], const point other[2],
                         nav_link *out) {
    int low = own[0].x > own[1].x, high = !low;
    int32_t ends[2];
    ends[low] = MAX(own[low].x, other[low].x);
    ends[high] = MIN(own[high].x, other[high].x);
    if ((int64_t)ends[high] - ends[low] <= builder->level->slack)
        return false;
    point near[2], far[2];
    for (int i = 0; i < 2; i++) {
        near[i] = at_x(own[low], own[high], ends[i]);
        far[i] = at_x(other[low], other[high], ends[i]);
        if (apart(near[i].y, far[i].y, builder->level->slack) ||
            apart(near[i].z, far[i].z, builder->step))
            return false;
        if (ends[i] != own[i].x) /* so that every link at a corner has the very same point */
            near[i].y = far[i].y;
    }
    *out = (nav_link){near[0], near[1], far[0].z, far[1].z};
    return true;
}

static bool overlap(const link_builder *builder, const point own[2], const point other[2],
                    nav_link *out) {
    int64_t dx = (int64_t)own[1].x - own[0].x + other[1].x - other[0].x;
    int64_t dy = (int64_t)own[1].y - own[0].y + other[1].y - other[0].y;
    if (MAX(dx, -dx) >= MAX(dy, -dy))
        return overlap_in_x(builder, own, other, out);
    if (!overlap_in_x(builder, (point[]){transposed(own[0]), transposed(own[1])},
                      (point[]){transposed(other[0]), transposed(other[1])}, out))
        return false;
    out->right = transposed(out->right);
    out->left = transposed(out->left);
    return true;
}

static void link_edge_to(link_builder *builder, const point own[2], uint32_t edge, polygon_ref to) {
    polygon corners =
        level_patch(builder->level, to.sector, builder->navmesh)->polygons.items[to.index].corners;
    builder->tests_left -= corners.count;
    budget_charge(builder->level->budget, corners.count);
    for (uint32_t i = 0, before = corners.count - 1; i < corners.count; before = i++) {
        nav_link link;
        if (!overlap(builder, own, (point[]){corners.items[i], corners.items[before]}, &link))
            continue;
        link.to = to;
        link.edge = edge;
        array_push(builder->patch->links, link);
        builder->links_left--;
    }
}

static void link_edge(link_builder *builder, polygon_ref from, uint32_t edge) {
    const level *level = builder->level;
    const sector *home = &level->sectors.items[from.sector];
    polygon corners = builder->patch->polygons.items[from.index].corners;
    point own[2] = {corners.items[edge], corners.items[(edge + 1) % corners.count]};
    extent box = extent_grow(extent_of(own, 2), level->slack, builder->step);
    sector_range range = sectors_under(box, level->settings.sector_size);
    /* By row and column, not by level_next_sector, whose order depends on the level's size. */
    for (int64_t row = home->row - 1; row <= home->row + 1; row++) {
        for (int64_t column = home->column - 1; column <= home->column + 1; column++) {
            if (!sector_range_has(range, column, row))
                continue;
            polygon_ref to = {level_sector_at(level, column, row)};
            if (to.sector == NO_INDEX)
                continue;
            const box_tree *tree = &level_patch(level, to.sector, builder->navmesh)->tree;
            for (uint32_t at = 0; (to.index = tree_next(tree, &box, &at)) != NO_INDEX;)
                if (to.sector != from.sector || to.index != from.index)
                    link_edge_to(builder, own, edge, to);
        }
    }
}

static void find_islands(nav_patch *patch, uint32_t number) {
    nav_polygon *polygons = patch->polygons.items;
    uint32_t *parents = memory_take(patch->polygons.count, sizeof *parents);
    sets_start(parents, patch->polygons.count);
    for (uint32_t i = 0; i < patch->polygons.count; i++) {
        for (uint32_t j = 0; j < polygons[i].link_count; j++) {
            polygon_ref to = patch->links.items[polygons[i].first_link + j].to;
            if (to.sector == number)
                sets_unite(parents, i, to.index);
            else
                array_push(patch->crossings, (seam_crossing){i, to});
        }
    }
    patch->island_count = 0;
    for (uint32_t i = 0; i < patch->polygons.count; i++) {
        uint32_t root = sets_root(parents, i);
        polygons[i].island = root == i ? patch->island_count++ : polygons[root].island;
    }
    EACH (crossing, patch->crossings)
        crossing->island = polygons[crossing->island].island;
    memory_free(parents);
}

static bool link_patch(level *level, uint32_t number, uint32_t navmesh) {
    nav_patch *patch = level_patch(level, number, navmesh);
    link_builder builder = {level,           navmesh,
                            patch,           level->settings.navmeshes[navmesh].step,
                            TESTS_PER_PATCH, LINKS_PER_PATCH};
    patch->links.count = patch->crossings.count = 0;
    EACH (each, patch->polygons) {
        builder.tests_left += each->corners.count * TESTS_PER_CORNER;
        builder.links_left += each->corners.count * LINKS_PER_CORNER;
    }
    for (uint32_t i = 0; i < patch->polygons.count; i++) {
        nav_polygon *from = &patch->polygons.items[i];
        from->first_link = patch->links.count;
        for (uint32_t edge = 0; edge < from->corners.count; edge++) {
            link_edge(&builder, (polygon_ref){number, i}, edge);
            budget_charge(level->budget, 16);
            if (builder.tests_left < 0 || builder.links_left < 0 || budget_is_out(level->budget))
                return false;
        }
        from->link_count = patch->links.count - from->first_link;
    }
    find_islands(patch, number);
    return true;
}

bool level_link_sector(level *level, uint32_t number) {
    for (uint32_t navmesh = 0; navmesh < level->settings.navmesh_count; navmesh++)
        if (!link_patch(level, number, navmesh))
            return false;
    return true;
}

static uint32_t island_of(const level *level, uint32_t navmesh, polygon_ref of) {
    const nav_patch *patch = level_patch(level, of.sector, navmesh);
    return patch->first_island + patch->polygons.items[of.index].island;
}

/* It visits islands and seams, not polygons. */
static void find_continents(level *level, uint32_t navmesh) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < level->sectors.count; i++) {
        level_patch(level, i, navmesh)->first_island = count;
        count += level_patch(level, i, navmesh)->island_count;
    }
    array_resize(level->continents[navmesh], count);
    uint32_t *parents = sets_start(level->continents[navmesh].items, count);
    for (uint32_t i = 0; i < level->sectors.count; i++) {
        const nav_patch *patch = level_patch(level, i, navmesh);
        EACH (crossing, patch->crossings)
            sets_unite(parents, patch->first_island + crossing->island,
                       island_of(level, navmesh, crossing->to));
    }
    for (uint32_t i = 0; i < count; i++)
        parents[i] = parents[parents[i]];
}

uint32_t level_continent(level *level, uint32_t navmesh, uint32_t sector, uint32_t polygon) {
    if (!level->continents[navmesh].count)
        find_continents(level, navmesh);
    return level->continents[navmesh]
        .items[island_of(level, navmesh, (polygon_ref){sector, polygon})];
}

bool level_joins(level *level, uint32_t navmesh, polygon_ref a, polygon_ref b) {
    return level_continent(level, navmesh, a.sector, a.index) ==
           level_continent(level, navmesh, b.sector, b.index);
}
