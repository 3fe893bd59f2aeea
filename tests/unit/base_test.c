#include "base/nearest.h"
#include "base/random.h"
#include "store/codecs/series.h"
#include "support.h"

static void halves_round_away_from_zero(void **state) {
    (void)state;
    assert_int_equal(round_whole(0.5), 1);
    assert_int_equal(round_whole(-0.5), -1);
    assert_int_equal(round_whole(2.5), 3);
    assert_int_equal(round_whole(0.49999999999999994), 0); /* adding 0.5 would round this up */
    assert_int_equal(round_whole(4503599627370497.0), 4503599627370497);
}

static void tags_satisfy_their_parents_in_any_case(void **state) {
    (void)state;
    names table = {0};
    const name *child = names_add_tag(&table, "State.Dead.Burnt", 16),
               *parent = names_add_tag(&table, "STATE", 5);
    assert_true(tag_satisfies(child, parent));
    assert_false(tag_satisfies(parent, child));
    assert_false(tag_satisfies(names_add_tag(&table, "Stately", 7), parent));
    assert_false(tag_satisfies(NULL, parent));
    assert_true(tag_equal(parent, names_add_tag(&table, "state", 5)));
    assert_false(tag_equal(names_add_tag(&table, "É", 2), names_add_tag(&table, "é", 2)));
    assert_string_equal(parent->text, "STATE");
    assert_ptr_equal(names_add_text(&table, "STATE"), parent);
    names_free(&table);
}

static void an_index_agrees_with_a_plain_array(void **state) {
    (void)state;
    enum {
        KEYS = 200
    };
    hash_index index = {0};
    bool filed[KEYS] = {0};
    uint64_t random = 1;
    for (int step = 0; step < 20000; step++) {
        uint32_t key = (uint32_t)random_between(&random, 0, KEYS - 1);
        uint64_t hash = key % 7 * 37 + 500; /* long runs, which wrap round the table's end */
        index_probe probe = index_find(&index, hash);
        uint32_t found;
        while ((found = index_next(&probe)) != key && found != NO_INDEX)
            continue;
        assert_int_equal(found == key, filed[key]);
        if ((filed[key] = !filed[key]))
            index_add(&index, hash, key);
        else
            index_remove(&index, hash, key);
    }
    index_free(&index);
}

static void an_arena_stops_growing_under_steady_use(void **state) {
    (void)state;
    arena memory = {0};
    const void *settled = NULL;
    for (int round = 0; round < 5; round++) {
        arena_reset(&memory);
        char *kept = TAKE(&memory, char, 1000);
        assert_int_equal(kept[999], 0);
        kept[999] = 1;
        arena_mark mark = arena_here(&memory);
        TAKE(&memory, char, 100000);
        if (round > 1)
            assert_ptr_equal(memory.block, settled);
        settled = memory.block;
        arena_rewind(&memory, mark);
    }
    arena_free(&memory);
}

static void integers_survive_the_codec(void **state) {
    (void)state;
    const int64_t values[] = {0, 1, -1, 63, 64, -65, INT32_MAX, INT64_MAX, INT64_MIN};
    buffer out = {0};
    put_unsigned(&out, 300);
    assert_memory_equal(out.items, "\xac\x02", 2);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        put_signed(&out, values[i]);
    decoder in = {.rest = buffer_bytes(&out)};
    assert_int_equal(get_unsigned(&in), 300);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_int_equal(get_signed(&in), values[i]);
    assert_false(in.failed);
    assert_int_equal(get_unsigned(&in), 0);
    assert_true(in.failed);
    array_free(out);
}

static void series_are_lossless(void **state) {
    (void)state;
    uint64_t random = 2;
    for (int round = 0; round < 400; round++) {
        series_layout layout = {(uint32_t)random_between(&random, 1, 33),
                                1 + (uint32_t)round % 17 * 37, round % 2};
        size_t count = (size_t)layout.frames * layout.lanes;
        int64_t reach = (INT64_C(1) << round % 32) - 1;
        arena memory = {0};
        buffer out = {0};
        int32_t *values = TAKE(&memory, int32_t, count);
        for (size_t i = 0; i < count; i++)
            values[i] = (int32_t)random_between(&random, round % 3 ? -reach - 1 : 0, reach);
        series_put(&out, layout, arena_copy(&memory, values, count, sizeof *values));
        decoder in = {.rest = buffer_bytes(&out)}, cut = {.rest = {out.items, out.count - 1}};
        series_reader read = series_open(&in, layout, &memory);
        assert_true(!in.failed && !in.rest.size);
        for (uint32_t look = 0; look < 2 * layout.frames; look++) {
            uint32_t frame =
                look % 2 ? look / 2 : (uint32_t)random_between(&random, 0, layout.frames - 1);
            series_seek(&read, frame);
            for (size_t i = 0; i < layout.lanes; i++)
                assert_int_equal(series_at(&read, i), values[frame * (size_t)layout.lanes + i]);
        }
        series_open(&cut, layout, &memory);
        assert_true(cut.failed);
        array_free(out);
        arena_free(&memory);
    }
}

static void pointers_are_escaped_and_never_cut_through_a_character(void **state) {
    (void)state;
    error cause;
    error_within_item(&cause, error_within(&cause, REFUSE(&cause, "code", "why"), "a/b~c"), 3);
    assert_string_equal(cause.pointer, "/3/a~1b~0c");
    for (int i = 0; i < 200; i++)
        error_within(&cause, STATUS_BAD_INPUT, i % 2 ? "守衛" : "x守");
    json_t *valid = json_string(cause.pointer);
    assert_non_null(valid);
    json_decref(valid);
}

static void the_nearest_name_is_offered(void **state) {
    (void)state;
    nearest near = {.given = "Postion"};
    assert_string_equal(nearest_hint(&near), "");
    nearest_offer(&near, "possess");
    nearest_offer(&near, "position");
    nearest_offer(&near, "positions");
    assert_string_equal(near.best, "position");
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_round_away_from_zero),
        cmocka_unit_test(tags_satisfy_their_parents_in_any_case),
        cmocka_unit_test(an_index_agrees_with_a_plain_array),
        cmocka_unit_test(an_arena_stops_growing_under_steady_use),
        cmocka_unit_test(integers_survive_the_codec),
        cmocka_unit_test(series_are_lossless),
        cmocka_unit_test(pointers_are_escaped_and_never_cut_through_a_character),
        cmocka_unit_test(the_nearest_name_is_offered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
