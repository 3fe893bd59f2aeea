/* A level as it is written: its geometry, and how that is baked. */
#pragma once

#include "engine/level/geometry.h"

enum {
    NAVMESHES_MAX = 8,
    GRID_SIDE_MAX = 2048,
    RATIO_ONE = 1000000, /* `units_per_metre` and `scale` are in millionths */
};

typedef enum {
    GRID_UNKNOWN,
    GRID_FLOOR,
    GRID_WALL,
    GRID_LOW_WALL
} level_cell;

level_cell level_cell_of(char character);
/* For messages: the characters that a grid may have. */
extern const char grid_legend[];

/* In these specs, a length that can't be 0 is 0 when it is left at its default. */
typedef struct {
    name_list rows;
    int64_t cell;
    point origin;
    int64_t wall_height, low_wall_height;
} level_grid;

typedef struct {
    const name *name;
    int64_t radius, height, step, slope, cell;
    const name *layer;
    polygon_list polygons;
    presence has_radius, has_step, has_polygons;
} navmesh_spec;

typedef struct {
    const name *navmesh;
    int64_t spacing, wall_probe, crouch_height, stand_height, max_points;
} cover_settings;

typedef struct level_spec {
    const level_grid *grid;
    box_list boxes;
    const level_mesh *mesh;
    polygon_list polygons;
    LIST(navmesh_spec) navmeshes;
    int64_t sector_size;
    cover_settings cover;
    /* The command line takes these out before the level is read, so they are never set. */
    const name *file;
    int up;
    int64_t scale;
    presence has_polygons, has_up, has_scale;
} level_spec;

/* A `level_spec`. */
extern const shape level_shape;
/* For reading `up` and `scale`. `up` is 0 for Y and 1 for Z. */
extern const shape level_up_shape, level_scale_shape;

/* A box that comes and goes. Its top isn't walkable unless it says so. */
typedef struct {
    const name *id;
    level_box box;
} obstacle;
extern const field obstacle_fields[];
extern const shape obstacle_shape;
/* The `check` of any shape that has `obstacle_fields`. */
status obstacle_check(const void *value, error *error);

/* Whether the game posts its polygons, so that there is nothing to bake. */
bool level_is_posted(const level_spec *spec);

/* A spec's settings, with every default filled in. */
typedef struct {
    int64_t metre, sector_size;
    level_grid grid; /* without rows if there is none */
    navmesh_spec navmeshes[NAVMESHES_MAX];
    uint32_t navmesh_count, cover_navmesh;
    cover_settings cover;
    int64_t cover_inset; /* from a navmesh's edge to its cover points */
} level_settings;

level_settings level_settings_of(const level_spec *spec, int64_t units_per_metre);
/* A NULL name means the first; an unknown one gives NO_INDEX. */
uint32_t level_settings_navmesh(const level_settings *settings, const name *navmesh);
