/* Cover: where it is generated, how it is authored, and when its handles go stale. */
#include "random_level.h"

#include "base/random.h"

enum {
    METRE = LENGTH_SCALE
};

/* A floor 10.5 by 6, with a high wall along y = 0 and a low one along y = 6. */
static test_level *yard(const char *settings) {
    return test_level_create(
        json_of("{'polygons': [[[0, 0], [10.5, 0], [10.5, 6], [0, 6]]], 'boxes': ["
                "{'min': [0, -1], 'max': [11, -0.2, 2], 'layer': 'stone'},"
                "{'min': [0, 6.2], 'max': [11, 7, 1], 'layer': 'hedge'}] %s}",
                settings));
}

static const cover_group *only_points(const test_level *test) {
    const cover_group *found = NULL;
    for (uint32_t i = 0; i < level_group_count(test->level); i++) {
        if (level_group(test->level, i)->points.count) {
            assert_null(found);
            found = level_group(test->level, i);
        }
    }
    if (!found)
        abort();
    return found;
}

static void open_edges_get_centred_samples(void **state) {
    (void)state;
    test_level *test = yard("");
    const cover_group *group = only_points(test);
    assert_int_equal(group->points.count, 20);
    for (int i = 0; i < 10; i++) {
        cover_point high = {{525 + 1050 * i, 350}, {0, -AMOUNT_SCALE}, COVER_HIGH, 1500};
        cover_point low = {{9975 - 1050 * i, 5650}, {0, AMOUNT_SCALE}, COVER_LOW, 600};
        assert_memory_equal(&group->points.items[i], &high, sizeof high);
        assert_memory_equal(&group->points.items[10 + i], &low, sizeof low);
    }
    test_level_destroy(test);
}

static void each_setting_counts(void **state) {
    (void)state;
    static const struct {
        const char *settings;
        int low, high;
    } cases[] = {
        {", 'cover': {'spacing': 2}", 5, 5},
        {", 'cover': {'spacing': 50}", 1, 1},
        {", 'cover': {'max_points': 6}", 3, 3},
        {", 'cover': {'wall_probe': 0.5}", 0, 0},
        {", 'cover': {'crouch_height': 1.1}", 0, 10},
        {", 'cover': {'stand_height': 2.1}", 20, 0},
        {", 'navmeshes': [{'name': 'a', 'layer': 'hedge'}, {'name': 'b'}]", 10, 0},
        {", 'navmeshes': [{'name': 'a'}, {'name': 'b', 'layer': 'stone'}],"
         "'cover': {'navmesh': 'b'}",
         0, 10},
    };
    cover_finds finds = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_level *test = yard(cases[i].settings);
        int counts[COVER_HIGH + 1] = {0};
        level_cover_near(test->level, (point){0}, 50 * METRE, &finds);
        EACH (found, finds)
            counts[found->cover->quality]++;
        assert_int_equal(counts[COVER_LOW], cases[i].low);
        assert_int_equal(counts[COVER_HIGH], cases[i].high);
        test_level_destroy(test);
    }
    array_free(finds);
}

/* The wall is within a probe of both, but neither the seam nor the shared edge is open. */
static void a_seam_is_not_a_wall(void **state) {
    (void)state;
    test_level *test =
        test_level_create(json_of("{'polygons': [[[20, 0], [32.1, 0], [32.1, 4], [20, 4]],"
                                  "[[32.1, 4], [32.5, 4], [32.5, 0], [32.1, 0]]],"
                                  "'boxes': [{'min': [32.7, 0], 'max': [34, 4, 2]}]}"));
    const cover_group *group = only_points(test);
    assert_int_equal(group->points.count, 4);
    EACH (cover, group->points)
        assert_int_equal(cover->position.x, 32150);
    test_level_destroy(test);
}

static const char *add(test_level *test, const char *id, const char *rest) {
    return level_add_cover(
        test->level, test_level_read(test, &cover_shape, json_of("{'id': '%s', %s}", id, rest)));
}

static const cover_group *last_group(const test_level *test) {
    return level_group(test->level, level_group_count(test->level) - 1);
}

static void authored_cover_is_laid_and_measured(void **state) {
    (void)state;
    test_level *test = yard("");
    assert_null(add(test, "strip", "'position': [5, 3], 'facing': [0, 7], 'width': 2.6"));
    assert_int_equal(last_group(test)->points.count, 4);
    cover_point first = {{6300, 3000}, {0, AMOUNT_SCALE}, COVER_LOW, 600};
    assert_memory_equal(last_group(test)->points.items, &first, sizeof first);
    assert_int_equal(array_last(last_group(test)->points)->position.x, 3700);

    assert_null(
        add(test, "long", "'position': [0, 0], 'facing': [1, 1], 'width': 900, 'height': 2"));
    assert_int_equal(last_group(test)->points.count, STRIP_POINTS_MAX);
    assert_int_equal(last_group(test)->points.items->height, 2000);

    assert_null(
        add(test, "probed", "'position': [5, 0.5, 1], 'facing': [0, -1], 'auto_probe': true"));
    cover_point probed = {{5000, 500}, {0, -AMOUNT_SCALE}, COVER_HIGH, 1500};
    assert_memory_equal(last_group(test)->points.items, &probed, sizeof probed);
    assert_null(add(test, "bare", "'position': [5, 3], 'facing': [1, 0], 'auto_probe': true"));
    assert_int_equal(last_group(test)->points.items->quality, COVER_NONE);

    assert_non_null(add(test, "far", "'position': [50, 3], 'facing': [1, 0], 'auto_probe': true"));
    assert_non_null(add(test, "strip", "'position': [1, 1], 'facing': [1, 0]"));
    test_level_destroy(test);
}

static void a_removed_strip_stays_stale_when_its_group_is_used_again(void **state) {
    (void)state;
    test_level *test = yard("");
    assert_null(add(test, "a", "'position': [5, 3], 'facing': [0, 1]"));
    const name *id = last_group(test)->id;
    cover_handle handle = {(int64_t)(level_group_count(test->level) - 1) * GROUP_POINTS_MAX, 1};
    assert_non_null(level_cover(test->level, handle));
    assert_null(level_cover(test->level, (cover_handle){handle.index + 1, 1}));
    assert_null(level_cover(test->level, (cover_handle){-1, 1}));
    assert_null(level_remove_cover(test->level, id, &(cover_handle){0}));
    assert_non_null(level_remove_cover(test->level, id, &(cover_handle){0}));
    assert_null(add(test, "a", "'position': [5, 3], 'facing': [0, 1]"));
    assert_null(level_cover(test->level, handle));
    assert_non_null(level_cover(test->level, (cover_handle){handle.index, 3}));
    test_level_destroy(test);
}

static void check_near(const level *level, point centre, int64_t radius) {
    cover_finds finds = {0};
    uint32_t expected = 0;
    level_cover_near(level, centre, radius, &finds);
    for (uint32_t i = 0; i < level_group_count(level); i++)
        EACH (cover, level_group(level, i)->points)
            expected += point_distance(cover->position, centre) <= (double)radius;
    assert_int_equal(finds.count, expected);
    EACH (found, finds)
        assert_ptr_equal(level_cover(level, found->handle), found->cover);
    array_free(finds);
}

static bool wall_at(const test_level *test, const cover_point *cover, int32_t height) {
    point from = {cover->position.x, cover->position.y, cover->position.z + height};
    point to =
        point_round(from.x + cover->facing.x * 0.12, from.y + cover->facing.y * 0.12, from.z);
    return !brute_sees(&test->spec, (box_list){0}, from, to);
}

static void random_cover_has_its_wall_and_is_found(void **state) {
    (void)state;
    cover_finds finds = {0};
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint64_t random = seed;
        test_level *test =
            test_level_create(seed % 4 ? random_level(&random) : random_mesh_level(&random));
        level_cover_near(test->level, (point){0}, LENGTH_MAX, &finds);
        assert_true(finds.count > 20);
        EACH (found, finds) {
            point ground;
            assert_true(level_nearest(test->level, 0, found->cover->position, 2, &ground));
            assert_true(wall_at(test, found->cover, 600));
            assert_int_equal(wall_at(test, found->cover, 1500),
                             found->cover->quality == COVER_HIGH);
        }
        assert_null(add(test, "across", "'position': [20, 20], 'facing': [1, 1], 'width': 60"));
        for (int i = 0; i < 60; i++)
            check_near(test->level, random_floor_point(&random), i * 300);
        test_level_destroy(test);
    }
    array_free(finds);
}

static void a_rebake_makes_just_its_sectors_handles_stale(void **state) {
    (void)state;
    cover_finds finds = {0};
    uint32_t stale = 0, live = 0;
    for (uint64_t seed = 0; seed < 8; seed++) {
        uint64_t random = seed;
        test_level *test = test_level_create(random_level(&random));
        level_forget_changes(test->level);
        level_cover_near(test->level, (point){0}, LENGTH_MAX, &finds);
        box_list added = {(level_box[]){random_obstacle(&random)}, 1};
        uint32_t baked = test_level_bake(test, added, &added);
        const level_changes *changes = level_changed(test->level);
        assert_int_equal(changes->sectors.count, baked);
        assert_int_equal(changes->groups.count, baked);
        EACH (found, finds) {
            bool changed = false;
            EACH (group, changes->groups)
                changed |= *group == found->handle.index / GROUP_POINTS_MAX;
            assert_int_equal(!level_cover(test->level, found->handle), changed);
            stale += changed;
            live += !changed;
        }
        test_level_destroy(test);
    }
    assert_true(stale && live);
    array_free(finds);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_edges_get_centred_samples),
        cmocka_unit_test(each_setting_counts),
        cmocka_unit_test(a_seam_is_not_a_wall),
        cmocka_unit_test(authored_cover_is_laid_and_measured),
        cmocka_unit_test(a_removed_strip_stays_stale_when_its_group_is_used_again),
        cmocka_unit_test(random_cover_has_its_wall_and_is_found),
        cmocka_unit_test(a_rebake_makes_just_its_sectors_handles_stale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
