/* Sectors: the squares in which a level enters the engine, baked or posted. */
#pragma once

#include "engine/level/geometry.h"

enum {
    SECTORS_MAX = 16384,
    LEVEL_POLYGONS_MAX = 2000000, /* of all sectors and navmeshes */
};

typedef struct {
    const name *name;
    polygon_list polygons;
} sector_navmesh;

/* Its column and row, its collision triangles, and each navmesh's convex polygons. */
typedef struct sector_spec {
    int64_t column, row;
    polygon_list polygons; /* of each navmesh that isn't in `navmeshes` */
    LIST(sector_navmesh) navmeshes;
    box_list boxes;
    LIST(level_mesh) meshes;
} sector_spec;
typedef LIST(sector_spec) sector_list;

extern const shape sector_shape, sectors_shape;

/* `navmesh` is NULL for one without a name. */
polygon_list sector_polygons(const sector_spec *sector, const name *navmesh);

/* The columns and rows of a block of sectors, with both ends. */
typedef struct {
    int64_t first_column, last_column, first_row, last_row;
} sector_range;

/* The sectors that hold some of an extent. A seam belongs to the sector after it. */
static inline sector_range sectors_under(extent box, int64_t size) {
    return (sector_range){divide_down(box.min.x, size), divide_down(box.max.x, size),
                          divide_down(box.min.y, size), divide_down(box.max.y, size)};
}

static inline int64_t sector_range_count(sector_range range) {
    return (range.last_column - range.first_column + 1) * (range.last_row - range.first_row + 1);
}

static inline bool sector_range_has(sector_range range, int64_t column, int64_t row) {
    return column >= range.first_column && column <= range.last_column && row >= range.first_row &&
           row <= range.last_row;
}

uint64_t sector_hash(int64_t column, int64_t row);
