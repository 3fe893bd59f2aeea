/* What the files of this folder share. A `plot` is a sector while it is baked. */
#pragma once

#include "bake/bake.h"
#include "bake/facets.h"
#include "bake/recast.h"

typedef ARRAY(level_box) box_array;
typedef ARRAY(polygon) polygon_array;

typedef struct {
    int64_t column, row;
    bool occupied; /* something is in its square, or was until this change */
    /* What is in its square, or within the margin. */
    box_array boxes;
    ARRAY(uint32_t) facets;
    polygon_array polygons[NAVMESHES_MAX]; /* posted, or once it is baked */
} plot;

typedef struct {
    const bake_request *request;
    level_settings settings;
    bool posted;
    int64_t margin; /* how far past a sector geometry can change its polygons */
    facets facets;
    ARRAY(plot) plots;
    arena *arena;
    error *error;
} bake_state;

/* A plot's square, grown by a margin, at every height. */
extent plot_extent(const bake_state *bake, const plot *plot, int64_t margin);

/* plots.c */

/* Finds the plots to bake, by row and column, and sorts the geometry into them, but for the grid's.
 * It refuses a level that is past a limit. */
status plots_gather(bake_state *bake);
/* Whether some of a triangle is in a plot's own square. */
bool plot_has_triangle(const bake_state *bake, const plot *plot, const point corners[3]);

/* grid_boxes.c */

status grid_extent(const level_grid *grid, extent *out, error *error);
/* Appends the floor and the walls, in few boxes, of the cells that are in an extent. */
void grid_boxes(const level_grid *grid, extent within, box_array *out);

/* pieces.c */

/* Appends a copy of a polygon, mended if rounding has bent it; or nothing if it has no area. */
void polygon_keep(arena *arena, polygon corners, polygon_array *out);
/* Likewise, the part of a convex polygon that is in an extent, in plan. */
void polygon_keep_within(arena *arena, polygon corners, extent box, polygon_array *out);

/* survey.c */

enum {
    SECTOR_COLUMNS_MAX = 1024,
    RADIUS_COLUMNS_MAX = 64,
    SPARE_COLUMNS = 3, /* in a border, past the agent's radius */
};

/* One navmesh's view of a plot, in voxels. */
typedef struct {
    const bake_state *bake;
    const plot *plot;
    const navmesh_spec *navmesh;
    box_array boxes; /* those that it collides with, lowest top first */
    bool has_facets;
    /* Column i of an axis is from cuts[i] to cuts[i + 1]. */
    ARRAY(double) cuts[2];
    double cell;
    int border;            /* in columns, when they are all one size */
    int64_t bottom, layer; /* the height of layer 0, and of one layer */
    voxel_field *field;
    LIST(voxel_floor) floors;
} survey;

/* How many columns of voxels are along a sector's side. */
int64_t sector_columns(const level_settings *settings, const navmesh_spec *navmesh);
/* A box's columns and layers, as voxels_add_box takes them. */
void survey_place_box(const survey *survey, const level_box *box, int min[3], int max[3]);
/* Bakes one navmesh of a plot. */
status survey_plot(const bake_state *bake, const plot *plot, const navmesh_spec *navmesh,
                   polygon_array *out);

/* rectangles.c and outlines.c: a survey's open floors as polygons */

void survey_rectangles(survey *survey, polygon_array *out);
bool survey_outlines(const survey *survey, polygon_array *out);
