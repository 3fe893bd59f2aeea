/* What people and games write: scenarios, ticks, and levels' files. */
#include "engine/tick/world.h"
#include "fuzz.h"

#include "format/moving_ai.h"
#include "format/obj.h"
#include "host/expand.h"
#include "host/scenario_file.h"

#include <stdio.h>

/* False if it is refused. What was read and baked must never be refused by the engine. */
static bool play(world *world, tick_input input) {
    arena baked = {0};
    buffer encoded = {0};
    bool fine = !expand_tick(world, &input, &baked, &(error){0});
    if (fine) {
        shape_encode(&encoded, &tick_input_shape, &input);
        play_input(world, &encoded);
    }
    array_free(encoded);
    arena_free(&baked);
    return fine;
}

/* Takes the JSON. */
static void play_scenario(json_t *json, int ticks) {
    document read = {0};
    scenario given;
    buffer encoded = {0};
    if (!scenario_read(json, &read, &given, &(error){0})) {
        world *made;
        shape_encode(&encoded, &scenario_shape, &given);
        ASSERT_FINE(world_create(buffer_bytes(&encoded), RULES_VERSION, NULL, &made, &cause));
        for (int tick = 0; tick <= ticks; tick++)
            if (!play(made,
                      (tick_input){.dt = tick ? given.settings.tick_seconds * 3 % STEP_MAX_US : 0}))
                break;
        fuzz_check_world(made);
    }
    array_free(encoded);
    document_free(&read);
    json_decref(json);
}

static void run_scenario(bytes input) {
    json_t *json;
    if (!json_parse(input, &json, &(error){0}))
        play_scenario(json, 3);
}

static void seed_scenarios(void) {
    static const char *const fixtures[] = {"minimal", "squad", "idle-combat", "ambush"};
    for (size_t i = 0; i < COUNT_OF(fixtures); i++)
        fuzz_seed_json(fixture_json(fixtures[i]));
    for (uint64_t seed = 1; seed <= 4; seed++) {
        game made = seed % 2 ? game_start(seed) : battle_start(seed);
        fuzz_seed_json(json_incref(made.scenario));
        game_end(&made);
    }
    fuzz_seed_json(json_of(
        "{'muster': 1, 'actors': [{'id': 'a', 'position': [1, 1]}], 'level': {'sector_size': 4,"
        " 'polygons': [[[0, 0], [6, 0], [6, 3, 1], [0, 3, 1]], [[0, 3, 1], [2, 3, 1], [1, 5]]],"
        " 'navmeshes': [{'name': 'n', 'radius': 0.3}], 'cover': {'spacing': 0.5},"
        " 'mesh': {'vertices': [[0, 0], [5, 0], [5, 0, 3]], 'faces': [[0, 1, 2]]}},"
        " 'probes': [{'name': 'p', 'unit': 'a', 'threat': {'location': [4, 4]}, 'query':"
        " {'generator': {'type': 'grid', 'spacing': 1}, 'min_radius': 0, 'max_radius': 5, 'tests':"
        " [{'type': 'path_length', 'max': 9, 'curve': [[0, 1], [1, 0]]}, {'type': "
        "'direction'}]}}]}"));
}

const fuzz_target scenario_target = {"scenario", run_scenario, seed_scenarios};

static void run_ops(bytes input) {
    json_t *json;
    if (json_parse(input, &json, &(error){0}))
        return;
    document read = {0};
    tick_input tick;
    if (!shape_read(json, document_home(&read), &posted_tick_shape, &tick, &(error){0})) {
        world *played = fuzz_sample_world();
        if (play(played, tick))
            play(played, (tick_input){.dt = TIME_SCALE / 2});
        fuzz_check_world(played);
    }
    document_free(&read);
    json_decref(json);
}

static void seed_ops(void) {
    game orders = game_start(1), fight = battle_start(1);
    for (int tick = 0; tick < 150; tick++) {
        fuzz_seed_json(game_step(&orders));
        fuzz_seed_json(battle_step(&fight));
    }
    fuzz_seed_json(json_of(
        "{'ops': [{'op': 'set_sectors', 'sectors': [{'column': 0, 'row': 0, 'polygons': [[[0, 0],"
        " [32, 0], [32, 9]]], 'boxes': [{'min': [3, 0, 0], 'max': [4, 1, 2]}]}]},"
        " {'op': 'set_confidence', 'unit': 'a0', 'target': 'a1', 'confidence': 1},"
        " {'op': 'spawn_wave', 'prefix': 'w', 'count': 2, 'scatter': 3, 'actor': {'squad': 's0'}},"
        " {'op': 'define', 'squads': {'s0': {'recruit': {'size': 9}, 'sight_range': 5}}}]}"));
    game_end(&orders);
    game_end(&fight);
}

const fuzz_target ops_target = {"ops", run_ops, seed_ops};

/* Takes the level. */
static void play_level(json_t *level) {
    json_t *scenario =
        json_of("{'muster': 1, 'actors': [{'id': 'a', 'position': [1, 1]}], 'probes': [{'name': "
                "'p', 'unit':"
                " 'a', 'query': {'preset': 'random_near', 'tests': [{'type': 'path_length'}]}}]}");
    json_put(scenario, "level", level);
    play_scenario(scenario, 0);
}

static void run_obj(bytes input) {
    buffer text = {0};
    json_t *mesh;
    put_raw(&text, input.data, input.size);
    /* A small span, since baking is slow and has a target of its own. */
    if (!obj_read(&text,
                  (obj_options){input.size % 2, 1, INT64_C(24) * LENGTH_SCALE, input.size / 2 % 2},
                  &mesh, &(extent){0}, &(error){0}))
        play_level(json_pack("{so}", "mesh", mesh));
    array_free(text);
}

static void seed_objs(void) {
    fuzz_seed(
        TEXT_BYTES("# floor\nmtllib x.mtl\nv 0 0 0\nv 0 0 6\nv 6 0 6\nv 6 0.5 0\nvt 0 0\n"
                   "vn 0 1 0\nf 1/1/1 2//1 3/1 4\nv 2 0 2\nv 4 0 2\nv 4 2e0 2\r\nf -3 -2 -1\n"));
    fuzz_seed(TEXT_BYTES("v 0 0 0\nv 5 0 0\nv 5 5 0\nv 2 2 0\nv 0 5 0\ng a\nf 1 2 3 4 5\n\n"));
}

const fuzz_target obj_target = {"obj", run_obj, seed_objs};

/* A map, and after a NUL its list of problems. */
static void run_map(bytes input) {
    const uint8_t *nul = input.size ? memchr(input.data, 0, input.size) : NULL;
    size_t size = nul ? (size_t)(nul - input.data) : input.size;
    buffer text = {0};
    json_t *rows;
    put_raw(&text, input.data, size);
    if (!moving_ai_read_map(&text, &rows, &(error){0})) {
        json_t *json = json_pack("{s{so}}", "grid", "rows", rows);
        document read = {0};
        level_spec spec;
        path_problems problems = {0};
        ASSERT_FINE(shape_read(json, document_home(&read), &level_shape, &spec, &cause));
        level_settings settings = level_settings_of(&spec, RATIO_ONE);
        text.count = 0;
        if (nul)
            put_raw(&text, nul + 1, input.size - size - 1);
        moving_ai_read_problems(&text, &settings.grid, &problems, &(error){0});
        play_level(json);
        array_free(problems);
        document_free(&read);
    }
    array_free(text);
}

static void seed_maps(void) {
    fuzz_seed(TEXT_BYTES("type octile\nheight 3\nwidth 5\nmap\n.....\n.@T..\n..GS.\n\0"
                         "version 1\n0\tx.map\t5\t3\t0\t0\t4\t2\t4.82842712\n"));
}

const fuzz_target map_target = {"map", run_map, seed_maps};

/* The text in each place that takes an expression, and then in a term alone, which takes any. */
static void run_expression(bytes input) {
    json_t *text = json_stringn((const char *)input.data, input.size);
    for (int everywhere = 0; text && everywhere < 2; everywhere++) {
        json_t *scenario = json_of(
            "{'muster': 1, 'level': {'grid': {'rows': ['..#..', '.....']}}, 'capacity': "
            "{'default': 9},"
            " 'commands': {'c': {'target': 'actor', 'execution': {'type': 'external'}}},"
            " 'archetypes': {'k': {'intents': {'I': 'c'}, 'squad': 's', 'attributes': {'a': 2.5}}},"
            " 'actors': [{'id': 'u', 'archetype': 'k', 'position': [0.5, 0.5], 'aims_at': 'v'},"
            " {'id': 'v', 'archetype': 'k', 'position': [4.5, 0.5], 'tags': ['T.U']}],"
            " 'script': [{'tick': 1, 'ops': [{'op': 'issue', 'unit': 'u', 'command': 'c', 'target':"
            " 'v'}]}], 'sessions': [{'name': 's', 'squad': 's', 'plan': 'p', 'unit_sources': "
            "[{'type':"
            " 'squad', 'squad': 's'}], 'target_sources': [{'type': 'targets', 'items': ['u', 'v',"
            " {'location': [9, 9]}, {'actor': 'v', 'source_tag': 'S'}]}]}]}");
        json_t *batch = json_pack("{ss ss s{sO}}", "name", "b", "intent", "I", "terms", "t", text);
        if (everywhere) {
            json_put(batch, "budget", json_pack("{si sO}", "need", 3, "share", text));
            json_put(json_object_get(json_object_get(scenario, "commands"), "c"), "where",
                     json_pack("{sO}", "w", text));
        }
        json_put(scenario, "plans", json_pack("{s{s[o]}}", "p", "batches", batch));
        play_scenario(scenario, 2);
    }
    json_decref(text);
}

static void seed_expressions(void) {
    fuzz_seed(
        TEXT_BYTES("if(sees(unit, target) or not reachable, -path_length, abs(1e-3 / unit.a))"));
    fuzz_seed(TEXT_BYTES("curve(distance(post, target), [0, 1], [target['a'], .5], [9, true])"));
    fuzz_seed(TEXT_BYTES("clamp(waited, min(load, 1, 2), max(context.a, height(unit))) >= 2"));
    fuzz_seed(
        TEXT_BYTES("has_tag(target, 'T') and has_role(unit, \"R\") != aims_at(unit, target)"));
}

const fuzz_target expression_target = {"expression", run_expression, seed_expressions};
