/* The allocators against the rules' own words, done the slow way, on random instances. */
#include "base/random.h"
#include "engine/assign/allocator.h"
#include "support.h"

enum {
    UNITS_MAX = 6,
    BUCKETS = 5,
    PAIRS_MAX = UNITS_MAX * 6
};

typedef struct {
    uint32_t units, pairs;
    unit_row rows[UNITS_MAX];
    uint32_t unit_of[PAIRS_MAX], bucket[PAIRS_MAX], pick[UNITS_MAX];
    int32_t score[PAIRS_MAX], room[BUCKETS], load[BUCKETS];
} instance;

static instance random_instance(uint64_t *random) {
    instance made = {.units = (uint32_t)random_between(random, 1, UNITS_MAX),
                     .room = {ROOM_UNLIMITED}};
    int64_t reach = random_between(random, 0, 1) ? 3 : SCORE_MAX; /* many ties, or none */
    for (int i = 1; i < BUCKETS; i++) {
        made.room[i] =
            random_between(random, 0, 5) ? (int32_t)random_between(random, 0, 3) : ROOM_UNLIMITED;
        made.load[i] = (int32_t)random_between(random, 0, 2);
    }
    for (uint32_t unit = 0; unit < made.units; unit++) {
        made.rows[unit] =
            (unit_row){.first = made.pairs, .count = (uint32_t)random_between(random, 0, 6)};
        made.pick[unit] = NO_INDEX;
        for (uint32_t i = 0; i < made.rows[unit].count; i++, made.pairs++) {
            int64_t kind = random_between(random, 0, 19);
            made.unit_of[made.pairs] = unit;
            made.bucket[made.pairs] = kind < 4    ? NO_INDEX
                                      : kind == 4 ? 0
                                                  : 1 + (uint32_t)kind % (BUCKETS - 1);
            made.score[made.pairs] = (int32_t)random_between(random, -reach, reach);
        }
    }
    return made;
}

static instance allocate(instance given, const allocator_kind *kind) {
    arena scratch = {0};
    kind->allocate(&(allocation){.scratch = &scratch,
                                 .units = given.units,
                                 .buckets = BUCKETS,
                                 .rows = given.rows,
                                 .bucket = given.bucket,
                                 .score = given.score,
                                 .room = given.room,
                                 .load = given.load,
                                 .pick = given.pick});
    arena_free(&scratch);
    return given;
}

/* Takes the best candidate that can be taken, again and again. */
static void take_by_score(instance *at, int32_t round) {
    for (;;) {
        uint32_t best = NO_INDEX;
        for (uint32_t pair = 0; pair < at->pairs; pair++) {
            uint32_t bucket = at->bucket[pair];
            if (bucket != NO_INDEX && at->pick[at->unit_of[pair]] == NO_INDEX &&
                at->room[bucket] > 0 && at->load[bucket] < round &&
                (best == NO_INDEX || at->score[pair] > at->score[best]))
                best = pair;
        }
        if (best == NO_INDEX)
            return;
        at->pick[at->unit_of[best]] = best;
        at->room[at->bucket[best]]--;
        at->load[at->bucket[best]] += at->bucket[best] != 0;
    }
}

static void greedy_and_spread_follow_the_rule(void **state) {
    (void)state;
    uint64_t random = 1;
    int differing = 0;
    for (int round = 0; round < 5000; round++) {
        instance given = random_instance(&random), greedy = given, spread = given;
        take_by_score(&greedy, INT32_MAX);
        for (int32_t k = 1; k < UNITS_MAX + 4; k++)
            take_by_score(&spread, k);
        assert_memory_equal(allocate(given, &greedy_allocator).pick, greedy.pick,
                            sizeof greedy.pick);
        assert_memory_equal(allocate(given, &spread_allocator).pick, spread.pick,
                            sizeof spread.pick);
        differing += memcmp(greedy.pick, spread.pick, sizeof greedy.pick) != 0;
    }
    assert_true(differing > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(greedy_and_spread_follow_the_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
