/* What levels and sectors are made of: boxes, meshes and convex polygons. Z is up. */
#pragma once

#include "schema/shape.h"

enum {
    POLYGON_CORNERS_MAX = 32, /* as a level gives it; cutting it to a sector adds some */
    PIECE_CORNERS_MAX = 64,
    FACE_CORNERS_MAX = 4096,
    MESH_VERTICES_MAX = 500000,
    MESH_FACES_MAX = 500000,
    /* The sum of each face's corners, squared, which is what cutting it into triangles costs. */
    MESH_CORNER_PAIRS_MAX = 1 << 27,
    ROUNDING_SLACK = 2, /* how far rounding may have moved a corner off a line, in thousandths */
};

/* A solid box, square to the axes. */
typedef struct {
    point min, max;
    const name *layer; /* NULL is in every layer */
    bool walkable;     /* on top */
} level_box;
typedef LIST(const level_box) box_list;

typedef LIST(point) polygon;
typedef LIST(polygon) polygon_list;
typedef LIST(int64_t) mesh_face;

typedef struct {
    LIST(point) vertices;
    LIST(mesh_face) faces;
    const name *layer;
} level_mesh;

extern const shape level_boxes_shape, level_mesh_shape, level_polygons_shape;
/* As a sector has them: meshes of triangles alone, and polygons of more corners. */
extern const shape sector_meshes_shape, sector_polygons_shape;

status level_box_check(const level_box *box, error *error);
/* Adds a face to a sum that starts as 0, and refuses one past MESH_CORNER_PAIRS_MAX. */
status mesh_count_face(int64_t *pairs, int64_t corners, error *error);

/* Whether a navmesh of one layer collides with a solid of another. Either may be NULL. */
static inline bool layer_collides(const name *navmesh, const name *solid) {
    return !navmesh || !solid || text_equal(navmesh->text, solid->text);
}

/* A closed range of coordinates. */
typedef struct {
    point min, max;
} extent;

extent extent_of(const point *points, uint32_t count);
extent extent_join(extent a, extent b);
/* It stops at the ends of the range of coordinates. */
extent extent_grow(extent box, int64_t across, int64_t up);

static inline bool extents_meet(const extent *a, const extent *b) {
    return a->min.x <= b->max.x && a->max.x >= b->min.x && a->min.y <= b->max.y &&
           a->max.y >= b->min.y && a->min.z <= b->max.z && a->max.z >= b->min.z;
}

/* Rounds down. `divisor` is positive. */
static inline int64_t divide_down(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

/* The nearest point that is in range. */
point point_round(double x, double y, double z);
/* The point a share of the way from `a` to `b`. */
point point_between(point a, point b, double share);

/* "In plan" is as seen from above, without Z. "Left" is the side of +Y from +X. */
static inline bool plan_equal(point a, point b) {
    return a.x == b.x && a.y == b.y;
}

static inline double plan_distance(point a, point b) {
    double dx = (double)a.x - b.x, dy = (double)a.y - b.y;
    return sqrt(dx * dx + dy * dy);
}

/* Twice a triangle's area, exactly: positive if `c` is left of the line from `a` to `b`. */
static inline int64_t plan_turn(point a, point b, point c) {
    return ((int64_t)b.x - a.x) * ((int64_t)c.y - a.y) -
           ((int64_t)b.y - a.y) * ((int64_t)c.x - a.x);
}

/* How far from `a` to `b` the point nearest to `at` is in plan, from 0 to 1. */
double plan_share(point a, point b, point at);

/* In plan; positive if the inside is left of the edges. */
double polygon_area(polygon corners);
/* In plan, either way round, with some area and no corner twice. */
bool polygon_is_convex(polygon corners);
/* The point of a convex polygon of positive area that is nearest in plan. Heights inside it are
 * those of a fan of triangles from its first corner. */
point polygon_nearest(polygon corners, point near);
