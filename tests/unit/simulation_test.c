/* Seeded random worlds: the invariants hold on every tick, a snapshot carries on to the same
 * hashes, and the record replays. */
#include "base/random.h"
#include "engine/assign/evaluation.h"
#include "engine/assign/pair_table.h"
#include "engine/tick/ops.h"
#include "engine/tick/world.h"
#include "host/host.h"
#include "random_world.h"
#include "replay/replay.h"

/* What the random worlds reached, so that a generator gone tame fails the test. */
typedef struct {
    unsigned verdicts, outcomes;
    int shared_buckets, full_buckets, replacements, long_queues;
} reach;

static void note_reach(reach *reach, const world *world) {
    EACH (evaluated, world->facts.evaluations) {
        EACH (batch, evaluated->batches)
            EACH (ruling, batch->pairs.rulings)
                reach->verdicts |= 1U << ruling->verdict;
        EACH (made, evaluated->commits)
            reach->outcomes |= 1U << made->outcome;
    }
    EACH (held, world->ledger.buckets) {
        reach->shared_buckets += held->holders.count > 1;
        reach->full_buckets += (int32_t)held->holders.count == held->limit;
    }
    EACH (unit, world->actors) {
        reach->long_queues += (*unit)->queue.count > 2;
        EACH (entry, (*unit)->queue)
            reach->replacements += entry->replacement;
    }
}

/* From the events alone, as a game hears them: each execution starts once and ends once. */
static void follow_executions(const world *world, int64_t *running, int64_t *last_started) {
    EACH (told, world->facts.events) {
        const event *fact = told->settings;
        int64_t *own =
            fact->request.unit ? &running[strtol(fact->request.unit->text + 1, NULL, 10)] : NULL;
        if (own && told->shape == event_shapes[EVENT_COMMAND_STARTED]) {
            assert_int_equal(*own, 0);
            assert_int_equal(fact->execution, ++*last_started);
            *own = fact->execution;
        } else if (own && told->shape == event_shapes[EVENT_COMMAND_ENDED]) {
            assert_int_equal(*own, fact->execution);
            *own = 0;
        }
    }
    EACH (unit, world->actors)
        assert_int_equal((*unit)->current.number, running[strtol((*unit)->id->text + 1, NULL, 10)]);
}

static void invariants_hold_on_every_tick(void **state) {
    (void)state;
    reach reach = {0};
    for (uint64_t seed = 1; seed <= 60; seed++) {
        game game = game_start(seed);
        int64_t running[16] = {0}, last_started = 0;
        for (int tick = 0; tick < 250; tick++) {
            const char *fault = world_check(game.world);
            if (fault)
                fail_msg("seed %d, tick %d: %s", (int)seed, tick, fault);
            follow_executions(game.world, running, &last_started);
            note_reach(&reach, game.world);
            json_decref(game_step(&game));
        }
        game_end(&game);
    }
    assert_int_equal(reach.verdicts | 1U << VERDICT_NO_COMMAND, (1U << VERDICTS) - 1);
    assert_int_equal(reach.outcomes | 1U << OUTCOME_REJECTED, (1U << (OUTCOME_STALE + 1)) - 1);
    assert_true(reach.shared_buckets > 100 && reach.full_buckets > 100);
    assert_true(reach.replacements > 100 && reach.long_queues > 100);
}

static void the_check_sees_a_broken_ledger_and_queue(void **state) {
    (void)state;
    game game = game_start(3);
    while (!game.world->ledger.buckets.count)
        json_decref(game_step(&game));
    game.world->ledger.buckets.items[0].holders.count++;
    assert_string_equal(world_check(game.world),
                        "a bucket's load isn't the number of its assignments");
    game.world->ledger.buckets.items[0].holders.count--;
    actor *first = game.world->actors.items[0];
    first->queue.count = 0;
    array_push(first->queue, (waiting){.replacement = true});
    array_push(first->queue, (waiting){.replacement = true});
    assert_non_null(world_check(game.world));
    game_end(&game);
}

static void a_snapshot_carries_on_to_the_same_hashes(void **state) {
    (void)state;
    buffer snapshot = {0}, again = {0};
    for (uint64_t seed = 101; seed <= 130; seed++) {
        game game = game_start(seed);
        world *copies[4] = {0}; /* of different ages, so that a loss that shows late is seen too */
        for (int tick = 0; tick < 250; tick++) {
            if (random_between(&game.random, 0, 11) == 0) {
                world **copy = &copies[random_between(&game.random, 0, COUNT_OF(copies) - 1)];
                world_destroy(*copy);
                snapshot.count = again.count = 0;
                world_snapshot(game.world, &snapshot);
                ASSERT_FINE(world_restore(buffer_bytes(&game.encoded), RULES_VERSION,
                                          buffer_bytes(&snapshot), NULL, copy, &cause));
                world_snapshot(*copy, &again);
                assert_true(bytes_equal(buffer_bytes(&snapshot), buffer_bytes(&again)));
            }
            json_decref(game_step(&game));
            for (size_t i = 0; i < COUNT_OF(copies); i++)
                if (copies[i] && play_input(copies[i], &game.input)->hash != game.world->hash)
                    fail_msg("seed %d: a restored world differs on tick %d", (int)seed, tick + 1);
        }
        for (size_t i = 0; i < COUNT_OF(copies); i++)
            world_destroy(copies[i]);
        game_end(&game);
    }
    array_free(snapshot);
    array_free(again);
}

/* Whatever is let through must be a world that can go on. */
static void a_damaged_snapshot_is_refused_or_sound(void **state) {
    (void)state;
    game game = game_start(7);
    for (int tick = 0; tick < 60; tick++)
        json_decref(game_step(&game));
    buffer snapshot = {0};
    world_snapshot(game.world, &snapshot);
    uint32_t refused = 0;
    for (uint32_t at = 0; at < snapshot.count; at++) {
        uint8_t flip = (uint8_t)(1U << random_between(&game.random, 0, 7));
        world *restored = NULL;
        error cause;
        snapshot.items[at] ^= flip;
        if (world_restore(buffer_bytes(&game.encoded), RULES_VERSION, buffer_bytes(&snapshot), NULL,
                          &restored, &cause)) {
            assert_int_equal(cause.status, STATUS_DAMAGED);
            refused++;
        } else {
            play_input(restored, &game.input);
        }
        world_destroy(restored);
        snapshot.items[at] ^= flip;
    }
    assert_true(refused > snapshot.count / 4);
    array_free(snapshot);
    game_end(&game);
}

static void a_malformed_tick_changes_nothing(void **state) {
    (void)state;
    game game = game_start(9);
    buffer before = {0}, after = {0};
    for (int tick = 0; tick < 20; tick++)
        json_decref(game_step(&game));
    world_snapshot(game.world, &before);
    json_t *tick = json_of(
        "{'dt': 1, 'ops': [{'op': 'despawn', 'id': 'a0'}, {'op': 'cancel', 'unit': 'a2'}]}");
    encode_json(tick, &tick_input_shape, &game.input);
    for (size_t size = 0; size < game.input.count; size++) {
        const tick_facts *facts;
        assert_int_equal(
            world_tick(game.world, (bytes){game.input.items, size}, &facts, &(error){0}),
            STATUS_DAMAGED);
    }
    world_snapshot(game.world, &after);
    assert_true(bytes_equal(buffer_bytes(&before), buffer_bytes(&after)));
    json_decref(tick);
    array_free(before);
    array_free(after);
    game_end(&game);
}

static void assert_replays(host *host, int64_t world, uint64_t hash) {
    database *db;
    json_t *verdict, *expected = json_hash(hash);
    host_settle(host, world);
    ASSERT_FINE(store_borrow_reader(host_store(host), &db, &cause));
    ASSERT_FINE(replay_run(db, &(replay_request){world, 0, -1, -1}, &verdict, &cause));
    store_return_reader(host_store(host), db);
    if (!json_is_null(json_object_get(verdict, "divergence")))
        fail_msg("%s", json_dumps(verdict, 0));
    assert_true(json_equal(json_object_get(verdict, "hash"), expected));
    json_decref(verdict);
    json_decref(expected);
}

/* Replay compares every row, pair and position, so this is the record's round trip. */
static void the_record_of_a_random_world_replays(void **state) {
    (void)state;
    scratch_store store = scratch_store_create();
    host *hosting;
    ASSERT_FINE(host_open((host_options){store.path}, &hosting, &cause));
    for (uint64_t seed = 201; seed <= 204; seed++) {
        game game = game_start(seed);
        int64_t id;
        ASSERT_FINE(host_create_world(hosting, game.scenario, &id, &cause));
        for (int tick = 0; tick < 700; tick++) {
            post_tick(hosting, id, game_step(&game));
            int64_t chance = random_between(&game.random, 0, 299);
            if (chance < 10)
                host_settle(hosting, id);
            if (chance == 10) {
                ASSERT_FINE(host_close(hosting, &cause));
                ASSERT_FINE(host_open((host_options){store.path}, &hosting, &cause));
            }
        }
        assert_replays(hosting, id, game.world->hash);
        game_end(&game);
    }
    ASSERT_FINE(host_close(hosting, &cause));
    scratch_store_remove(&store);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(invariants_hold_on_every_tick),
        cmocka_unit_test(the_check_sees_a_broken_ledger_and_queue),
        cmocka_unit_test(a_snapshot_carries_on_to_the_same_hashes),
        cmocka_unit_test(a_damaged_snapshot_is_refused_or_sound),
        cmocka_unit_test(a_malformed_tick_changes_nothing),
        cmocka_unit_test(the_record_of_a_random_world_replays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
