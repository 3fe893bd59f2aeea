#include "engine/level/geometry.h"

extent extent_of(const point *points, uint32_t count) {
    extent all = {points[0], points[0]};
    for (uint32_t i = 1; i < count; i++)
        all = extent_join(all, (extent){points[i], points[i]});
    return all;
}

extent extent_join(extent a, extent b) {
    return (extent){{MIN(a.min.x, b.min.x), MIN(a.min.y, b.min.y), MIN(a.min.z, b.min.z)},
                    {MAX(a.max.x, b.max.x), MAX(a.max.y, b.max.y), MAX(a.max.z, b.max.z)}};
}

static point shifted(point at, int64_t across, int64_t up) {
    return (point){(int32_t)clamp_within(at.x + across, LENGTH_MAX),
                   (int32_t)clamp_within(at.y + across, LENGTH_MAX),
                   (int32_t)clamp_within(at.z + up, LENGTH_MAX)};
}

extent extent_grow(extent box, int64_t across, int64_t up) {
    return (extent){shifted(box.min, -across, -up), shifted(box.max, across, up)};
}

static int32_t coordinate(double value) {
    return (int32_t)round_whole(MAX(-LENGTH_MAX, MIN(value, LENGTH_MAX)));
}

point point_round(double x, double y, double z) {
    return (point){coordinate(x), coordinate(y), coordinate(z)};
}

point point_between(point a, point b, double share) {
    return point_round(a.x + ((double)b.x - a.x) * share, a.y + ((double)b.y - a.y) * share,
                       a.z + ((double)b.z - a.z) * share);
}

double plan_share(point a, point b, point at) {
    double dx = (double)b.x - a.x, dy = (double)b.y - a.y, whole = dx * dx + dy * dy;
    double along = ((double)at.x - a.x) * dx + ((double)at.y - a.y) * dy;
    return along <= 0 ? 0 : along >= whole ? 1 : along / whole;
}

double polygon_area(polygon corners) {
    double twice = 0;
    for (uint32_t i = 2; i < corners.count; i++)
        twice += (double)plan_turn(corners.items[0], corners.items[i - 1], corners.items[i]);
    return twice / 2;
}

bool polygon_is_convex(polygon corners) {
    double area = polygon_area(corners), inward = area < 0 ? -1 : 1;
    for (uint32_t i = 0; i < corners.count; i++) {
        point from = corners.items[i], to = corners.items[(i + 1) % corners.count];
        double slack = ROUNDING_SLACK * plan_distance(from, to);
        for (uint32_t j = 0; j < corners.count; j++)
            if (j != i && (plan_equal(from, corners.items[j]) ||
                           inward * (double)plan_turn(from, to, corners.items[j]) < -slack))
                return false;
    }
    return area != 0;
}

static bool height_within(polygon corners, point *at) {
    point a = corners.items[0];
    for (uint32_t i = 2; i < corners.count; i++) {
        point b = corners.items[i - 1], c = corners.items[i];
        int64_t to_b = plan_turn(c, a, *at), to_c = plan_turn(a, b, *at);
        if (to_b < 0 || to_c < 0 || plan_turn(b, c, *at) < 0 || plan_turn(a, b, c) <= 0)
            continue;
        double rise = (double)to_b * ((double)b.z - a.z) + (double)to_c * ((double)c.z - a.z);
        at->z = rise == 0 ? a.z : coordinate(a.z + rise / (double)plan_turn(a, b, c));
        return true;
    }
    return false;
}

point polygon_nearest(polygon corners, point near) {
    if (height_within(corners, &near))
        return near;
    double least = INFINITY, best_share = 0;
    point from = corners.items[corners.count - 1], best_from = from, best_to = from;
    for (uint32_t i = 0; i < corners.count; from = corners.items[i++]) {
        point to = corners.items[i];
        double share = plan_share(from, to, near);
        double dx = from.x + ((double)to.x - from.x) * share - near.x;
        double dy = from.y + ((double)to.y - from.y) * share - near.y;
        if (dx * dx + dy * dy < least) {
            least = dx * dx + dy * dy;
            best_share = share;
            best_from = from;
            best_to = to;
        }
    }
    return point_between(best_from, best_to, best_share);
}
