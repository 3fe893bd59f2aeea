#include "random_battle.h"
#include "engine/tactics/query.h"
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"

#include "base/random.h"
#include "host/expand.h"

enum {
    SIDE = 40, /* so the level has four sectors */
    UNITS = 12,
    NAMES = 3 /* of obstacles, strips and turrets */
};

static int below(uint64_t *random, int limit) {
    return (int)random_between(random, 0, limit - 1);
}

static double coordinate(uint64_t *random) {
    return below(random, SIDE * 100) / 100.0;
}

static json_t *random_box(uint64_t *random) {
    double x = coordinate(random), y = coordinate(random), length = 1 + below(random, 700) / 100.0,
           width = 0.3 + below(random, 150) / 100.0;
    bool across = below(random, 2);
    return json_of("{'min': [%g, %g, 0], 'max': [%g, %g, %g]}", x, y, x + (across ? length : width),
                   y + (across ? width : length), below(random, 2) ? 1.0 : 2.5);
}

static json_t *with(json_t *object, json_t *more) {
    json_object_update_new(object, more);
    return object;
}

static json_t *random_place(uint64_t *random, const char *key) {
    double x = coordinate(random), y = coordinate(random);
    return json_of("{'%s': [%g, %g]}", key, x, y);
}

static json_t *random_unit(uint64_t *random, int number) {
    return with(random_place(random, "position"),
                json_of("{'id': 'a%d', 'team': %d, 'squad': 's%d', 'intents': {'Dig': '%s'}, "
                        "'attributes': {'speed': 6, 'health': 30}}",
                        number, number % 2, number % 2, number % 4 < 2 ? "go" : "stand"));
}

static json_t *random_turret(uint64_t *random) {
    int name = below(random, NAMES);
    return with(random_place(random, "position"),
                json_of("{'id': 't%d', 'type': 'T', 'use_duration': 1, 'user_entries': {'on': 1}, "
                        "'slots': [{}, {'position': [1, 0]}]}",
                        name));
}

static json_t *random_scenario(uint64_t *random, uint64_t seed) {
    json_t *scenario = json_of(
        "{'muster': 1, 'seed': %d, 'settings': {'claim_timeout': 2}, 'actors': [],"
        "'level': {'boxes': [{'min': [0, 0, -1], 'max': [%d, %d, 0]}]},"
        "'commands': {"
        " 'go': {'target': 'location', 'execution': {'type': 'move'}},"
        " 'stand': {'target': 'location', 'execution': {'type': 'hold'}},"
        " 'c0': {'target': 'actor', 'required_range': 20, 'execution': {'type': 'sequence', "
        "'steps':"
        "  [{'type': 'pick_position', 'query': 'take_cover'}, {'type': 'navigate'},"
        "   {'type': 'attack', 'stay': true, 'needs_token': true}]}},"
        " 'c1': {'target': 'actor', 'required_range': 9, 'execution': {'type': 'sequence', 'steps':"
        "  [{'type': 'pick_position', 'query': 'flank'}, {'type': 'navigate'}, {'type': "
        "'attack'}]}},"
        " 'c2': {'target': 'actor', 'execution': {'type': 'sequence', 'steps':"
        "  [{'type': 'pick_smart_object', 'object_type': 'T', 'radius': 50}, {'type': 'navigate'},"
        "   {'type': 'use_smart_object'}, {'type': 'release_claim'}]}}},"
        "'plans': {'dig': {'batches': [{'name': 'b', 'intent': 'Dig',"
        " 'unit_filters': [{'type': 'not_manual'}]}]}},"
        "'probes': [{'name': 'p', 'unit': 'a1', 'query': 'hide', 'claim_best': true}],"
        "'sessions': []}",
        (int)seed, SIDE, SIDE);
    for (int i = 0; i < 24; i++)
        json_array_append_new(json_object_get(json_object_get(scenario, "level"), "boxes"),
                              random_box(random));
    for (int i = 0; i < UNITS; i++)
        json_array_append_new(json_object_get(scenario, "actors"), random_unit(random, i));
    /* Both ask about one place, and one doesn't test `unclaimed`, so they contend for points. */
    for (int i = 0; i < 2; i++)
        json_array_append_new(
            json_object_get(scenario, "sessions"),
            json_of("{'name': 's%d', 'squad': 's%d', 'plan': 'dig',"
                    "'unit_sources': [{'type': 'squad', 'squad': 's%d'}], 'target_sources': ["
                    "{'type': 'query', 'query': {%s, 'around': 'point', 'point': [31, 31]}},"
                    "{'type': 'query', 'query': {'generator': {'type': 'smart_objects'}}}]}",
                    i, i, i, i ? "'preset': 'hide'" : "'generator': {'type': 'cover'}"));
    return scenario;
}

static json_t *random_change_of_level(uint64_t *random) {
    int name = below(random, NAMES);
    switch (below(random, 8)) {
    case 0:
        return with(random_box(random), json_of("{'op': 'add_obstacle', 'id': 'o%d'}", name));
    case 1:
        return json_of("{'op': 'remove_obstacle', 'id': 'o%d'}", name);
    case 2:
        return with(
            random_place(random, "position"),
            json_of("{'op': 'add_cover', 'id': 'c%d', 'facing': [1, 1], 'width': 3}", name));
    case 3:
        return json_of("{'op': 'remove_cover', 'id': 'c%d'}", name);
    case 4:
        return json_of("{'op': 'remove_smart_object', 'id': 't%d'}", name);
    default:
        return with(random_turret(random), json_of("{'op': 'add_smart_object'}"));
    }
}

/* Often a spot that someone holds. */
static json_t *random_claim(uint64_t *random, const world *world, int unit) {
    const spot *taken =
        &world->actors.items[below(random, (int)world->actors.count)]->agent.claim.spot;
    if (taken->has_cover)
        return json_of("{'op': 'claim', 'unit': 'a%d', 'cover': %d, 'generation': %d}", unit,
                       (int)taken->cover, (int)taken->generation);
    return json_of("{'op': 'claim', 'unit': 'a%d', 'object': 't%d'}", unit, below(random, NAMES));
}

static json_t *random_op(uint64_t *random, const world *world) {
    int unit = below(random, UNITS), other = below(random, UNITS), choice = below(random, 100);
    if (choice < 40)
        return json_of("{'op': 'query', 'unit': 'a%d', 'threat': 'a%d', 'query': '%s', "
                       "'claim_best': %s}",
                       unit, other, query_preset_words[choice % 5], choice < 10 ? "true" : "false");
    if (choice < 52)
        return json_of("{'op': 'issue', 'unit': 'a%d', 'target': 'a%d', 'command': 'c%d'}", unit,
                       other, choice % 3);
    if (choice < 60)
        return random_claim(random, world, unit);
    if (choice < 66)
        return random_change_of_level(random);
    if (choice < 74)
        return json_of("{'op': '%s', 'unit': 'a%d'}",
                       (const char *[]){"release_claim", "use_smart_object", "cancel"}[choice % 3],
                       unit);
    if (choice < 77)
        return json_of("{'op': 'define', 'squad_defaults': {'attack_tokens': %d}}", other % 4);
    if (choice < 80)
        return json_of("{'op': 'update', 'id': 'a%d', 'squad': 's%d'}", unit, other % 2);
    if (choice < 83)
        return json_of("{'op': 'update', 'id': 'a%d', 'tags': [%s]}", unit,
                       other % 2 ? "'State.Dead'" : "");
    if (choice < 86 && unit) /* one always stays */
        return json_of("{'op': 'despawn', 'id': 'a%d'}", unit);
    return with(random_unit(random, unit), json_of("{'op': 'spawn'}"));
}

game battle_start(uint64_t seed) {
    game started = {.random = seed};
    const tick_facts *facts;
    started.scenario = random_scenario(&started.random, seed);
    encode_json(started.scenario, &scenario_shape, &started.encoded);
    ASSERT_FINE(
        world_create(buffer_bytes(&started.encoded), RULES_VERSION, NULL, &started.world, &cause));
    ASSERT_FINE(expand_and_begin(started.world, &started.input, &facts, &cause));
    return started;
}

json_t *battle_step(game *game) {
    json_t *tick = json_of("{'dt': 0.2, 'ops': []}");
    for (int left = below(&game->random, 4); left; left--)
        json_array_append_new(json_object_get(tick, "ops"), random_op(&game->random, game->world));
    document read = {0};
    tick_input input;
    ASSERT_FINE(shape_read(tick, document_home(&read), &tick_input_shape, &input, &cause));
    ASSERT_FINE(expand_tick(game->world, &input, &read.arena, &cause));
    game->input.count = 0;
    shape_encode(&game->input, &tick_input_shape, &input);
    document_free(&read);
    play_input(game->world, &game->input);
    return tick;
}
