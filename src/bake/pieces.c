/* Polygons in whole thousandths that are still convex, as sectors need them. */
#include "bake/bake_state.h"

static int compare_corners(const void *first, const void *second) {
    const point *a = first, *b = second;
    return a->x != b->x   ? (a->x > b->x) - (a->x < b->x)
           : a->y != b->y ? (a->y > b->y) - (a->y < b->y)
                          : (a->z > b->z) - (a->z < b->z);
}

/* The convex hull in plan: the lower chain of the sorted corners, and then the upper. */
static uint32_t wrap(polygon corners, point *hull) {
    point sorted[PIECE_CORNERS_MAX];
    memcpy(sorted, corners.items, corners.count * sizeof *sorted);
    qsort(sorted, corners.count, sizeof *sorted, compare_corners);
    uint32_t count = 0;
    for (int upper = 0; upper < 2; upper++) {
        uint32_t start = count;
        for (uint32_t i = 0; i < corners.count; i++) {
            point next = sorted[upper ? corners.count - 1 - i : i];
            while (count >= start + 2 && plan_turn(hull[count - 2], hull[count - 1], next) <= 0)
                count--;
            hull[count++] = next;
        }
        count--;
    }
    return count;
}

void polygon_keep(arena *arena, polygon corners, polygon_array *out) {
    point hull[2 * PIECE_CORNERS_MAX];
    if (corners.count < 3)
        return;
    if (!polygon_is_convex(corners))
        corners = (polygon){hull, wrap(corners, hull)};
    if (corners.count >= 3)
        array_push(*out, (polygon){arena_copy(arena, corners.items, corners.count, sizeof(point)),
                                   corners.count});
}

/* How far a point is inside one of an extent's four sides. */
static double depth_in(extent box, int side, point at) {
    return side == 0   ? (double)at.x - box.min.x
           : side == 1 ? (double)box.max.x - at.x
           : side == 2 ? (double)at.y - box.min.y
                       : (double)box.max.y - at.y;
}

static uint32_t cut(polygon corners, extent box, int side, point *out) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < corners.count && count + 2 <= PIECE_CORNERS_MAX; i++) {
        point from = corners.items[i], to = corners.items[(i + 1) % corners.count];
        if (depth_in(box, side, from) >= 0)
            out[count++] = from;
        if (depth_in(box, side, from) * depth_in(box, side, to) >= 0)
            continue;
        /* From the same end, whichever polygon or sector asks, so that all round alike. */
        point a = compare_corners(&from, &to) < 0 ? from : to, b = point_equal(a, from) ? to : from;
        out[count++] = point_between(
            a, b, depth_in(box, side, a) / (depth_in(box, side, a) - depth_in(box, side, b)));
    }
    return count;
}

void polygon_keep_within(arena *arena, polygon corners, extent box, polygon_array *out) {
    point stages[4][PIECE_CORNERS_MAX];
    for (int side = 0; side < 4; side++)
        corners = (polygon){stages[side], cut(corners, box, side, stages[side])};
    polygon_keep(arena, corners, out);
}
