/* A world's level: navmeshes, collision triangles and cover, by sector.
 *
 * Every answer depends only on what a snapshot holds. A query may use the level's scratch memory,
 * so one thread at a time asks; once warm it allocates nothing, and but for a path, its cost
 * doesn't grow with the level's area. */
#pragma once

#include "base/budget.h"
#include "engine/level/cover.h"
#include "engine/level/level_spec.h"
#include "engine/level/sector.h"

typedef struct level level;

/* A level with no sectors. `spec` must outlive it. `units_per_metre` is in millionths. */
level *level_create(const level_spec *spec, int64_t units_per_metre);
void level_destroy(level *level);
/* From now on its work is charged to a budget, which must outlive it. While that is out, answers
 * come at once and mean nothing. */
void level_charge_to(level *level, budget *budget);
/* About how much memory it takes. */
size_t level_footprint(const level *level);

/* Adds or replaces sectors, and generates their cover under a new generation. Gives the reason that
 * they don't fit, and then nothing has changed; or NULL. */
const char *level_set_sectors(level *level, const sector_list *sectors);
/* Each gives the reason that it changed nothing, or NULL. */
const char *level_add_cover(level *level, const cover_spec *spec);
/* `first` is the handle that its first point had, and the others' followed. */
const char *level_remove_cover(level *level, const name *id, cover_handle *first);

/* Navmeshes are numbered from 0. A NULL name means the first; an unknown one gives NO_INDEX. */
uint32_t level_find_navmesh(const level *level, const name *navmesh);

/* The nearest walkable point that is within `reach` across, and twice that up or down. */
bool level_nearest(level *level, uint32_t navmesh, point near, int64_t reach, point *out);
/* Whether there is a path. It takes constant time, but for the first call after a change. Here and
 * below, each end is first moved to its nearest walkable point within 2 metres, if
 * possible one that no wall or ceiling parts it from. */
bool level_connects(level *level, uint32_t navmesh, point from, point to);

/* For a sector's polygon, in the order of sector_polygons: a number that it shares with just those
 * that a path joins it to. It is less than the navmesh's count of polygons. */
uint32_t level_continent(level *level, uint32_t navmesh, uint32_t sector, uint32_t polygon);

/* A path's corners, with both ends. A straight line between two of them stays on the navmesh. */
typedef ARRAY(point) path;
bool level_path(level *level, uint32_t navmesh, point from, point to, path *out);
double path_length(const path *path);

/* Whether nothing in the cover navmesh's layer lies between two points. To graze a solid is
 * to hit it, unless only an end touches it. */
bool level_sees(level *level, point from, point to);
/* How high a crouching agent's eyes are. */
int64_t level_crouch_height(const level *level);

/* NULL if the handle is stale, or never was one. */
const cover_point *level_cover(const level *level, cover_handle handle);

typedef struct {
    cover_handle handle;
    const cover_point *cover; /* valid until the level changes */
    double distance;
} cover_found;
typedef ARRAY(cover_found) cover_finds;

/* Replaces `out` with the cover points within a distance of a place, in no order. */
void level_cover_near(const level *level, point centre, int64_t radius, cover_finds *out);

/* For the record. Sectors and cover groups are numbered from 0, and none is ever taken away. */
uint32_t level_sector_count(const level *level);
const sector_spec *level_sector(const level *level, uint32_t number);
uint32_t level_group_count(const level *level);
const cover_group *level_group(const level *level, uint32_t number);

/* What has changed since level_forget_changes, each once, in the order that it first did. */
typedef struct {
    ARRAY(uint32_t) sectors, groups;
} level_changes;
const level_changes *level_changed(const level *level);
void level_forget_changes(level *level);

/* Equal levels give equal bytes. Restoring fills a new level from untrusted bytes, and fails the
 * decoder if they are malformed. It leaves no changes. */
void level_snapshot(const level *level, buffer *out);
void level_restore(level *level, decoder *in);
