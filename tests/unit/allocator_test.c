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
    int role[UNITS_MAX];
    int32_t score[PAIRS_MAX], room[BUCKETS], load[BUCKETS];
} instance;

static instance random_instance(uint64_t *random) {
    instance made = {.units = (uint32_t)random_between(random, 1, UNITS_MAX),
                     .room = {ROOM_UNLIMITED}};
    int64_t reach = random_between(random, 0, 1) ? 3 : SCORE_MAX; /* many ties, or none */
    for (int i = 1; i < BUCKETS; i++) {
        made.room[i] =
            random_between(random, 0, 11) ? (int32_t)random_between(random, 0, 2) : ROOM_UNLIMITED;
        made.load[i] = (int32_t)random_between(random, 0, 2);
    }
    for (uint32_t unit = 0; unit < made.units; unit++) {
        made.rows[unit] =
            (unit_row){.first = made.pairs, .count = (uint32_t)random_between(random, 0, 6)};
        made.pick[unit] = NO_INDEX;
        made.rows[unit].position = unit;
        made.role[unit] = (int)random_between(random, 0, 2);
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

/* Runs an allocator, given as in a scenario. A unit's role is "R0.x", "R1.x" or "R2.x". */
static instance allocate(instance given, const char *settings) {
    document read = {0};
    choice allocator;
    json_t *json = json_of("%s", settings);
    ASSERT_FINE(shape_read(json, document_home(&read), &allocator_shape, &allocator, &cause));
    actor units[UNITS_MAX];
    pool_member members[UNITS_MAX];
    for (uint32_t unit = 0; unit < given.units; unit++) {
        const char role[] = {'R', (char)('0' + given.role[unit]), '.', 'x'};
        units[unit].role = names_add_tag(&read.names, role, sizeof role);
        members[unit].actor = &units[unit];
    }
    allocation job = {.scratch = &read.arena,
                      .units = given.units,
                      .buckets = BUCKETS,
                      .rows = given.rows,
                      .bucket = given.bucket,
                      .score = given.score,
                      .pools = &(pool){.members = {members, given.units}},
                      .room = given.room,
                      .load = given.load,
                      .pick = given.pick};
    ((const muster_allocator *)choice_table(&allocator))
        ->allocate(&(muster_call){.settings = allocator.settings}, &job);
    assert_int_equal(job.refused.count, 0);
    json_decref(json);
    document_free(&read);
    return given;
}

/* Takes the best candidate that can be taken, again and again. */
static void take_by_score(instance *at, int32_t round, int left[3]) {
    for (;;) {
        uint32_t best = NO_INDEX;
        for (uint32_t pair = 0; pair < at->pairs; pair++) {
            uint32_t bucket = at->bucket[pair];
            if (bucket != NO_INDEX && at->pick[at->unit_of[pair]] == NO_INDEX &&
                at->room[bucket] > 0 && at->load[bucket] < round &&
                left[at->role[at->unit_of[pair]]] &&
                (best == NO_INDEX || at->score[pair] > at->score[best]))
                best = pair;
        }
        if (best == NO_INDEX)
            return;
        at->pick[at->unit_of[best]] = best;
        left[at->role[at->unit_of[best]]]--;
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
        take_by_score(&greedy, INT32_MAX, (int[]){9, 9, 9});
        for (int32_t k = 1; k < UNITS_MAX + 4; k++)
            take_by_score(&spread, k, (int[]){9, 9, 9});
        assert_memory_equal(allocate(given, "{'type': 'greedy'}").pick, greedy.pick,
                            sizeof greedy.pick);
        assert_memory_equal(allocate(given, "{'type': 'spread'}").pick, spread.pick,
                            sizeof spread.pick);
        differing += memcmp(greedy.pick, spread.pick, sizeof greedy.pick) != 0;
    }
    assert_true(differing > 1000);
}

typedef struct {
    int count;
    int64_t total;
} worth;

static worth worth_of(const instance *at) {
    worth sum = {0};
    for (uint32_t unit = 0; unit < at->units; unit++)
        if (at->pick[unit] != NO_INDEX)
            sum = (worth){sum.count + 1, sum.total + at->score[at->pick[unit]]};
    return sum;
}

/* Tries everything that the units from `unit` on can do. */
static worth best_possible(instance *at, uint32_t unit) {
    if (unit == at->units)
        return (worth){0};
    worth best = best_possible(at, unit + 1);
    for (uint32_t pair = at->rows[unit].first; pair < at->rows[unit].first + at->rows[unit].count;
         pair++) {
        if (at->bucket[pair] == NO_INDEX || at->room[at->bucket[pair]] <= 0)
            continue;
        at->room[at->bucket[pair]]--;
        worth rest = best_possible(at, unit + 1),
              with = {rest.count + 1, rest.total + at->score[pair]};
        at->room[at->bucket[pair]]++;
        if (with.count > best.count || (with.count == best.count && with.total > best.total))
            best = with;
    }
    return best;
}

static void optimal_equals_brute_force(void **state) {
    (void)state;
    uint64_t random = 2;
    int more_than_greedy = 0, higher_than_greedy = 0, some_left_out = 0;
    for (int round = 0; round < 20000; round++) {
        instance given = random_instance(&random);
        instance solved = allocate(given, "{'type': 'optimal'}"),
                 greedy = allocate(given, "{'type': 'greedy'}");
        worth best = best_possible(&given, 0), reached = worth_of(&solved);
        assert_int_equal(reached.count, best.count);
        assert_int_equal(reached.total, best.total);
        more_than_greedy += best.count > worth_of(&greedy).count;
        higher_than_greedy +=
            best.count == worth_of(&greedy).count && best.total > worth_of(&greedy).total;
        some_left_out += best.count < (int)given.units;
    }
    assert_true(more_than_greedy > 500 && higher_than_greedy > 400 && some_left_out > 500);
}

static void a_cap_makes_greedy_pass_over_a_full_role(void **state) {
    (void)state;
    uint64_t random = 3;
    for (int round = 0; round < 3000; round++) {
        instance given = random_instance(&random), expected = given;
        take_by_score(&expected, INT32_MAX, (int[]){1, 0, 9});
        instance picked = allocate(
            given, "{'type': 'quota', 'roles': [{'role': 'r0', 'max': 1}, {'role': 'R1', 'max': 0},"
                   " {'role': 'R0.x', 'max': 5}]}");
        assert_memory_equal(picked.pick, expected.pick, sizeof expected.pick);
    }
}

static void a_ratio_holds_of_what_was_really_selected(void **state) {
    (void)state;
    uint64_t random = 4;
    int bound = 0;
    for (int round = 0; round < 3000; round++) {
        instance given = random_instance(&random), greedy = allocate(given, "{'type': 'greedy'}");
        instance picked = allocate(given, "{'type': 'quota', 'roles': [{'role': 'R0', 'ratio': "
                                          "0.25}, {'role': 'R1', 'ratio': 0.5}]}");
        int counts[3] = {0}, total = worth_of(&picked).count;
        for (uint32_t unit = 0; unit < given.units; unit++)
            counts[given.role[unit]] += picked.pick[unit] != NO_INDEX;
        assert_true(counts[0] <= (total + 3) / 4 && counts[1] <= (total + 1) / 2);
        assert_int_equal(total > 0, worth_of(&greedy).count > 0);
        bound += total < worth_of(&greedy).count;
    }
    assert_true(bound > 100);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(greedy_and_spread_follow_the_rule),
        cmocka_unit_test(optimal_equals_brute_force),
        cmocka_unit_test(a_cap_makes_greedy_pass_over_a_full_role),
        cmocka_unit_test(a_ratio_holds_of_what_was_really_selected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
