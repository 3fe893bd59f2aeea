/* Recast, as C sees it. Everything is in voxels, so no length is ever rounded by a float: X and Y
 * count columns from the field's corner, and Z counts layers from its bottom. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    VOXEL_LAYERS_MAX = 8191,
    VOXEL_HEADROOM_MAX = 255,
    /* A surface is 0 if it isn't walkable. No polygon has two different ones. */
    SURFACE_NONE = 0,
    SURFACE_ANY = 63,
    OUTLINE_CORNERS_MAX = 8,
    OUTLINE_VERTICES_MAX = 256, /* a byte numbers them */
};

typedef enum {
    TO_LOW_X,
    TO_HIGH_Y,
    TO_HIGH_X,
    TO_LOW_Y,
} voxel_side;

typedef struct {
    float x, y, z;
} voxel_point;

/* A place to stand in one column. */
typedef struct {
    uint32_t next[4]; /* the floor that is a step away on each voxel_side, or UINT32_MAX */
    uint16_t x, y, z;
    bool open;
} voxel_floor;

typedef struct voxel_field voxel_field;

/* `headroom` and `step` are in layers. Running out of memory ends the process. */
voxel_field *voxels_create(int width, int depth, int headroom, int step);
void voxels_destroy(voxel_field *field);

/* All triangles come first, and then the boxes, from the lowest top to the highest. A box fills the
 * columns from `min` up to but not including `max`. */
void voxels_add_triangle(voxel_field *field, const voxel_point corners[3], int surface);
void voxels_end_triangles(voxel_field *field);
void voxels_add_box(voxel_field *field, const int min[3], const int max[3], int surface);

/* Ends the adding. The floors are by row, column and height, and belong to the field. With
 * `trim_ledges`, those beside a drop are left out, as a triangle may only just reach them. */
voxel_floor *voxels_find_floors(voxel_field *field, bool trim_ledges, uint32_t *count);
/* The first of a column's floors, and how many it has. */
uint32_t voxels_column(const voxel_field *field, int x, int y, uint32_t *count);

/* A convex polygon, and the triangles that follow the ground under it more closely. */
typedef struct {
    voxel_point vertices[OUTLINE_VERTICES_MAX]; /* its corners, then the triangles' others */
    uint32_t corner_count, vertex_count;
    const uint8_t *triangles; /* four bytes each, of which three are vertices */
    uint32_t triangle_count;
} voxel_outline;

/* Outlines the floors that are still open, but for a border of some columns all round. False if
 * they are too intricate for Recast. */
bool voxels_trace(voxel_field *field, int border);
/* One of those outlines, from 0; false past the last. */
bool voxels_outline(const voxel_field *field, int number, voxel_outline *out);

#ifdef __cplusplus
}
#endif
