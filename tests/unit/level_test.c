/* The level's queries against brute force, and its snapshots, on seeded random levels. */
#include "random_level.h"

#include "base/random.h"

enum {
    SEEDS = 16,
    METRE = LENGTH_SCALE
};

static test_level *level_of_seed(uint64_t *random) {
    return test_level_create(*random % 4 ? random_level(random) : random_mesh_level(random));
}

static point raised(point at, int32_t height) {
    return (point){at.x, at.y, at.z + height};
}

/* Half of them are on a lattice, so that rays graze corners and run along seams. */
static point random_point(uint64_t *random, bool lattice) {
    point at = random_floor_point(random);
    at.z = (int32_t)random_between(random, -500, 3500);
    return lattice ? (point){at.x / 1000 * 1000, at.y / 1000 * 1000, at.z / 500 * 500} : at;
}

static void rays_agree_with_brute_force(void **state) {
    (void)state;
    int seen = 0, asked = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        test_level *test = level_of_seed(&random);
        for (int i = 0; i < 1000; i++, asked++) {
            point from = random_point(&random, i % 2), to = random_point(&random, i % 2);
            to.x = i % 8 == 1 ? from.x : to.x;
            bool sees = level_sees(test->level, from, to);
            assert_int_equal(sees, brute_sees(&test->spec, (box_list){0}, from, to));
            assert_int_equal(sees, level_sees(test->level, to, from));
            seen += sees;
        }
        test_level_destroy(test);
    }
    assert_in_range(seen, asked / 20, asked - asked / 20);
}

static void no_ray_slips_between_triangles(void **state) {
    (void)state;
    test_level *test = test_level_create(json_of(
        "{'polygons': [], 'mesh': {'vertices': [[-900, -700, 3], [800, -701, 5], [801, 900, 1],"
        "[-903, 800, 2], [32, 0, 7]], 'faces': [[0, 1, 4], [1, 2, 4], [3, 2, 4], [3, 0, 4]]}}"));
    uint64_t random = 1;
    const point *vertices = test->spec.mesh->vertices.items;
    for (int i = 0; i < 4000; i++) {
        point through = point_between(vertices[4], vertices[i % 4], i % 10 / 10.0);
        point aside = raised(random_floor_point(&random), 20 * METRE);
        assert_false(level_sees(
            test->level, (point){through.x + aside.x, through.y + aside.y, through.z + aside.z},
            (point){through.x - aside.x, through.y - aside.y, through.z - aside.z}));
    }
    test_level_destroy(test);
}

/* How far the nearest polygon is, or infinity. */
static double brute_nearest(const level *level, point near, double reach) {
    double least = INFINITY;
    for (uint32_t i = 0; i < level_sector_count(level); i++) {
        EACH (given, level_sector(level, i)->polygons) {
            point corners[PIECE_CORNERS_MAX];
            bool forward = polygon_area(*given) > 0;
            for (uint32_t j = 0; j < given->count; j++)
                corners[j] = given->items[forward ? j : (given->count - j) % given->count];
            point at = polygon_nearest((polygon){corners, given->count}, near);
            if (plan_distance(at, near) <= reach && abs(at.z - near.z) <= 2 * reach)
                least = MIN(least, point_distance(at, near));
        }
    }
    return least;
}

static void nearest_agrees_with_brute_force(void **state) {
    (void)state;
    int found = 0, asked = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        test_level *test = level_of_seed(&random);
        for (int i = 0; i < 150; i++, asked++) {
            point near = random_point(&random, i % 2), at;
            int64_t reach = i % 50 ? random_between(&random, 0, 3000) : LENGTH_MAX;
            bool any = level_nearest(test->level, 0, near, reach, &at);
            assert_true((any ? point_distance(at, near) : INFINITY) ==
                        brute_nearest(test->level, near, (double)reach));
            found += any;
        }
        test_level_destroy(test);
    }
    assert_in_range(found, asked / 4, asked - asked / 20);
}

/* A leg must be clear just above a step's height, and within 0.2 of the navmesh all the way. */
static void check_leg(test_level *test, point from, point to) {
    assert_true(brute_sees(&test->spec, (box_list){0}, raised(from, 690), raised(to, 690)));
    int steps = (int)(plan_distance(from, to) / 150) + 1;
    for (int i = 0; i <= steps; i++) {
        point on = point_between(from, to, (double)i / steps), ground = {0};
        bool over = false;
        for (int rise = 0; rise <= 200 && !over; rise += 8)
            over = level_nearest(test->level, 0, raised(on, rise), 4, &ground) ||
                   level_nearest(test->level, 0, raised(on, -rise), 4, &ground);
        assert_true(over);
    }
}

/* An end moves to its nearest point, unless something is in the way at waist height. */
static void check_end(test_level *test, point asked, point end) {
    point nearest;
    assert_true(level_nearest(test->level, 0, asked, 2 * METRE, &nearest));
    assert_true(plan_distance(asked, end) <= 2 * METRE);
    if (brute_sees(&test->spec, (box_list){0}, raised(asked, 750), raised(nearest, 750)))
        assert_true(point_equal(nearest, end));
}

static void paths_stay_on_the_navmesh_and_clear_of_solids(void **state) {
    (void)state;
    int found = 0, asked = 0;
    path route = {0};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        test_level *test = level_of_seed(&random);
        for (int i = 0; i < 60; i++, asked++) {
            point from = random_point(&random, i % 2), to = random_point(&random, i % 2);
            bool any = level_path(test->level, 0, from, to, &route);
            assert_int_equal(any, level_connects(test->level, 0, from, to));
            if (!any)
                continue;
            found++;
            assert_true(level_connects(test->level, 0, *array_last(route), route.items[0]));
            check_end(test, from, route.items[0]);
            check_end(test, to, *array_last(route));
            for (uint32_t j = 1; j < route.count; j++)
                check_leg(test, route.items[j - 1], route.items[j]);
        }
        test_level_destroy(test);
    }
    assert_in_range(found, asked / 2, asked - 1);
    array_free(route);
}

static void assert_same_answers(level *a, level *b, uint64_t *random) {
    path routes[2] = {0};
    cover_finds finds[2] = {0};
    for (int i = 0; i < 40; i++) {
        point from = random_point(random, i % 2), to = random_point(random, i % 2);
        assert_int_equal(level_sees(a, from, to), level_sees(b, from, to));
        for (int j = 0; j < 2; j++) {
            level_path(j ? b : a, 0, from, to, &routes[j]);
            level_cover_near(j ? b : a, from, i * METRE, &finds[j]);
        }
        assert_int_equal(routes[0].count, routes[1].count);
        for (uint32_t j = 0; j < routes[0].count; j++)
            assert_true(point_equal(routes[0].items[j], routes[1].items[j]));
        assert_int_equal(finds[0].count, finds[1].count);
        for (uint32_t j = 0; j < finds[0].count; j++) {
            assert_memory_equal(&finds[0].items[j].handle, &finds[1].items[j].handle,
                                sizeof(cover_handle));
            assert_memory_equal(finds[0].items[j].cover, finds[1].items[j].cover,
                                sizeof(cover_point));
        }
    }
    for (int j = 0; j < 2; j++) {
        array_free(routes[j]);
        array_free(finds[j]);
    }
}

static void change_at_random(test_level *test, uint64_t *random) {
    level_box obstacles[4];
    for (uint32_t i = 0; i < COUNT_OF(obstacles); i++) {
        obstacles[i] = random_obstacle(random);
        test_level_bake(test, (box_list){obstacles, i + 1}, &(box_list){&obstacles[i], 1});
        const cover_spec *strip = test_level_read(
            test, &cover_shape,
            json_of("{'id': %u, 'position': [%u, 16], 'facing': [1, 2], 'width': 9}", i, 9 * i));
        assert_null(level_add_cover(test->level, strip));
        if (i % 2)
            assert_null(level_remove_cover(test->level, strip->id, &(cover_handle){0}));
    }
}

static void a_restored_level_answers_alike(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
        uint64_t random = seed;
        test_level *test = level_of_seed(&random);
        change_at_random(test, &random);
        buffer first = {0}, second = {0};
        level_snapshot(test->level, &first);
        level *restored = level_create(&test->spec, RATIO_ONE);
        decoder in = {buffer_bytes(&first), &test->home.names};
        level_restore(restored, &in);
        assert_false(in.failed || in.rest.size);
        assert_int_equal(level_changed(restored)->sectors.count, 0);
        assert_int_equal(level_changed(restored)->groups.count, 0);
        level_snapshot(restored, &second);
        assert_true(bytes_equal(buffer_bytes(&first), buffer_bytes(&second)));
        assert_same_answers(test->level, restored, &random);
        level_destroy(restored);
        array_free(first);
        array_free(second);
        test_level_destroy(test);
    }
}

/* Whatever is accepted must still answer, and still take a change. */
static bool survives(test_level *test, bytes damaged, uint64_t *random) {
    level *original = test->level;
    decoder in = {damaged, &test->home.names};
    level_restore(test->level = level_create(&test->spec, RATIO_ONE), &in);
    if (!in.failed) {
        assert_same_answers(test->level, test->level, random);
        test_level_bake(test, (box_list){0}, NULL);
    }
    level_destroy(test->level);
    test->level = original;
    return !in.failed;
}

static void damaged_snapshots_are_refused_or_harmless(void **state) {
    (void)state;
    test_level *test = test_level_create(
        json_of("{'sector_size': 20, 'cover': {'max_points': 4},"
                "'polygons': [[[0, 0], [40, 0], [40, 9, 2], [0, 9]], [[3, 9], [9, 9], [5, 30]]],"
                "'boxes': [{'min': [0, -1], 'max': [40, 0.1, 4]}],"
                "'mesh': {'vertices': [[1, 1], [30, 30], [9, 9, 9]], 'faces': [[0, 1, 2]]}}"));
    uint64_t random = 7;
    assert_null(level_add_cover(
        test->level,
        test_level_read(test, &cover_shape,
                        json_of("{'id': 'a', 'position': [1, 1], 'facing': [1, 0]}"))));
    buffer whole = {0};
    level_snapshot(test->level, &whole);
    uint32_t accepted = 0;
    for (uint32_t i = 0; i < whole.count; i++) {
        assert_false(survives(test, (bytes){whole.items, i}, &random));
        uint8_t original = whole.items[i];
        for (int j = 0; j < 3; j++) {
            whole.items[i] = j ? (uint8_t)random_next(&random) : original ^ 0x80;
            accepted += survives(test, buffer_bytes(&whole), &random);
        }
        whole.items[i] = original;
    }
    assert_in_range(accepted, 1, 2 * whole.count);
    array_free(whole);
    test_level_destroy(test);
}

static const char *set_sectors(test_level *test, json_t *json) {
    return level_set_sectors(test->level, test_level_read(test, &sectors_shape, json));
}

static void sectors_that_do_not_fit_change_nothing(void **state) {
    (void)state;
    test_level *test = test_level_create(json_of("{}"));
    assert_null(set_sectors(test, json_of("[{'polygons': [[[0, 0], [32, 0], [32, 9], [0, 9]]]}]")));
    assert_false(level_connects(test->level, 0, point_at(1, 1, 0), point_at(39, 5, 0)));
    assert_null(
        set_sectors(test, json_of("[{'column': 1, 'polygons': [[[32, 2], [32, 8], [40, 5]]]}]")));
    level_forget_changes(test->level);
    json_t *heap = json_array();
    for (int i = 0; i < 400; i++)
        json_array_append_new(heap, json_of("[[0, 0], [9, 0], [0, %d]]", i % 2 ? 9 : 1));
    for (int i = 0; i < 400; i++)
        json_array_append_new(heap, json_of("[[9, 9], [9, 0], [0, 9]]"));
    json_t *refused[] = {
        json_of("[{}, {'row': 1, 'polygons': [[[0, 0], [1, 0], [0, 1]]]}]"),
        json_of("[{}, {'row': 4}, {}]"),
        json_of("[{'navmeshes': [{'name': 'tank'}]}]"),
        json_pack("[{si} {so}]", "row", 1, "polygons", heap),
    };
    const char *reasons[] = {"polygon_outside_sector", "repeated_sector", "unknown_navmesh",
                             "too_many_overlaps"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        const char *reason = set_sectors(test, refused[i]);
        assert_true(text_equal(reason, reasons[i]));
        assert_int_equal(level_sector_count(test->level), 2);
        assert_int_equal(level_changed(test->level)->groups.count, 0);
        assert_true(level_connects(test->level, 0, point_at(1, 1, 0), point_at(39, 5, 0)));
    }
    test_level_destroy(test);
}

static void the_ends_of_the_range_are_ordinary(void **state) {
    (void)state;
    test_level *test = test_level_create(json_of(
        "{'sector_size': 1e6, 'polygons': [[[-1e6, -1e6, -1e6], [1e6, -1e6], [1e6, 1e6, 1e6],"
        "[-1e6, 1e6]]], 'mesh': {'vertices': [[-1e6, -1e6, -1e6], [1e6, -1e6], [1e6, 1e6, 1e6]],"
        "'faces': [[0, 1, 2]]}}"));
    path route = {0};
    point low = point_at(-1e6, -1e6, -1e6), high = point_at(1e6, 1e6, 1e6);
    assert_true(level_path(test->level, 0, low, high, &route));
    assert_true(fabs(path_length(&route) - point_distance(low, high)) < 1);
    assert_false(level_sees(test->level, point_at(1e6, -1e6, 1e6), point_at(-1e6, 0, -1e6)));
    array_free(route);
    test_level_destroy(test);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_agree_with_brute_force),
        cmocka_unit_test(no_ray_slips_between_triangles),
        cmocka_unit_test(nearest_agrees_with_brute_force),
        cmocka_unit_test(paths_stay_on_the_navmesh_and_clear_of_solids),
        cmocka_unit_test(a_restored_level_answers_alike),
        cmocka_unit_test(damaged_snapshots_are_refused_or_harmless),
        cmocka_unit_test(sectors_that_do_not_fit_change_nothing),
        cmocka_unit_test(the_ends_of_the_range_are_ordinary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
