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

/* A file, and how to read it. The command line takes these fields out before the level is read, so
 * in a level they are never set. */
typedef struct {
    const name *name;
    int up; /* 0 for Y and 1 for Z */
    int64_t scale;
    bool left_handed, as_navmesh;
    presence has_up, has_scale;
} level_file;

typedef struct level_spec {
    const level_grid *grid;
    box_list boxes;
    const level_mesh *mesh;
    polygon_list polygons;
    LIST(navmesh_spec) navmeshes;
    int64_t sector_size;
    cover_settings cover;
    level_file file;
    presence has_polygons;
} level_spec;

/* A `level_spec`. */
extern const shape level_shape;
/* A `level_spec` of which only the options of its `file` are read. */
extern const shape level_options_shape;
/* The name of the first of those that is set, or NULL. */
const char *level_option_given(const level_spec *spec);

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
