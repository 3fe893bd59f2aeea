/* Baking: what is walkable, at what height, and that a rebake gives what a whole bake would. */
#include "random_level.h"

#include "base/random.h"
#include "format/obj.h"

#include <stdio.h>

enum {
    METRE = LENGTH_SCALE
};

static bool same_sector(const sector_spec *a, const sector_spec *b) {
    buffer first = {0}, second = {0};
    shape_encode(&first, &sector_shape, a);
    shape_encode(&second, &sector_shape, b);
    bool same = bytes_equal(buffer_bytes(&first), buffer_bytes(&second));
    array_free(first);
    array_free(second);
    return same;
}

/* With no authored cover, a sector and its group have the same number. */
static void assert_has_sector(const level *level, const sector_spec *sector,
                              const cover_group *group) {
    uint32_t number = 0;
    while (number < level_sector_count(level) && !same_sector(level_sector(level, number), sector))
        number++;
    if (number == level_sector_count(level)) { /* only an obstacle that has gone was there */
        assert_false(sector->polygons.count || sector->boxes.count || sector->meshes.count);
        return;
    }
    assert_int_equal(level_group(level, number)->points.count, group->points.count);
    for (uint32_t i = 0; i < group->points.count; i++)
        assert_memory_equal(&level_group(level, number)->points.items[i], &group->points.items[i],
                            sizeof(cover_point));
}

static void rebakes_add_up_to_a_whole_bake(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 16; seed++) {
        uint64_t random = seed;
        test_level *test =
            test_level_create(seed % 4 ? random_level(&random) : random_mesh_level(&random));
        level_box all[8];
        for (uint32_t i = 0; i < COUNT_OF(all); i++) {
            all[i] = random_obstacle(&random);
            assert_in_range(test_level_bake(test, (box_list){all, i + 1}, &(box_list){&all[i], 1}),
                            1, 9);
        }
        box_list left = {all + 3, COUNT_OF(all) - 3};
        test_level_bake(test, left, &(box_list){all, 3});
        level *rebaked = test->level;
        test->level = level_create(&test->spec, RATIO_ONE);
        test_level_bake(test, left, NULL);
        assert_true(level_sector_count(rebaked) >= level_sector_count(test->level));
        for (uint32_t i = 0; i < level_sector_count(rebaked); i++)
            assert_has_sector(test->level, level_sector(rebaked, i), level_group(rebaked, i));
        level_destroy(rebaked);
        test_level_destroy(test);
    }
}

static bool stands_at(test_level *test, double x, double y, double z) {
    point found;
    return level_nearest(test->level, 0, point_at(x, y, z), 0, &found);
}

static void boxes_are_solid_and_their_tops_exact(void **state) {
    (void)state;
    static const char *const meshes[] = {
        "", ", 'mesh': {'vertices': [[50, 0], [55, 0], [50, 5]], 'faces': [[0, 1, 2]]}"};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        test_level *test = test_level_create(
            json_of("{'boxes': [{'min': [0, 0, -1], 'max': [40, 10, 0.033]},"
                    "{'min': [2, 2], 'max': [8, 8, 3.217]}, {'min': [10, 2], 'max': [16, 8, 0.41]},"
                    "{'min': [20, 2], 'max': [26, 8, 0.3], 'walkable': false},"
                    "{'min': [30, 2, 1.2], 'max': [36, 8, 1.3]}] %s}",
                    meshes[i]));
        assert_true(stands_at(test, 9, 5, 0.033) && stands_at(test, 18, 5, 0.033));
        assert_true(stands_at(test, 5, 5, 3.217) && stands_at(test, 13, 5, 0.41));
        assert_false(stands_at(test, 5, 5, 0.033) || stands_at(test, 33, 5, 0.033));
        assert_false(stands_at(test, 23, 5, 0.3) || stands_at(test, 23, 5, 0.033));
        assert_true(level_connects(test->level, 0, point_at(1, 1, 0), point_at(13, 5, 0.41)));
        assert_false(level_connects(test->level, 0, point_at(1, 1, 0), point_at(5, 5, 3.217)));
        test_level_destroy(test);
    }
}

static void a_closed_shell_has_no_floor_inside(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 4; seed++) {
        uint64_t random = seed;
        test_level *test = test_level_create(random_mesh_level(&random));
        const level_mesh *mesh = test->spec.mesh;
        for (uint32_t first = 4; first < mesh->vertices.count; first += 8) {
            point middle =
                point_between(mesh->vertices.items[first], mesh->vertices.items[first + 2], 0.5);
            assert_false(level_nearest(test->level, 0, middle, 0, &middle));
        }
        test_level_destroy(test);
    }
}

/* The upper floor is over the lower, and a ramp beside them joins their far ends. */
static void a_path_climbs_a_ramp_to_the_floor_above(void **state) {
    (void)state;
    test_level *test = test_level_create(json_of(
        "{'mesh': {'vertices': [[20, 0], [50, 0], [50, 10], [20, 10],"
        "[28, 6], [40, 6, 4], [40, 10, 4], [28, 10],"
        "[24, 0, 4], [46, 0, 4], [46, 10, 4], [40, 10, 4], [40, 6, 4], [40, 4, 4], [24, 4, 4]],"
        "'faces': [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11, 12, 13, 14]]}}"));
    assert_true(stands_at(test, 26, 2, 0) && stands_at(test, 26, 2, 4));
    assert_false(stands_at(test, 38, 5, 4)); /* the concave face's notch */
    path route = {0};
    assert_true(level_path(test->level, 0, point_at(26, 2, 0), point_at(26, 2, 4), &route));
    assert_in_range(path_length(&route), 30 * METRE, 37 * METRE);
    for (uint32_t i = 1; i < route.count; i++) {
        point on = point_between(route.items[i - 1], route.items[i], 0.5);
        if (on.y > 6000 && on.x > 28000 && on.x < 40000)
            assert_true(abs(on.z - (on.x - 28000) / 3) < 200);
    }
    array_free(route);
    test_level_destroy(test);
}

static point turned(double angle, double x, double y, double z) {
    return point_at(29 + x * cos(angle) - y * sin(angle), 30 + x * sin(angle) + y * cos(angle), z);
}

/* A quad whose first edge runs along Y, at (x[0], z[0]), and whose far edge is at (x[1], z[1]). */
static void add_quad(json_t *mesh, double angle, const double x[2], const double z[2], double y,
                     double width) {
    json_t *vertices = json_object_get(mesh, "vertices"), *face = json_array();
    for (int i = 0; i < 4; i++) {
        json_array_append_new(face, json_integer((json_int_t)json_array_size(vertices)));
        json_array_append_new(vertices,
                              json_point(turned(angle, x[i / 2], i % 3 ? y : y + width, z[i / 2])));
    }
    json_array_append_new(json_object_get(mesh, "faces"), face);
}

/* A floor, a wall with a door 1 wide, eight steps and a landing, across sector seams. */
static void doors_and_stairs_work_at_any_angle(void **state) {
    (void)state;
    static const double flights[][2] = {{0.3, 0.18}, {0.7, 0.3}, {1, 0.6}, {1, 0.75}};
    for (int i = 0; i < 28; i++) {
        double angle = i * 0.37, tread = flights[i % 4][0], rise = flights[i % 4][1];
        json_t *mesh = json_of("{'vertices': [], 'faces': []}");
        add_quad(mesh, angle, (double[]){-6, 0}, (double[]){0, 0}, 0, 3);
        for (int side = 0; side < 2; side++)
            add_quad(mesh, angle, (double[]){-3, -3}, (double[]){0, 3}, 2 * side, 1);
        for (int step = 0; step < 8; step++) {
            double x = step * tread, z = (step + 1) * rise;
            add_quad(mesh, angle, (double[]){x, x}, (double[]){z - rise, z}, 0, 3);
            add_quad(mesh, angle, (double[]){x, x + (step < 7 ? tread : 4)}, (double[]){z, z}, 0,
                     3);
        }
        test_level *test = test_level_create(json_pack("{so}", "mesh", mesh));
        point start = turned(angle, -5, 1, 0), top = turned(angle, 7 * tread + 2, 1.5, 8 * rise);
        assert_true(level_connects(test->level, 0, start, turned(angle, -1.5, 1.5, 0)));
        assert_int_equal(level_connects(test->level, 0, start, top), rise <= 0.6);
        test_level_destroy(test);
    }
}

static void each_navmesh_has_its_own_agent_and_layer(void **state) {
    (void)state;
    test_level *test = test_level_create(json_of(
        "{'grid': {'rows': ['....#....', '....#....', '.........', '....#....', '....#....']},"
        "'boxes': [{'min': [4, 2], 'max': [5, 3, 2], 'layer': 'bars', 'walkable': false}],"
        "'navmeshes': [{'name': 'man'}, {'name': 'rat', 'layer': 'stone'},"
        "{'name': 'ogre', 'layer': 'stone', 'radius': 0.6}]}"));
    for (uint32_t i = 0; i < 3; i++)
        assert_int_equal(level_connects(test->level, i, point_at(2, 2, 0), point_at(7, 2, 0)),
                         i == 1);
    assert_int_equal(level_find_navmesh(test->level, names_add_text(&test->home.names, "ogre")), 2);
    assert_int_equal(level_find_navmesh(test->level, names_add_text(&test->home.names, "x")),
                     NO_INDEX);
    test_level_destroy(test);
}

static void defaults_are_in_metres(void **state) {
    (void)state;
    test_level *test =
        test_level_create_in(json_of("{'grid': {'rows': ['.#.', '...']}}"), 100 * RATIO_ONE);
    path route = {0};
    assert_true(level_path(test->level, 0, point_at(50, 50, 0), point_at(250, 50, 0), &route));
    assert_int_equal(route.count, 4);
    assert_true(point_equal(route.items[1], point_at(80, 120, 0)));
    assert_int_equal(level_crouch_height(test->level), 60 * LENGTH_SCALE);
    array_free(route);
    test_level_destroy(test);
}

/* A slanting strip of tiles over many sectors. The rows meet at T-junctions, the corners are
 * rounded, and every other tile is wound the other way. */
static void posted_polygons_join_wherever_they_touch(void **state) {
    (void)state;
    json_t *polygons = json_array();
    for (int i = 0; i < 40; i++) {
        json_t *corners = json_array();
        for (int j = 0; j < 4; j++) {
            double x = -70 + 3.7 * i + (j == 1 || j == 2) * 7.4, y = (i % 2 + (j >= 2)) * 5.0;
            json_array_insert_new(corners, i % 4 < 2 ? 0 : (size_t)j,
                                  json_pack("[fff]", x * cos(0.7) - y * sin(0.7),
                                            x * sin(0.7) + y * cos(0.7), x / 10));
        }
        json_array_append_new(polygons, corners);
    }
    test_level *test = test_level_create(json_pack("{so}", "polygons", polygons));
    point from = point_at(-68 * cos(0.7) - sin(0.7), -68 * sin(0.7) + cos(0.7), -6.8);
    point to = point_at(75 * cos(0.7) - 9 * sin(0.7), 75 * sin(0.7) + 9 * cos(0.7), 7.5);
    path route = {0};
    assert_true(level_path(test->level, 0, from, to, &route));
    assert_true(path_length(&route) < point_distance(from, to) * 1.001);
    array_free(route);
    test_level_destroy(test);
}

/* Recast's sample meshes, which aren't part of the project. */
static test_level *shared_mesh(const char *file) {
    char path[4096];
    const char *top = getenv("srcdir");
    snprintf(path, sizeof path, "%s/../shared/data/recast-meshes/%s", top ? top : ".", file);
    FILE *in = fopen(path, "rb");
    if (!in) {
        skip();
        abort();
    }
    buffer text = {0};
    array_reserve(text, 1 << 20);
    text.count = (uint32_t)fread(text.items, 1, text.capacity, in);
    fclose(in);
    json_t *mesh;
    ASSERT_FINE(obj_read(&text, (obj_options){false, 1, LENGTH_MAX}, &mesh, &(extent){0}, &cause));
    array_free(text);
    return test_level_create(json_pack("{so}", "mesh", mesh));
}

static void cross(test_level *test, point from, point to) {
    path route = {0};
    assert_true(level_path(test->level, 0, from, to, &route));
    for (uint32_t i = 0; i < route.count; i++) {
        route.items[i].z += METRE;
        assert_true(!i || level_sees(test->level, route.items[i - 1], route.items[i]));
    }
    array_free(route);
}

static void the_shared_meshes_can_be_crossed(void **state) {
    (void)state;
    test_level *test = shared_mesh("dungeon.obj");
    cross(test, point_at(40, 0, 10), point_at(19, 55, 10));
    cross(test, point_at(40, 0, 10), point_at(-15, 2, 2));
    cross(test, point_at(40, 0, 10), point_at(26, 80, 16));
    test_level_destroy(test);
    test = shared_mesh("nav_test.obj");
    cross(test, point_at(-26, 18, -2), point_at(24, -22, -2));
    cross(test, point_at(28.5, 13, -0.5), point_at(51.6, 24, -1.6));
    cross(test, point_at(55, -16.8, -1), point_at(41, -1.3, 1.6));
    test_level_destroy(test);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rebakes_add_up_to_a_whole_bake),
        cmocka_unit_test(boxes_are_solid_and_their_tops_exact),
        cmocka_unit_test(a_closed_shell_has_no_floor_inside),
        cmocka_unit_test(a_path_climbs_a_ramp_to_the_floor_above),
        cmocka_unit_test(doors_and_stairs_work_at_any_angle),
        cmocka_unit_test(each_navmesh_has_its_own_agent_and_layer),
        cmocka_unit_test(defaults_are_in_metres),
        cmocka_unit_test(posted_polygons_join_wherever_they_touch),
        cmocka_unit_test(the_shared_meshes_can_be_crossed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
