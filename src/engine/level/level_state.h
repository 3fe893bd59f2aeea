/* The inside of a level, for the files of this folder.
 *
 * A snapshot holds the sectors' specs and the cover groups. All else is derived: a sector's trees
 * from its spec, and its links from its own and its neighbours' specs, whatever order they came in.
 * Every polygon lies within its sector's square. */
#pragma once

#include "engine/level/level.h"
#include "engine/level/tree.h"

typedef struct {
    uint32_t sector, index;
} polygon_ref;

/* A way out of a polygon: the part of one of its edges that another polygon shares. */
typedef struct {
    point right, left;               /* as seen on the way out */
    int32_t far_right_z, far_left_z; /* the other polygon's heights there */
    polygon_ref to;
    uint32_t edge;
    uint32_t node; /* a search's scratch, which it checks before it trusts */
} nav_link;

typedef struct {
    polygon corners; /* of positive area */
    uint32_t first_link, link_count;
    uint32_t island; /* of its patch */
} nav_polygon;

typedef struct {
    uint32_t island;
    polygon_ref to;
} seam_crossing;

/* One navmesh's part of a sector. An island is polygons that are joined within the patch. */
typedef struct {
    LIST(nav_polygon) polygons;
    box_tree tree;
    ARRAY(nav_link) links; /* by polygon, then by edge */
    ARRAY(seam_crossing) crossings;
    uint32_t island_count;
    uint32_t first_island; /* among the navmesh's, while those are current */
} nav_patch;

typedef struct {
    point a, b, c;
} triangle;

typedef struct {
    arena arena;
    const sector_spec *spec;
    nav_patch *patches; /* one for each navmesh */
    /* What blocks sight. The tree's items are the boxes, and then the triangles. */
    box_tree solids;
    uint32_t box_count;
    triangle *triangles;
    uint32_t polygon_count;
} sector_content;

typedef struct {
    int64_t column, row;
    sector_content content;
    uint32_t group;
    bool changed;
} sector;

typedef struct {
    cover_group group;
    bool generated, changed;
} group_slot;

/* The groups that have points in one sector's square, in order. */
typedef struct {
    int64_t column, row;
    ARRAY(uint32_t) groups;
} cover_square;

/* A point on a navmesh. */
typedef struct {
    point at;
    polygon_ref polygon;
} footing;

typedef struct search_memory search_memory;
typedef ARRAY(const nav_link *) corridor;

typedef struct {
    point at;
    bool kept;
} waypoint;

struct level {
    level_settings settings;
    int64_t slack; /* edges this far apart in plan are one */
    ARRAY(sector) sectors;
    hash_index sector_index;
    uint32_t polygon_count;

    ARRAY(group_slot) groups;
    ARRAY(cover_square) squares;
    hash_index square_index;
    level_changes changes;

    /* For each island of a navmesh, the lowest that it is joined to. Empty after a change. */
    ARRAY(uint32_t) continents[NAVMESHES_MAX];
    budget *budget, unlimited;
    search_memory *search;
    corridor corridor;
    ARRAY(waypoint) waypoints;
};

static inline nav_patch *level_patch(const level *level, uint32_t sector, uint32_t navmesh) {
    return &level->sectors.items[sector].content.patches[navmesh];
}

/* sectors.c */

/* A sector's number, or NO_INDEX. */
uint32_t level_sector_at(const level *level, int64_t column, int64_t row);
/* The next sector in a range, or NO_INDEX. `*at` starts as 0. A whole scan costs the lesser of the
 * range's size and the level's. */
uint32_t level_next_sector(const level *level, const sector_range *range, int64_t *at);
/* level_set_sectors without cover or changes. A new sector's `group` is NO_INDEX. */
const char *level_place_sectors(level *level, const sector_list *sectors);
void sector_content_free(sector_content *content, uint32_t navmesh_count);

/* links.c */

/* Makes a sector's links and islands anew. False if its polygons overlap too much for that. */
bool level_link_sector(level *level, uint32_t number);
/* Whether a path joins two polygons. */
bool level_joins(level *level, uint32_t navmesh, polygon_ref a, polygon_ref b);

/* footing.c */

/* Like level_nearest, but it takes a point behind a wall or a ceiling only if there is no other. */
bool level_step_to(const level *level, uint32_t navmesh, point near, int64_t reach, point *out);
/* The footings of a path's ends, if there is a path. */
bool level_path_ends(level *level, uint32_t navmesh, point from, point to, footing ends[2]);

/* search.c */

/* Puts the links of a short way between two footings in `level->corridor`. */
bool level_search(level *level, uint32_t navmesh, footing from, footing to);
void search_memory_destroy(search_memory *memory);

/* sight.c */

/* Gives a content whose spec is set its solids. */
void sector_index_solids(sector_content *content, const name *layer);
/* A box that blocks sight and has a point in it, or NULL. */
const extent *level_box_at(const level *level, point at);
/* Like level_sees, but for the boxes that `from` is in. */
bool level_leads_out(const level *level, point from, point to);

/* cover_groups.c */

/* Adds an empty group of generation 0. */
uint32_t level_add_group(level *level, bool generated);
/* Empties a group and starts its next generation. Once it is filled, level_file_group follows. */
cover_group *level_renew_group(level *level, uint32_t number);
void level_file_group(level *level, uint32_t number);

/* cover_probe.c */

void level_generate_cover(level *level, uint32_t sector);
