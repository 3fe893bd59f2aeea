/* Sorting a level's geometry into sectors. Every limit on a level's size is checked here, before
 * any voxel is made. */
#include "bake/baking.h"

enum {
    PLACINGS_MAX = 8000000,       /* of a solid or a polygon in a sector */
    MESH_COLUMNS_MAX = 1 << 27,   /* of voxels, in all sectors and navmeshes */
    FILLED_COLUMNS_MAX = 1 << 30, /* likewise, counted again for each solid that is in one */
    PLOTS_MAX = 9 * SECTORS_MAX,  /* with the empty ones that only a margin reaches */
};

typedef struct {
    baking *job;
    hash_index index;
    bool choosing;       /* plots are still being added */
    sector_range chosen; /* once they aren't, a range that has them all */
    int64_t placings, occupied;
    double filled; /* the area of all solids in all plots */
} gathering;

/* One thing to be put in every plot that it reaches. With none of them, it only marks the plots. */
typedef struct {
    extent box;
    const level_box *solid;
    const facet *facet;
    const polygon *posted;
    uint32_t navmesh;
} item;

extent plot_extent(const baking *job, const plot *plot, int64_t margin) {
    int64_t size = job->settings.sector_size, x = plot->column * size, y = plot->row * size;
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
static sector_range range_of(const baking *job, extent box, int64_t margin) {
    box = extent_grow(box, margin, 0);
    box.max.x -= box.max.x > box.min.x;
    box.max.y -= box.max.y > box.min.y;
    return sectors_under(box, job->settings.sector_size);
}

bool plot_has_triangle(const baking *job, const plot *plot, const point corners[3]) {
    return sector_range_has(range_of(job, extent_of(corners, 3), 0), plot->column, plot->row) &&
           triangle_reaches(corners, plot_extent(job, plot, 0));
}

static status refuse_size(const baking *job) {
    return REFUSE(job->error, "level_too_large",
                  "the limit is %d sectors, of side %.15g; are the level's units right?",
                  SECTORS_MAX, (double)job->settings.sector_size / LENGTH_SCALE);
}

static plot *find_plot(gathering *all, int64_t column, int64_t row) {
    index_probe probe = index_find(&all->index, sector_hash(column, row));
    for (uint32_t i; (i = index_next(&probe)) != NO_INDEX;)
        if (all->job->plots.items[i].column == column && all->job->plots.items[i].row == row)
            return &all->job->plots.items[i];
    if (!all->choosing)
        return NULL;
    index_add(&all->index, probe.hash, all->job->plots.count);
    array_push(all->job->plots, (plot){column, row});
    return array_last(all->job->plots);
}

static double shared_area(extent a, extent b) {
    return ((double)MIN(a.max.x, b.max.x) - MAX(a.min.x, b.min.x)) *
           ((double)MIN(a.max.y, b.max.y) - MAX(a.min.y, b.min.y));
}

static void put(gathering *all, plot *plot, const item *item, bool within) {
    baking *job = all->job;
    extent square = plot_extent(job, plot, 0), around = plot_extent(job, plot, job->margin);
    if (item->facet) {
        point corners[3];
        facet_corners(job->request->spec->mesh, item->facet, corners);
        if (!triangle_reaches(corners, around))
            return;
        within = plot_has_triangle(job, plot, corners);
        array_push(plot->facets, (uint32_t)(item->facet - job->facets.items));
        all->filled += MIN(shared_area(item->box, around), fabs(normal_of(corners).z) / 2);
    } else if (item->solid) {
        array_push(plot->boxes, *item->solid);
        all->filled += shared_area(item->box, around);
    } else if (item->posted) {
        uint32_t before = plot->polygons[item->navmesh].count;
        polygon_keep_within(job->arena, *item->posted, square, &plot->polygons[item->navmesh]);
        within = plot->polygons[item->navmesh].count > before;
    }
    all->occupied += within && !plot->occupied;
    plot->occupied |= within;
}

static status place(gathering *all, item item, int64_t margin) {
    sector_range own = range_of(all->job, item.box, 0), near = range_of(all->job, item.box, margin);
    if (!all->choosing)
        near = (sector_range){MAX(near.first_column, all->chosen.first_column),
                              MIN(near.last_column, all->chosen.last_column),
                              MAX(near.first_row, all->chosen.first_row),
                              MIN(near.last_row, all->chosen.last_row)};
    if (near.first_column > near.last_column || near.first_row > near.last_row)
        return STATUS_OK;
    if (sector_range_count(own) > SECTORS_MAX || sector_range_count(near) > PLOTS_MAX)
        return refuse_size(all->job);
    if ((all->placings += sector_range_count(near)) > PLACINGS_MAX)
        return REFUSE(all->job->error, "level_too_large",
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
    return all->occupied > SECTORS_MAX || all->job->plots.count > PLOTS_MAX ? refuse_size(all->job)
                                                                            : STATUS_OK;
}

/* A box changes polygons within the margin, and cover whose probe or step in reaches either. */
static status choose_changed(gathering *all, const box_list *changed) {
    const level_settings *settings = &all->job->settings;
    int64_t margin = all->job->margin + 2 * settings->cover_inset;
    margin = MAX(margin, settings->cover.wall_probe + 2 * settings->cover_inset) + 1;
    EACH (box, *changed)
        TRY(place(all, (item){{box->min, box->max}}, margin));
    all->chosen = (sector_range){INT32_MAX, INT32_MIN, INT32_MAX, INT32_MIN};
    EACH (each, all->job->plots)
        all->chosen = (sector_range){
            MIN(all->chosen.first_column, each->column), MAX(all->chosen.last_column, each->column),
            MIN(all->chosen.first_row, each->row), MAX(all->chosen.last_row, each->row)};
    all->choosing = false;
    return STATUS_OK;
}

static status place_boxes(gathering *all, box_list boxes) {
    EACH (box, boxes)
        TRY(place(all, (item){{box->min, box->max}, .solid = box}, all->job->margin));
    return STATUS_OK;
}

static status place_all(gathering *all) {
    baking *job = all->job;
    const level_spec *spec = job->request->spec;
    if (job->request->changed)
        TRY(choose_changed(all, job->request->changed));
    if (spec->grid) {
        item grid = {0};
        TRY(grid_extent(&job->settings.grid, &grid.box, job->error));
        TRY(place(all, grid, 0));
    }
    TRY(place_boxes(all, spec->boxes));
    TRY(place_boxes(all, job->request->obstacles));
    EACH (each, job->facets) {
        point corners[3];
        facet_corners(spec->mesh, each, corners);
        TRY(place(all, (item){extent_of(corners, 3), .facet = each}, job->margin));
    }
    for (uint32_t i = 0; i < job->settings.navmesh_count; i++)
        EACH (each, job->settings.navmeshes[i].polygons)
            TRY(place(
                all, (item){extent_of(each->items, each->count), .posted = each, .navmesh = i}, 0));
    return STATUS_OK;
}

static status check_work(const gathering *all) {
    const baking *job = all->job;
    double columns = 0, size = (double)job->settings.sector_size;
    for (uint32_t i = 0; i < job->settings.navmesh_count; i++) {
        double side = (double)sector_columns(&job->settings, &job->settings.navmeshes[i]);
        columns += side * side;
    }
    if (job->request->spec->mesh && columns * (double)all->occupied > MESH_COLUMNS_MAX)
        return REFUSE(job->error, "level_too_large",
                      "the limit for a mesh is %d columns of voxels, and this needs %.0f; check "
                      "its \"scale\", or give its navmeshes a larger \"cell\"",
                      MESH_COLUMNS_MAX, columns * (double)all->occupied);
    if (all->filled / size / size * columns > FILLED_COLUMNS_MAX)
        return REFUSE(job->error, "level_too_large",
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

status plots_gather(baking *job) {
    gathering all = {job, .choosing = true};
    status status = place_all(&all);
    index_free(&all.index);
    if (job->plots.count)
        qsort(job->plots.items, job->plots.count, sizeof(plot), compare_plots);
    return status || job->posted ? status : check_work(&all);
}
