/* The tick's budget, made small so that running out of it is quick. */
#include "base/random.h"
#include "engine/assign/evaluation.h"
#include "engine/sim/director.h"
#include "engine/tactics/squad.h"
#include "engine/tick/ops.h"
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"
#include "random_battle.h"

#include <stdio.h>

static const spending small = {TICK_WORK_MAX / 500, TICK_BYTES_MAX / 64};

static world *copy_of(const game *game, const world *original, int64_t rules) {
    buffer snapshot = {0};
    world *copy;
    world_snapshot(original, &snapshot);
    ASSERT_FINE(world_restore(buffer_bytes(&game->encoded), rules, buffer_bytes(&snapshot), NULL,
                              &copy, &cause));
    copy->allowance = original->allowance;
    array_free(snapshot);
    return copy;
}

/* From nearly nothing to more than a random world needs. */
static spending random_allowance(uint64_t *random) {
    return (spending){INT64_C(512) << random_between(random, 0, 10),
                      INT64_C(2048) << random_between(random, 0, 8)};
}

static status try_tick(world *world, const game *game) {
    const tick_facts *facts;
    return world_tick(world, buffer_bytes(&game->input), &facts, &(error){0});
}

static uint32_t count_waits(const world *world, const char *kind) {
    uint32_t count = 0;
    EACH (told, world->facts.events) {
        const char *reason = name_text(((const event *)told->settings)->reason);
        count += text_equal(reason, kind);
    }
    return count;
}

/* A world that was just restored has no caches, so the two agree only if no charge depends on one.
 */
static void a_starved_world_is_sound_and_plays_as_its_snapshot_does(void **state) {
    (void)state;
    uint32_t failures = 0, waits[3] = {0};
    for (uint64_t seed = 1; seed <= 24; seed++) {
        game game = (seed % 2 ? game_start : battle_start)(seed);
        world *starved = copy_of(&game, game.world, RULES_VERSION);
        for (int tick = 0; tick < 80; tick++) {
            json_decref((seed % 2 ? game_step : battle_step)(&game));
            starved->allowance = random_allowance(&game.random);
            world *before = copy_of(&game, starved, RULES_VERSION),
                  *twin = copy_of(&game, starved, RULES_VERSION);
            status outcome = try_tick(starved, &game);
            assert_int_equal(try_tick(twin, &game), outcome);
            assert_memory_equal(&twin->cost, &starved->cost, sizeof(spending));
            assert_int_equal(twin->hash, starved->hash);
            assert_true(outcome ? outcome == STATUS_TOO_LARGE : !world_check(starved));
            failures += outcome != STATUS_OK;
            waits[0] += count_waits(starved, "commands");
            waits[1] += count_waits(starved, "squads");
            waits[2] += count_waits(starved, OVER_BUDGET);
            world_destroy(twin);
            world_destroy(outcome ? starved : before);
            starved = outcome ? before : starved;
        }
        world_destroy(starved);
        game_end(&game);
    }
    assert_true(failures && waits[0] && waits[1] && waits[2]);
}

/* A charge decides things once a budget runs out, so changing one needs a new rules version. */
static void the_charges_are_those_of_the_rules(void **state) {
    (void)state;
    spending total = {0};
    for (uint64_t seed = 1; seed <= 8; seed++) {
        game game = (seed % 2 ? game_start : battle_start)(seed);
        for (int tick = 0; tick < 80; tick++) {
            json_decref((seed % 2 ? game_step : battle_step)(&game));
            total.work += game.world->cost.work;
            total.bytes += game.world->cost.bytes;
        }
        game_end(&game);
    }
    assert_int_equal(total.work, 5262624);
    assert_int_equal(total.bytes, 11954060);
}

static void under_rules_1_a_new_tick_is_whole_or_fails_and_a_recorded_one_plays(void **state) {
    (void)state;
    uint32_t outcomes[2] = {0};
    for (uint64_t seed = 1; seed <= 12; seed++) {
        game game = (seed % 2 ? game_start : battle_start)(seed);
        world *recorded = copy_of(&game, game.world, RULES_1),
              *ample = copy_of(&game, game.world, RULES_1);
        for (int tick = 0; tick < 60; tick++) {
            json_decref((seed % 2 ? game_step : battle_step)(&game));
            recorded->allowance = random_allowance(&game.random);
            world *playing_on = copy_of(&game, recorded, RULES_1);
            const tick_facts *facts;
            ASSERT_FINE(world_tick_again(recorded, buffer_bytes(&game.input), &facts, &cause));
            assert_int_equal(facts->hash, play_input(ample, &game.input)->hash);
            bool failed = try_tick(playing_on, &game);
            assert_true(failed || playing_on->hash == ample->hash);
            outcomes[failed]++;
            world_destroy(playing_on);
        }
        world_destroy(recorded);
        world_destroy(ample);
        game_end(&game);
    }
    assert_true(outcomes[false] && outcomes[true]);
}

/* So many of an item, in which each # is its place. */
static json_t *repeated(const char *item, int count) {
    json_t *all = json_array();
    for (int i = 0; i < count; i++) {
        buffer text = {0};
        for (const char *at = item; *at; at++) {
            char digits[16];
            if (*at == '#')
                put_raw(&text, digits, (size_t)snprintf(digits, sizeof digits, "%d", i));
            else
                put_raw(&text, at, 1);
        }
        json_array_append_new(all, json_of("%.*s", (int)text.count, (const char *)text.items));
        array_free(text);
    }
    return all;
}

/* A crowd of 2,000 round the actor c, after tick 0. It takes `more`, which goes in its scenario. */
static game crowd(json_t *more) {
    game made = {
        .scenario = json_of(
            "{'muster': 1, 'actors': [{'id': 'c', 'team': 'a'}],"
            " 'commands': {'go': {'target': 'location', 'execution': {'type': 'hold'}}},"
            " 'plans': {'p': {'batches': [{'name': 'b', 'intent': 'Go'}]}},"
            " 'script': [{'tick': 0, 'ops': [{'op': 'spawn_wave', 'prefix': 'w', 'count': 2000, "
            "'scatter': 20,"
            " 'actor': {'team': 'b', 'attributes': {'speed': 1}, 'intents': {'Go': 'go'}}}]}]}")};
    json_object_update_new(made.scenario, more);
    encode_json(made.scenario, &scenario_shape, &made.encoded);
    ASSERT_FINE(
        world_create(buffer_bytes(&made.encoded), RULES_VERSION, NULL, &made.world, &cause));
    json_t *first = json_of("{'dt': 0, 'ops': []}");
    encode_json(first, &tick_input_shape, &made.input);
    json_decref(first);
    play_input(made.world, &made.input);
    made.world->allowance = small;
    return made;
}

/* Takes the ops. */
static status play_ops(game *game, json_t *ops) {
    json_t *tick = json_pack("{si so}", "dt", 1, "ops", ops);
    encode_json(tick, &tick_input_shape, &game->input);
    json_decref(tick);
    return try_tick(game->world, game);
}

#define NOBODY "{'type': 'nearby', 'match': {'attributes': {'x': {'min': 1}}}}"

static void ops_that_multiply_are_rejected_once_the_budget_is_spent(void **state) {
    (void)state;
    static const char *const ops[] = {
        "{'op': 'spawn_wave', 'prefix': 'v', 'count': 100, 'actor': {}}",
        "{'op': 'clear_dead'}",
        "{'op': 'bookmark', 'text': 'x'}",
        "{'op': 'query', 'unit': 'c', 'query': {'generator': {'type': 'actors'}}}",
        "{'op': 'query', 'unit': 'c', 'query': 'flank'}",
        "{'op': 'dispatch', 'units': ['w-2', 'w-3'], 'command': 'go', 'location': [#, 0]}",
        ("{'op': 'define', 'at_once': true, 'commands': {'go': {'target': 'location', "
         "'required_range': #, 'execution': {'type': 'hold'}}}}"),
    };
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        game game = crowd(json_object());
        assert_int_equal(play_ops(&game, repeated(ops[i], 5000)), STATUS_OK);
        const tick_facts *facts = &game.world->facts;
        assert_int_not_equal(facts->reply.results.items[0].result, RESULT_REJECTED);
        assert_string_equal(array_last(facts->reply.results)->reason->text, OVER_BUDGET);
        assert_string_equal(array_last(facts->requests)->result.reason->text, OVER_BUDGET);
        game_end(&game);
    }
}

static void sessions_are_deferred_and_one_that_can_never_fit_fails(void **state) {
    (void)state;
    game game = crowd(json_object());
    json_t *ops = repeated(
        "{'op': 'start_session', 'name': #, 'context': 'c', 'plan': 'p', 'unit_sources': [" NOBODY
        "]}",
        300);
    assert_int_equal(play_ops(&game, ops), STATUS_OK);
    assert_int_equal(game.world->sessions.count, 300);
    assert_int_equal(game.world->facts.evaluations.items[0].result, UPDATE_COMPLETED);
    assert_int_equal(array_last(game.world->facts.evaluations)->result, UPDATE_DEFERRED);
    uint32_t first = game.world->rota_starts[ROTA_SESSIONS];
    assert_int_equal(
        play_ops(&game,
                 json_of("[{'op': 'begin_world_update'}, {'op': 'stop_session', 'session': 0}]")),
        STATUS_OK);
    assert_int_equal(game.world->rota_starts[ROTA_SESSIONS], first - 1);
    json_t *greedy = json_pack("{ss si}", "op", "update_session", "session", first);
    json_object_set_new(greedy, "target_sources", repeated("{'type': 'nearby'}", 64));
    assert_int_equal(play_ops(&game, json_pack("[{ss} o]", "op", "end_world_update", greedy)),
                     STATUS_OK);
    assert_string_equal(game.world->facts.sessions.items[0].reason->text, OVER_BUDGET);
    assert_int_equal(game.world->sessions.count, 298);
    game_end(&game);
}

static void squads_that_wait_go_first_on_the_next_tick(void **state) {
    (void)state;
    game game =
        crowd(json_pack("{so}", "actors", repeated("{'id': #, 'team': 'a', 'squad': #}", 60)));
    int64_t began_us = game.world->time_us;
    for (int tick = 0; tick < 8; tick++) {
        assert_int_equal(play_ops(&game, json_array()), STATUS_OK);
        assert_int_equal(count_waits(game.world, "squads"), 1);
    }
    EACH (each, game.world->tactics.squads)
        assert_true((*each)->stepped_us > began_us);
    game_end(&game);
}

static void a_squad_too_large_to_look_has_members_who_see_nothing(void **state) {
    (void)state;
    game game =
        crowd(json_pack("{so}", "actors", repeated("{'id': #, 'team': 'a', 'squad': 's'}", 200)));
    assert_int_equal(play_ops(&game, json_array()), STATUS_OK);
    assert_int_equal(count_waits(game.world, "sight"), 1);
    assert_int_equal(game.world->actors.items[0]->agent.beliefs.count, 256);
    assert_in_range(game.world->actors.items[199]->agent.beliefs.count, 0, 1); /* by hearsay */
    game_end(&game);
}

static void recruiting_and_probes_wait(void **state) {
    (void)state;
    game game = crowd(json_of("{'actors': [{'id': 'c', 'team': 'b', 'squad': 's'}], "
                              "'squad_defaults': {'recruit': {'size': 1000}}}"));
    json_t *ops = repeated(
        "{'op': 'start_probe', 'name': #, 'unit': 'c', 'query': {'generator': {'type': 'actors'}}}",
        200);
    assert_int_equal(play_ops(&game, ops), STATUS_OK);
    assert_true(count_waits(game.world, "recruiting") && count_waits(game.world, "probes"));
    for (int tick = 0; tick < 10; tick++)
        assert_int_equal(play_ops(&game, json_array()), STATUS_OK);
    assert_int_equal(game.world->tactics.squads.items[0]->members.count, 1000);
    game_end(&game);
}

static void a_director_waits_but_never_misses_its_signal(void **state) {
    (void)state;
    json_t *directors =
        repeated("{'name': #, 'context': 'c', 'states': [{'name': 'a', 'transitions': ["
                 "{'to': 'a', 'when': {'source': " NOBODY
                 "}}, {'to': 'b', 'when': {'signal': 's#'}}]}, {'name': 'b'}]}",
                 400);
    game game = crowd(json_pack("{so}", "directors", directors));
    assert_int_equal(play_ops(&game, json_of("[{'op': 'signal', 'name': 's399'}]")), STATUS_OK);
    assert_int_equal(count_waits(game.world, "directors"), 1);
    assert_int_equal(game.world->directors.items[399].state, 1);
    game_end(&game);
}

static void a_change_that_cannot_be_put_off_fails_its_tick_at_the_ceiling(void **state) {
    (void)state;
    json_t *sessions =
        repeated("{'name': #, 'context': 'c', 'plan': 'p', 'unit_sources': []}", 2000);
    game game = crowd(json_pack("{so}", "sessions", sessions));
    json_t *batches = repeated("{'name': #, 'intent': 'Go.To.A.Place.That.Has.A.Long.Name'}", 64);
    json_t *ops = json_pack("[{ss s{s{so}}}]", "op", "define", "plans", "p", "batches", batches);
    assert_int_equal(play_ops(&game, ops), STATUS_TOO_LARGE);
    assert_in_range(game.world->facts.setups.count, 1, 1000);
    game_end(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_starved_world_is_sound_and_plays_as_its_snapshot_does),
        cmocka_unit_test(the_charges_are_those_of_the_rules),
        cmocka_unit_test(under_rules_1_a_new_tick_is_whole_or_fails_and_a_recorded_one_plays),
        cmocka_unit_test(ops_that_multiply_are_rejected_once_the_budget_is_spent),
        cmocka_unit_test(sessions_are_deferred_and_one_that_can_never_fit_fails),
        cmocka_unit_test(squads_that_wait_go_first_on_the_next_tick),
        cmocka_unit_test(a_squad_too_large_to_look_has_members_who_see_nothing),
        cmocka_unit_test(recruiting_and_probes_wait),
        cmocka_unit_test(a_director_waits_but_never_misses_its_signal),
        cmocka_unit_test(a_change_that_cannot_be_put_off_fails_its_tick_at_the_ceiling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
