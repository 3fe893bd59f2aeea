/* Sorting a level's geometry into sectors. Every limit on a level's size is checked here, before
 * any voxel is made. */
#include "bake/bake_state.h"

enum {
    PLACINGS_MAX = 8000000,       /* of a solid or a polygon in a sector */
    MESH_COLUMNS_MAX = 1 << 27,   /* of voxels, in all sectors and navmeshes */
    FILLED_COLUMNS_MAX = 1 << 30, /* likewise, counted again for each solid that is in one */
    PLOTS_MAX = 9 * SECTORS_MAX,  /* with the empty ones that only a margin reaches */
};

typedef struct {
    bake_state *bake;
    hash_index index;
    bool choosing;       /* plots are still being added */
    sector_range chosen; /* once they aren't, a range that has them all */
    int64_t placings, occupied;
    double filled; /* the area of all solids in all plots */
} plot_collector;

/* One thing to be put in every plot that it reaches. With none of them, it only marks the plots. */
typedef struct {
    extent box;
    const level_box *solid;
    const facet *facet;
    const polygon *posted;
    uint32_t navmesh;
} item;

extent plot_extent(const bake_state *bake, const plot *plot, int64_t margin) {
    int64_t size = bake->settings.sector_size, x = plot->column * size, y = plot->row * size;
    return (extent){
        point_round((double)(x - margin), (double)(y - margin), -LENGTH_MAX),
        point_round((double)(x + size + margin), (double)(y + size + margin), LENGTH_MAX)};
}

/* Whether some of a triangle is in an extent, in plan. */
static bool triangle_reaches(const point corners[3], extent box) {
    extent own = extent_of(corners, 3);
    point square[4] = {box.min, {box.max.x, box.min.y}, box.max, {box.min.x, box.max.y}};
    int inward = plan_turn(corners[0], corners[1], corners[2]) < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        int outside = 0;
        for (int j = 0; j < 4; j++)
            outside += inward * plan_turn(corners[i], corners[(i + 1) % 3], square[j]) < 0;
        if (outside == 4)
            return false;
    }
    return extents_meet(&own, &box);
}

/* The sectors that an extent is in, and doesn't just touch. */
static sector_range range_of(const bake_state *bake, extent box, int64_t margin) {
    box = extent_grow(box, margin, 0);
    box.max.x -= box.max.x > box.min.x;
    box.max.y -= box.max.y > box.min.y;
    return sectors_under(box, bake->settings.sector_size);
}

bool plot_has_triangle(const bake_state *bake, const plot *plot, const point corners[3]) {
    return sector_range_has(range_of(bake, extent_of(corners, 3), 0), plot->column, plot->row) &&
           triangle_reaches(corners, plot_extent(bake, plot, 0));
}

static status refuse_size(const bake_state *bake) {
    return REFUSE(bake->error, "level_too_large",
                  "the limit is %d sectors, of side %.15g; are the level's units right?",
                  SECTORS_MAX, (double)bake->settings.sector_size / LENGTH_SCALE);
}

static plot *find_plot(plot_collector *all, int64_t column, int64_t row) {
    index_probe probe = index_find(&all->index, sector_hash(column, row));
    for (uint32_t i; (i = index_next(&probe)) != NO_INDEX;)
        if (all->bake->plots.items[i].column == column && all->bake->plots.items[i].row == row)
            return &all->bake->plots.items[i];
    if (!all->choosing)
        return NULL;
    index_add(&all->index, probe.hash, all->bake->plots.count);
    array_push(all->bake->plots, (plot){column, row});
    return array_last(all->bake->plots);
}

static double shared_area(extent a, extent b) {
    return ((double)MIN(a.max.x, b.max.x) - MAX(a.min.x, b.min.x)) *
           ((double)MIN(a.max.y, b.max.y) - MAX(a.min.y, b.min.y));
}

static void put(plot_collector *all, plot *plot, const item *item, bool within) {
    bake_state *bake = all->bake;
    extent square = plot_extent(bake, plot, 0), around = plot_extent(bake, plot, bake->margin);
    if (item->facet) {
        point corners[3];
        facet_corners(bake->request->spec->mesh, item->facet, corners);
        if (!triangle_reaches(corners, around))
            return;
        within = plot_has_triangle(bake, plot, corners);
        array_push(plot->facets, (uint32_t)(item->facet - bake->facets.items));
        all->filled += MIN(shared_area(item->box, around), fabs(normal_of(corners).z) / 2);
    } else if (item->solid) {
        array_push(plot->boxes, *item->solid);
        all->filled += shared_area(item->box, around);
    } else if (item->posted) {
        uint32_t before = plot->polygons[item->navmesh].count;
        polygon_keep_within(bake->arena, *item->posted, square, &plot->polygons[item->navmesh]);
        within = plot->polygons[item->navmesh].count > before;
    }
    all->occupied += within && !plot->occupied;
    plot->occupied |= within;
}

static status place(plot_collector *all, item item, int64_t margin) {
    sector_range own = range_of(all->bake, item.box, 0),
                 near = range_of(all->bake, item.box, margin);
    if (!all->choosing)
        near = (sector_range){MAX(near.first_column, all->chosen.first_column),
                              MIN(near.last_column, all->chosen.last_column),
                              MAX(near.first_row, all->chosen.first_row),
                              MIN(near.last_row, all->chosen.last_row)};
    if (near.first_column > near.last_column || near.first_row > near.last_row)
        return STATUS_OK;
    if (sector_range_count(own) > SECTORS_MAX || sector_range_count(near) > PLOTS_MAX)
        return refuse_size(all->bake);
    if ((all->placings += sector_range_count(near)) > PLACINGS_MAX)
        return REFUSE(all->bake->error, "level_too_large",
                      "the limit is %d solids and polygons, each counted once for every sector "
                      "that it reaches",
                      PLACINGS_MAX);
    for (int64_t row = near.first_row; row <= near.last_row; row++) {
        for (int64_t column = near.first_column; column <= near.last_column; column++) {
            plot *found = find_plot(all, column, row);
            if (found)
                put(all, found, &item, sector_range_has(own, column, row));
        }
    }
    return all->occupied > SECTORS_MAX || all->bake->plots.count > PLOTS_MAX
               ? refuse_size(all->bake)
               : STATUS_OK;
}

/* A box changes polygons within the margin, and cover whose probe or step in reaches either. */
static status choose_changed(plot_collector *all, const box_list *changed) {
    const level_settings *settings = &all->bake->settings;
    int64_t margin = all->bake->margin + 2 * settings->cover_inset;
    margin = MAX(margin, settings->cover.wall_probe + 2 * settings->cover_inset) + 1;
    EACH (box, *changed)
        TRY(place(all, (item){{box->min, box->max}}, margin));
    all->chosen = (sector_range){INT32_MAX, INT32_MIN, INT32_MAX, INT32_MIN};
    EACH (each, all->bake->plots)
        all->chosen = (sector_range){
            MIN(all->chosen.first_column, each->column), MAX(all->chosen.last_column, each->column),
            MIN(all->chosen.first_row, each->row), MAX(all->chosen.last_row, each->row)};
    all->choosing = false;
    return STATUS_OK;
}

static status place_boxes(plot_collector *all, box_list boxes) {
    EACH (box, boxes)
        TRY(place(all, (item){{box->min, box->max}, .solid = box}, all->bake->margin));
    return STATUS_OK;
}

static status place_all(plot_collector *all) {
    bake_state *bake = all->bake;
    const level_spec *spec = bake->request->spec;
    if (bake->request->changed)
        TRY(choose_changed(all, bake->request->changed));
    if (spec->grid) {
        item grid = {0};
        TRY(grid_extent(&bake->settings.grid, &grid.box, bake->error));
        TRY(place(all, grid, 0));
    }
    TRY(place_boxes(all, spec->boxes));
    TRY(place_boxes(all, bake->request->obstacles));
    EACH (each, bake->facets) {
        point corners[3];
        facet_corners(spec->mesh, each, corners);
        TRY(place(all, (item){extent_of(corners, 3), .facet = each}, bake->margin));
    }
    for (uint32_t i = 0; i < bake->settings.navmesh_count; i++)
        EACH (each, bake->settings.navmeshes[i].polygons)
            TRY(place(
                all, (item){extent_of(each->items, each->count), .posted = each, .navmesh = i}, 0));
    return STATUS_OK;
}

static status check_work(const plot_collector *all) {
    const bake_state *bake = all->bake;
    double columns = 0, size = (double)bake->settings.sector_size;
    for (uint32_t i = 0; i < bake->settings.navmesh_count; i++) {
        double side = (double)sector_columns(&bake->settings, &bake->settings.navmeshes[i]);
        columns += side * side;
    }
    if (bake->request->spec->mesh && columns * (double)all->occupied > MESH_COLUMNS_MAX)
        return REFUSE(bake->error, "level_too_large",
                      "the limit for a mesh is %d columns of voxels, and this needs %.0f; check "
                      "its \"scale\", or give its navmeshes a larger \"cell\"",
                      MESH_COLUMNS_MAX, columns * (double)all->occupied);
    if (all->filled / size / size * columns > FILLED_COLUMNS_MAX)
        return REFUSE(bake->error, "level_too_large",
                      "the limit is %d columns of voxels, each counted once for every solid in it; "
                      "give the navmeshes a larger \"cell\"",
                      FILLED_COLUMNS_MAX);
    return STATUS_OK;
}

static int compare_plots(const void *first, const void *second) {
    const plot *a = first, *b = second;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row)
                            : (a->column > b->column) - (a->column < b->column);
}

status plots_gather(bake_state *bake) {
    plot_collector all = {bake, .choosing = true};
    status status = place_all(&all);
    index_free(&all.index);
    if (bake->plots.count)
        qsort(bake->plots.items, bake->plots.count, sizeof(plot), compare_plots);
    return status || bake->posted ? status : check_work(&all);
}
