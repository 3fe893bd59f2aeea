/* Seeded random levels, and slow, plain answers to check the engine's against. */
#pragma once

#include "support.h"

#include "bake/bake.h"
#include "engine/level/level.h"

/* Each is JSON for `level_shape`: a floor at z = 0 from (0, 0) to RANDOM_LEVEL_SIDE metres, over
 * several sectors, with low and high walls. Not all of it need be joined. */
enum {
    RANDOM_LEVEL_SIDE = 40
};
json_t *random_grid_level(uint64_t *random);
/* Also with steps, and slabs overhead. */
json_t *random_box_level(uint64_t *random);
/* Closed blocks at any angle, and ramps. */
json_t *random_mesh_level(uint64_t *random);
/* A grid, boxes, or both. */
json_t *random_level(uint64_t *random);

/* A point on the floor's plane, which may be in a wall. */
point random_floor_point(uint64_t *random);
level_box random_obstacle(uint64_t *random);

/* level_sees by trying every solid, whatever its layer. A grid must have its default sizes, and a
 * mesh convex faces. */
bool brute_sees(const level_spec *spec, box_list obstacles, point from, point to);

/* A level with all that it was made from. */
typedef struct {
    document home;
    level_spec spec;
    int64_t units_per_metre;
    level *level;
} test_level;

/* Reads and bakes a level in metres. It takes `json`. */
test_level *test_level_create(json_t *json);
test_level *test_level_create_in(json_t *json, int64_t units_per_metre);
/* Bakes what `changed` touches, or all if that is NULL, and says how many sectors that was. */
uint32_t test_level_bake(test_level *test, box_list obstacles, const box_list *changed);
/* Reads JSON, which it takes, into the level's own memory. */
void *test_level_read(test_level *test, const shape *shape, json_t *json);
void test_level_destroy(test_level *test);

/* A point given in whole units. */
point point_at(double x, double y, double z);
