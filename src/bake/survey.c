/* Finding where an agent can stand in a plot. Recast merges the solids of each column, and finds
 * the floors that have headroom and the steps between them.
 *
 * A level with a mesh has columns of one size. One of boxes alone has a column only between two
 * lines where something changes, which is both exact and quicker. */
#include "bake/bake_state.h"

enum {
    FLAT_SURFACES = SURFACE_ANY - 1
};

static const double HAIR = 1e-4; /* of a column or a thousandth: less is a rounding error */

int64_t sector_columns(const level_settings *settings, const navmesh_spec *navmesh) {
    return (settings->sector_size + navmesh->cell - 1) / navmesh->cell;
}

static int compare_tops(const void *first, const void *second) {
    const level_box *a = first, *b = second;
    return a->max.z != b->max.z ? (a->max.z > b->max.z) - (a->max.z < b->max.z)
                                : a->walkable - b->walkable;
}

static int compare_cuts(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double plot_start(const survey *survey, int axis) {
    return (double)((axis ? survey->plot->row : survey->plot->column) *
                    survey->bake->settings.sector_size);
}

static void cut_evenly(survey *survey, int axis) {
    int64_t columns = sector_columns(&survey->bake->settings, survey->navmesh);
    survey->cuts[axis].count = 0;
    for (int64_t i = -survey->border; i <= columns + survey->border; i++)
        array_push(survey->cuts[axis],
                   plot_start(survey, axis) +
                       (double)(i * survey->bake->settings.sector_size) / (double)columns);
}

/* At each side of a box, and a radius before and after it. */
static void cut_at_boxes(survey *survey, int axis) {
    double radius = (double)survey->navmesh->radius, start = plot_start(survey, axis);
    double end = start + (double)survey->bake->settings.sector_size;
    __typeof__(&survey->cuts[0]) cuts = &survey->cuts[axis];
    for (int i = 0; i < 4; i++)
        array_push(*cuts, (double[]){start - radius, start, end, end + radius}[i]);
    EACH (box, survey->boxes) {
        double sides[2] = {axis ? box->min.y : box->min.x, axis ? box->max.y : box->max.x};
        for (int side = 0; side < 2; side++)
            for (int shift = -1; shift <= 1; shift++)
                array_push(*cuts,
                           MAX(start - radius, MIN(sides[side] + shift * radius, end + radius)));
    }
    qsort(cuts->items, cuts->count, sizeof(double), compare_cuts);
    uint32_t count = 1;
    for (uint32_t i = 1; i < cuts->count; i++)
        if (cuts->items[i] != cuts->items[count - 1])
            cuts->items[count++] = cuts->items[i];
    cuts->count = count;
    if (count > 2 * sector_columns(&survey->bake->settings, survey->navmesh) + 16)
        cut_evenly(survey, axis);
}

/* How many cuts are under a value. */
static int cuts_under(const survey *survey, int axis, double value) {
    uint32_t low = 0, high = survey->cuts[axis].count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (survey->cuts[axis].items[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return (int)low;
}

void survey_place_box(const survey *survey, const level_box *box, int min[3], int max[3]) {
    for (int axis = 0; axis < 2; axis++) {
        int first = cuts_under(survey, axis, (axis ? box->min.y : box->min.x) + HAIR) - 1;
        int last = cuts_under(survey, axis, (axis ? box->max.y : box->max.x) - HAIR);
        min[axis] = MAX(first, 0);
        max[axis] = MIN(last, (int)survey->cuts[axis].count - 1);
    }
    max[2] = (int)((box->max.z - survey->bottom + survey->layer - 1) / survey->layer);
    min[2] = MIN((int)((box->min.z - survey->bottom) / survey->layer), max[2] - 1);
}

/* A broad, flat floor gets polygons of its own, so that a ramp or a step beside it can't tilt it.
 */
static int floor_surface(const survey *survey, int32_t z, double breadth) {
    return breadth < 3 * survey->cell
               ? SURFACE_ANY
               : 1 + (int)((z - survey->bottom) / survey->layer % FLAT_SURFACES);
}

static int facet_surface(const survey *survey, const point corners[3]) {
    normal up = normal_of(corners);
    double radians = (double)survey->navmesh->slope / AMOUNT_SCALE * M_PI / 180;
    if (up.z < normal_length(up) * (cos(radians) - HAIR))
        return SURFACE_NONE;
    if (up.x != 0 || up.y != 0)
        return SURFACE_ANY;
    double longest = 0;
    for (int i = 0; i < 3; i++)
        longest = MAX(longest, plan_distance(corners[i], corners[(i + 1) % 3]));
    return floor_surface(survey, corners[0].z, up.z / longest);
}

static void add_facets(survey *survey) {
    const bake_state *bake = survey->bake;
    EACH (number, survey->plot->facets) {
        point corners[3];
        voxel_point placed[3];
        facet_corners(bake->request->spec->mesh, &bake->facets.items[*number], corners);
        for (int i = 0; i < 3; i++) {
            /* A little low, so that a floor on a layer's boundary tops the layer under it. */
            double z = (double)(corners[i].z - survey->bottom) / (double)survey->layer - 0.01;
            placed[i] = (voxel_point){
                (float)((corners[i].x - plot_start(survey, 0)) / survey->cell + survey->border),
                (float)((corners[i].y - plot_start(survey, 1)) / survey->cell + survey->border),
                (float)z};
        }
        voxels_add_triangle(survey->field, placed, facet_surface(survey, corners));
    }
    voxels_end_triangles(survey->field);
}

static void add_boxes(survey *survey) {
    EACH (box, survey->boxes) {
        int min[3], max[3];
        survey_place_box(survey, box, min, max);
        double breadth = MIN((double)box->max.x - box->min.x, (double)box->max.y - box->min.y);
        voxels_add_box(survey->field, min, max,
                       box->walkable ? floor_surface(survey, box->max.z, breadth) : SURFACE_NONE);
    }
}

/* Closes the floors from which the open ones don't go on for a radius, both ways along an axis.
 * Doing it for each axis keeps a square clear, so no outline touches a wall's corner. */
static void erode(survey *survey, int axis) {
    voxel_floor *floors = survey->floors.items;
    const double *cuts = survey->cuts[axis].items;
    uint32_t count = survey->floors.count;
    voxel_side back = axis ? TO_LOW_Y : TO_LOW_X, on = axis ? TO_HIGH_Y : TO_HIGH_X;
    struct {
        uint16_t first, last; /* the columns where its run ends */
    } *runs = memory_take(count, sizeof *runs);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = floors[i].next[back];
        runs[i].first = next < i && floors[next].open ? runs[next].first
                        : axis                        ? floors[i].y
                                                      : floors[i].x;
    }
    for (uint32_t i = count; i--;) {
        uint32_t next = floors[i].next[on];
        runs[i].last = next < count && floors[next].open ? runs[next].last
                       : axis                            ? floors[i].y
                                                         : floors[i].x;
    }
    double radius = (double)survey->navmesh->radius - HAIR;
    for (uint32_t i = 0; i < count; i++) {
        uint16_t at = axis ? floors[i].y : floors[i].x;
        floors[i].open &= cuts[at] - cuts[runs[i].first] >= radius &&
                          cuts[runs[i].last + 1] - cuts[at + 1] >= radius;
    }
    free(runs);
}

/* Takes the solids that the navmesh collides with, and gives their least and greatest heights. */
static void take_solids(survey *survey, int64_t *low, int64_t *high) {
    const level_mesh *mesh = survey->bake->request->spec->mesh;
    EACH (box, survey->plot->boxes) {
        if (!layer_collides(survey->navmesh->layer, box->layer))
            continue;
        array_push(survey->boxes, *box);
        *low = MIN(*low, box->min.z);
        *high = MAX(*high, box->max.z);
    }
    if (survey->boxes.count)
        qsort(survey->boxes.items, survey->boxes.count, sizeof(level_box), compare_tops);
    survey->has_facets = mesh && layer_collides(survey->navmesh->layer, mesh->layer);
    for (uint32_t i = 0; survey->has_facets && i < survey->plot->facets.count; i++) {
        point corners[3];
        facet_corners(mesh, &survey->bake->facets.items[survey->plot->facets.items[i]], corners);
        *low = MIN(*low, extent_of(corners, 3).min.z);
        *high = MAX(*high, extent_of(corners, 3).max.z);
    }
}

static void find_floors(survey *survey) {
    const navmesh_spec *navmesh = survey->navmesh;
    for (int axis = 0; axis < 2; axis++)
        (survey->has_facets ? cut_evenly : cut_at_boxes)(survey, axis);
    survey->field = voxels_create((int)survey->cuts[0].count - 1, (int)survey->cuts[1].count - 1,
                                  (int)((navmesh->height + survey->layer - 1) / survey->layer),
                                  (int)MIN(navmesh->step / survey->layer, VOXEL_LAYERS_MAX));
    if (survey->has_facets)
        add_facets(survey);
    add_boxes(survey);
    survey->floors.items =
        voxels_find_floors(survey->field, survey->has_facets, &survey->floors.count);
    erode(survey, 0);
    erode(survey, 1);
}

static status make_polygons(survey *survey, polygon_array *out) {
    const plot *plot = survey->plot;
    int64_t low = INT32_MAX, high = INT32_MIN;
    take_solids(survey, &low, &high);
    if (low > high)
        return STATUS_OK;
    survey->bottom = (divide_down(low, survey->layer) - 1) * survey->layer;
    if ((high - survey->bottom) / survey->layer >= VOXEL_LAYERS_MAX)
        return REFUSE(survey->bake->error, "level_too_large",
                      "sector (%d, %d) is %.15g from bottom to top, and the limit is %.15g",
                      (int)plot->column, (int)plot->row, (double)(high - low) / LENGTH_SCALE,
                      (double)((VOXEL_LAYERS_MAX - 2) * survey->layer) / LENGTH_SCALE);
    find_floors(survey);
    if (!survey->has_facets)
        survey_rectangles(survey, out);
    else if (!survey_outlines(survey, out))
        return REFUSE(survey->bake->error, "level_too_large",
                      "sector (%d, %d) is too intricate to bake; try a smaller \"sector_size\"",
                      (int)plot->column, (int)plot->row);
    return STATUS_OK;
}

status survey_plot(const bake_state *bake, const plot *plot, const navmesh_spec *navmesh,
                   polygon_array *out) {
    survey survey = {bake, plot, navmesh};
    survey.cell =
        (double)bake->settings.sector_size / (double)sector_columns(&bake->settings, navmesh);
    survey.border = (int)ceil((double)navmesh->radius / survey.cell - HAIR) + SPARE_COLUMNS;
    survey.layer = MAX(navmesh->cell / 2, navmesh->height / (VOXEL_HEADROOM_MAX - 1) + 1);
    status status = make_polygons(&survey, out);
    voxels_destroy(survey.field);
    array_free(survey.boxes);
    array_free(survey.cuts[0]);
    array_free(survey.cuts[1]);
    return status;
}
