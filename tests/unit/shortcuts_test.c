/* Each quick way of the engine's gives what the plain way does. */
#include "base/random.h"
#include "engine/assign/allocator.h"
#include "engine/assign/workspace.h"
#include "engine/tick/world.h"
#include "random_world.h"

static void assert_same_pairs(const pair_table *a, const pair_table *b) {
    assert_int_equal(a->count, b->count);
    for (uint32_t pair = 0; pair < a->count; pair++) {
        assert_true(text_equal(a->rulings.items[a->ruling[pair]].reason,
                               b->rulings.items[b->ruling[pair]].reason));
        for (uint32_t term = 0; term < a->pair_terms.count; term++)
            assert_int_equal(a->pair_terms.items[term][pair], b->pair_terms.items[term][pair]);
    }
}

/* The hash covers verdicts and scores, but not reasons or terms. */
static void long_runs_are_judged_as_single_pairs_are(void **state) {
    (void)state;
    buffer snapshot = {0};
    for (uint64_t seed = 301; seed <= 360; seed++) {
        game game = game_start(seed);
        world *plain;
        snapshot.count = 0;
        world_snapshot(game.world, &snapshot);
        ASSERT_FINE(world_restore(buffer_bytes(&game.encoded), RULES_VERSION,
                                  buffer_bytes(&snapshot), NULL, &plain, &cause));
        plain->workspace->pair_by_pair = true;
        for (int tick = 0; tick < 150; tick++) {
            json_decref(game_step(&game));
            const tick_facts *facts = play_input(plain, &game.input);
            assert_int_equal(facts->hash, game.world->hash);
            for (uint32_t i = 0; i < facts->evaluations.count; i++)
                for (uint32_t batch = 0; batch < facts->evaluations.items[i].batches.count; batch++)
                    assert_same_pairs(
                        &facts->evaluations.items[i].batches.items[batch].pairs,
                        &game.world->facts.evaluations.items[i].batches.items[batch].pairs);
        }
        world_destroy(plain);
        game_end(&game);
    }
    array_free(snapshot);
}

/* Every unit wants much the same targets, which is what makes greedy give up its heap. */
static allocation crowded(arena *memory, uint64_t *random, uint32_t units, uint32_t buckets,
                          int64_t noise) {
    unit_row *rows = TAKE(memory, unit_row, units);
    uint32_t *bucket = TAKE(memory, uint32_t, (size_t)units * buckets);
    int32_t *score = TAKE(memory, int32_t, (size_t)units * buckets),
            *room = TAKE(memory, int32_t, buckets + 1);
    for (uint32_t i = 1; i <= buckets; i++)
        room[i] = (int32_t)random_between(random, 0, 2);
    for (uint32_t pair = 0; pair < units * buckets; pair++) {
        rows[pair / buckets] = (unit_row){.first = pair / buckets * buckets, .count = buckets};
        bucket[pair] = random_between(random, 0, 9) ? pair % buckets + 1 : NO_INDEX;
        score[pair] =
            (int32_t)(pair % buckets * 37 % 101 * 50 + random_between(random, -noise, noise));
    }
    return (allocation){memory,
                        units,
                        buckets + 1,
                        rows,
                        bucket,
                        score,
                        .room = room,
                        .load = TAKE(memory, int32_t, buckets + 1),
                        .pick =
                            memset(TAKE(memory, uint32_t, units), 0xff, units * sizeof(uint32_t))};
}

static allocation copy_of(allocation job) {
    job.room = arena_copy(job.scratch, job.room, job.buckets, sizeof *job.room);
    job.pick = arena_copy(job.scratch, job.pick, job.units, sizeof *job.pick);
    return job;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void greedy_on_a_crowd_equals_a_full_sort(void **state) {
    (void)state;
    enum {
        UNITS = 150,
        TARGETS = 130,
        PAIRS = UNITS * TARGETS
    };
    arena memory = {0};
    uint64_t random = 1;
    for (int64_t noise = 0; noise < SCORE_MAX / 2; noise = noise * 6 + 1) {
        allocation quick = crowded(&memory, &random, UNITS, TARGETS, noise);
        /* Rows with several commands don't have the same bucket at the same place. */
        uint32_t *bucket = arena_copy(&memory, quick.bucket, PAIRS, sizeof *bucket);
        for (uint32_t pair = 0; pair < PAIRS; pair += 14)
            if (pair / TARGETS % 3 == 0 && bucket[pair] != NO_INDEX)
                bucket[pair] = TARGETS + 1 - bucket[pair];
        quick.bucket = bucket;
        allocation plain = copy_of(quick);
        uint64_t *keys = TAKE(&memory, uint64_t, PAIRS);
        for (uint32_t pair = 0; pair < PAIRS; pair++)
            keys[pair] = (uint64_t)(SCORE_MAX - plain.score[pair]) << 32 | pair;
        qsort(keys, PAIRS, sizeof *keys, compare_keys);
        for (uint32_t i = 0; i < PAIRS; i++)
            if (!allocation_fault(&plain, (uint32_t)keys[i] / TARGETS, (uint32_t)keys[i]))
                allocation_pick(&plain, (uint32_t)keys[i] / TARGETS, (uint32_t)keys[i]);
        greedy_take(&quick, NULL);
        assert_memory_equal(quick.pick, plain.pick, UNITS * sizeof *quick.pick);
    }
    arena_free(&memory);
}

static int64_t optimal_total(allocation job) {
    ((const muster_allocator *)choice_table(&(choice){&optimal_allocator}))->allocate(NULL, &job);
    assert_int_equal(job.refused.count, 0);
    int64_t total = 0;
    for (uint32_t unit = 0; unit < job.units; unit++)
        total += job.score[job.pick[unit]];
    return total;
}

/* Buckets are searched 1,024 at a time. Turning their numbers round moves each to another lot. */
static void optimal_is_the_same_whichever_lot_a_bucket_is_in(void **state) {
    (void)state;
    enum {
        UNITS = 120,
        TARGETS = 2500
    };
    arena memory = {0};
    uint64_t random = 2;
    allocation job = crowded(&memory, &random, UNITS, TARGETS, 30), turned = copy_of(job);
    uint32_t *buckets = TAKE(&memory, uint32_t, (size_t)UNITS * TARGETS);
    for (uint32_t pair = 0; pair < UNITS * TARGETS; pair++)
        buckets[pair] = job.bucket[pair] == NO_INDEX ? NO_INDEX : TARGETS + 1 - job.bucket[pair];
    for (uint32_t i = 1; i <= TARGETS; i++)
        turned.room[i] = job.room[TARGETS + 1 - i];
    turned.bucket = buckets;
    assert_int_equal(optimal_total(job), optimal_total(turned));
    arena_free(&memory);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_runs_are_judged_as_single_pairs_are),
        cmocka_unit_test(greedy_on_a_crowd_equals_a_full_sort),
        cmocka_unit_test(optimal_is_the_same_whichever_lot_a_bucket_is_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
