/* The open floors of a level with a mesh, as Recast outlines them. Its heights are only those of
 * voxels, so each corner is put back on the solid that it stands on. */
#include "bake/bake_state.h"

#include "engine/level/tree.h"

typedef struct {
    const survey *survey;
    box_tree solids; /* the plot's facets, and then the survey's boxes */
    polygon_array *out;
} outline_builder;

static const facet *facet_at(const survey *survey, uint32_t item, point corners[3]) {
    const facet *found = &survey->bake->facets.items[survey->plot->facets.items[item]];
    facet_corners(survey->bake->request->spec->mesh, found, corners);
    return found;
}

static box_tree index_solids(const survey *survey, arena *scratch) {
    uint32_t count = survey->plot->facets.count;
    extent *boxes = TAKE(scratch, extent, count + survey->boxes.count);
    for (uint32_t i = 0; i < count; i++) {
        point corners[3];
        facet_at(survey, i, corners);
        boxes[i] = extent_of(corners, 3);
    }
    EACH (box, survey->boxes)
        boxes[count++] = (extent){box->min, box->max};
    return tree_build(scratch, boxes, count);
}

/* Whether a triangle of positive area is over or under a point. One on an edge counts as being a
 * hair toward +X, so that of two triangles that share the edge, just one has it. */
static bool spans(const point corners[3], point at) {
    for (int i = 0; i < 3; i++) {
        point from = corners[i], to = corners[(i + 1) % 3];
        int64_t turn = plan_turn(from, to, at);
        if (turn < 0 || (!turn && (to.y != from.y ? to.y > from.y : to.x < from.x)))
            return false;
    }
    return true;
}

/* Moves a point to the highest ground within a step of it, and never to the floor above. */
static point on_ground(const outline_builder *builder, point at) {
    const survey *survey = builder->survey;
    int64_t reach = MIN(survey->navmesh->step, survey->navmesh->height / 2) + 2 * survey->layer;
    int64_t best = INT64_MIN;
    extent column = extent_grow((extent){at, at}, 0, reach);
    for (uint32_t item, next = 0;
         (item = tree_next(&builder->solids, &column, &next)) != NO_INDEX;) {
        int64_t z;
        if (item < survey->plot->facets.count) {
            point corners[3];
            facet_at(survey, item, corners);
            if (plan_turn(corners[0], corners[1], corners[2]) <= 0 || !spans(corners, at))
                continue;
            z = polygon_nearest((polygon){corners, 3}, at).z;
        } else {
            z = survey->boxes.items[item - survey->plot->facets.count].max.z;
        }
        if (z >= column.min.z && z <= column.max.z)
            best = MAX(best, z);
    }
    return (point){at.x, at.y, best == INT64_MIN ? at.z : (int32_t)best};
}

/* Recast sees only surfaces, so it finds floor inside a closed shell. Going up from there, a ray
 * leaves more shells than it enters. */
static bool is_buried(const outline_builder *builder, point at) {
    const survey *survey = builder->survey;
    extent above = {point_round(at.x, at.y, at.z + (double)survey->navmesh->height / 2),
                    {at.x, at.y, LENGTH_MAX}};
    int depth = 0;
    for (uint32_t item, next = 0;
         (item = tree_next(&builder->solids, &above, &next)) != NO_INDEX;) {
        point corners[3];
        if (item >= survey->plot->facets.count || !facet_at(survey, item, corners)->closed)
            continue;
        int64_t turn = plan_turn(corners[0], corners[1], corners[2]);
        point wound[3] = {corners[0], corners[turn > 0 ? 1 : 2], corners[turn > 0 ? 2 : 1]};
        if (turn && spans(wound, at) && polygon_nearest((polygon){wound, 3}, at).z > above.min.z)
            depth += turn > 0 ? 1 : -1;
    }
    return depth > 0;
}

/* The middle of an outline's largest triangle. That of its corners may be deep in a hill. */
static point middle_of(const voxel_outline *outline, const point *vertices) {
    point middle = vertices[0];
    int64_t largest = 0;
    for (uint32_t i = 0; i < outline->triangle_count; i++) {
        const uint8_t *of = &outline->triangles[4 * i];
        point a = vertices[of[0]], b = vertices[of[1]], c = vertices[of[2]];
        if (llabs(plan_turn(a, b, c)) > largest) {
            largest = llabs(plan_turn(a, b, c));
            middle = point_between(a, point_between(b, c, 0.5), 2.0 / 3);
        }
    }
    return middle;
}

/* Whether the ground is at one height just inside every vertex. The vertices themselves may be on
 * the step or the ramp next to it. */
static bool is_flat(const outline_builder *builder, const point *vertices, uint32_t count,
                    point middle) {
    for (uint32_t i = 0; i < count; i++) {
        double inward = 2.5 * builder->survey->cell / MAX(plan_distance(vertices[i], middle), 1);
        point inside = point_between(vertices[i], middle, MIN(inward, 0.5));
        if (on_ground(builder, inside).z != middle.z)
            return false;
    }
    return true;
}

static bool is_plane(const outline_builder *builder, polygon corners) {
    normal up = {0};
    for (uint32_t i = 2; i < corners.count; i++) {
        normal part =
            normal_of((point[]){corners.items[0], corners.items[i - 1], corners.items[i]});
        up = (normal){up.x + part.x, up.y + part.y, up.z + part.z};
    }
    point first = corners.items[0];
    EACH (at, corners)
        if (fabs(up.x * ((double)at->x - first.x) + up.y * ((double)at->y - first.y) +
                 up.z * ((double)at->z - first.z)) > fabs(up.z) * (double)builder->survey->layer)
            return false;
    return true;
}

/* Keeps an outline's triangles, unless they fail to cover it, as Recast's now and then do. */
static bool keep_triangles(const outline_builder *builder, const voxel_outline *outline,
                           point *vertices) {
    uint32_t before = builder->out->count;
    double area = 0, whole = fabs(polygon_area((polygon){vertices, outline->corner_count}));
    for (uint32_t i = 0; i < outline->triangle_count; i++) {
        const uint8_t *of = &outline->triangles[4 * i];
        polygon corners = {(point[]){vertices[of[0]], vertices[of[1]], vertices[of[2]]}, 3};
        area += fabs(polygon_area(corners));
        polygon_keep(builder->survey->bake->arena, corners, builder->out);
    }
    extent box = extent_of(vertices, outline->corner_count);
    if (fabs(area - whole) <= ROUNDING_SLACK * plan_distance(box.min, box.max))
        return true;
    builder->out->count = before;
    return false;
}

static void take_outline(const outline_builder *builder, const voxel_outline *outline) {
    const survey *survey = builder->survey;
    extent square = plot_extent(survey->bake, survey->plot, 0);
    point vertices[OUTLINE_VERTICES_MAX] = {0};
    for (uint32_t i = 0; i < outline->vertex_count; i++) {
        voxel_point at = outline->vertices[i];
        double x = survey->cuts[0].items[0] + at.x * survey->cell;
        double y = survey->cuts[1].items[0] + at.y * survey->cell;
        vertices[i] =
            on_ground(builder, point_round(MAX(square.min.x, MIN(x, square.max.x)),
                                           MAX(square.min.y, MIN(y, square.max.y)),
                                           (double)survey->bottom + at.z * (double)survey->layer));
    }
    polygon corners = {vertices, outline->corner_count};
    point middle = on_ground(builder, middle_of(outline, vertices));
    if (is_buried(builder, middle))
        return;
    if (is_flat(builder, vertices, outline->vertex_count, middle)) {
        EACH (corner, corners)
            corner->z = middle.z;
    } else if ((outline->vertex_count > corners.count || !is_plane(builder, corners)) &&
               keep_triangles(builder, outline, vertices)) {
        return;
    }
    polygon_keep(survey->bake->arena, corners, builder->out);
}

bool survey_outlines(const survey *survey, polygon_array *out) {
    if (!voxels_trace(survey->field, survey->border))
        return false;
    arena scratch = {0};
    outline_builder builder = {survey, index_solids(survey, &scratch), out};
    voxel_outline outline;
    for (int i = 0; voxels_outline(survey->field, i, &outline); i++)
        take_outline(&builder, &outline);
    arena_free(&scratch);
    return true;
}
