#include "store/codecs/run_detail.h"

#include "store/codecs/blob.h"
#include "store/codecs/point_steps.h"

enum {
    HAS_ACTOR = 1,
    HAS_COVER = 2,
    HAS_SLOT = 4,
    HAS_HOLDER = 8,
    HAS_FACING = 16,
    HAS_QUALITY = 32,
    PARTS = 64,
    TESTS_MAX = 64, /* one bit each. A run has a preset's, a defined query's and its own */
};
_Static_assert(3 * QUERY_TESTS_MAX <= TESTS_MAX, "a run's tests must fit");

/* The two extremes, which stand for "none", take one byte. */
static void put_value(buffer *out, int64_t value) {
    put_signed(out, value == INT64_MAX   ? 1
                    : value == INT64_MIN ? -1
                                         : value + (value > 0) - (value < 0));
}

static int64_t get_value(decoder *in) {
    int64_t stored = get_signed(in);
    return stored == 1    ? INT64_MAX
           : stored == -1 ? INT64_MIN
                          : stored - (stored > 0) + (stored < 0);
}

static void put_test(buffer *out, const test_fact *test) {
    put_text(out, test->type);
    put_unsigned(out, test->use);
    put_unsigned(out, test->has_context ? test->context + 1 : 0);
    put_signed(out, test->weight);
    put_value(out, test->low);
    put_value(out, test->high);
}

static void get_test(decoder *in, test_fact *test) {
    if (!(test->type = name_text(get_name(in))))
        decoder_fail(in);
    test->use = get_below(in, TEST_SCORE + 1);
    uint32_t context = get_below(in, CONTEXT_POINT + 2);
    test->has_context = context;
    test->context = context ? context - 1 : CONTEXT_SELF;
    test->weight = get_signed(in);
    test->low = get_value(in);
    test->high = get_value(in);
}

static unsigned parts_of(const query_point *it) {
    return (it->actor ? HAS_ACTOR : 0) | (it->spot.has_cover ? HAS_COVER : 0) |
           (it->spot.object ? HAS_SLOT : 0) | (it->holder ? HAS_HOLDER : 0) |
           (it->facing.x || it->facing.y ? HAS_FACING : 0) | (it->quality ? HAS_QUALITY : 0);
}

static void put_parts(buffer *out, unsigned parts, const query_point *it) {
    if (parts & HAS_ACTOR)
        put_name(out, it->actor);
    if (parts & HAS_COVER) {
        put_signed(out, it->spot.cover);
        put_signed(out, it->spot.generation);
    }
    if (parts & HAS_SLOT) {
        put_name(out, it->spot.object);
        put_signed(out, it->spot.slot);
    }
    if (parts & HAS_HOLDER)
        put_name(out, it->holder);
    if (parts & HAS_FACING)
        put_heading(out, it->facing);
    if (parts & HAS_QUALITY)
        put_unsigned(out, it->quality);
}

static void get_parts(decoder *in, unsigned parts, query_point *it) {
    if (parts & HAS_ACTOR)
        it->actor = get_name(in);
    if (parts & HAS_COVER) {
        it->spot.has_cover = GIVEN;
        it->spot.cover = get_signed(in);
        it->spot.generation = get_signed(in);
    }
    if (parts & HAS_SLOT) {
        it->spot.has_slot = GIVEN;
        it->spot.object = get_name(in);
        it->spot.slot = get_signed(in);
    }
    if (parts & HAS_HOLDER)
        it->holder = get_name(in);
    if (parts & HAS_FACING)
        it->facing = get_heading(in);
    if (parts & HAS_QUALITY)
        it->quality = get_below(in, COVER_HIGH + 1);
}

static void put_measures(buffer *out, const query_run *run, const query_point *it) {
    uint64_t measured = 0;
    for (uint32_t i = 0; i < run->tests.count; i++)
        measured |= (uint64_t)(it->raw[i] != NOT_MEASURED) << i;
    put_unsigned(out, measured);
    for (uint32_t i = 0; i < run->tests.count; i++) {
        if (it->raw[i] == NOT_MEASURED)
            continue;
        put_value(out, it->raw[i]);
        if (run->tests.items[i].use != TEST_FILTER)
            put_signed(out, it->scores[i]);
    }
}

static void get_measures(decoder *in, arena *arena, const query_run *run, query_point *it) {
    uint64_t measured = get_unsigned(in);
    it->raw = TAKE(arena, int64_t, run->tests.count);
    it->scores = TAKE(arena, int32_t, run->tests.count);
    for (uint32_t i = 0; i < run->tests.count; i++) {
        it->raw[i] = measured >> i & 1 ? get_value(in) : NOT_MEASURED;
        if (it->raw[i] != NOT_MEASURED && run->tests.items[i].use != TEST_FILTER)
            it->scores[i] = (int32_t)get_signed(in);
    }
}

void run_detail_encode(buffer *out, const query_run *run) {
    point last = {0};
    put_unsigned(out, run->tests.count);
    EACH (test, run->tests)
        put_test(out, test);
    put_unsigned(out, run->points.count);
    EACH (it, run->points) {
        put_unsigned(out, parts_of(it));
        put_unsigned(out, it->outcome);
        put_point_step(out, &last, it->position);
        put_parts(out, parts_of(it), it);
        if (it->outcome == POINT_REMOVED)
            put_unsigned(out, it->removed_by);
        if (run_point_passed(it)) {
            put_unsigned(out, it->rank);
            put_signed(out, it->score);
        }
        put_measures(out, run, it);
    }
    blob_seal(out);
}

status run_detail_decode(const char *codec, bytes data, shape_home home, query_run *out,
                         error *error) {
    blob_unseal(&data); /* which leaves it empty, and so refused, if unsound */
    decoder in = {data, home.names};
    point last = {0};
    out->tests.count = get_below(&in, TESTS_MAX + 1);
    out->tests.items = TAKE(home.arena, test_fact, out->tests.count);
    EACH (test, out->tests)
        get_test(&in, test);
    out->points.count = get_below(&in, QUERY_POINTS_MAX + 1);
    out->points.items = TAKE(home.arena, query_point, out->points.count);
    EACH (it, out->points) {
        unsigned parts = get_below(&in, PARTS);
        it->outcome = get_below(&in, POINT_OFF_NAVMESH + 1);
        it->position = get_point_step(&in, &last);
        get_parts(&in, parts, it);
        if (it->outcome == POINT_REMOVED)
            it->removed_by = get_below(&in, out->tests.count);
        if (run_point_passed(it)) {
            it->rank = get_below(&in, out->points.count);
            it->score = (int32_t)get_signed(&in);
        }
        get_measures(&in, home.arena, out, it);
    }
    if (!text_equal(codec, RUN_DETAIL_CODEC) || in.failed || in.rest.size)
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "a query run is damaged: its points don't decode");
    return STATUS_OK;
}
