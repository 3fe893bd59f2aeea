#include "random_world.h"
#include "engine/tick/ops.h"
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"

#include "base/random.h"

enum {
    IDS = 12
};

static int below(uint64_t *random, int limit) {
    return (int)random_between(random, 0, limit - 1);
}

#define ONE_OF(random, ...)                                                                        \
    ((const char *[]){__VA_ARGS__})[below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

/* C doesn't say in which order arguments are worked out, so every choice is made beforehand. */
typedef struct {
    int a, b, x, y, small;
    const char *team, *squad, *tag, *session, *command, *flag;
} choices;

static choices choose(uint64_t *random) {
    choices made;
    made.a = below(random, IDS);
    made.b = (made.a + 1 + below(random, IDS - 1)) % IDS;
    made.x = below(random, 13) - 6;
    made.y = below(random, 13) - 6;
    made.small = below(random, 3);
    made.team = ONE_OF(random, "'blue'", "'red'", "'blue'", "'red'", "7", "null");
    made.squad = ONE_OF(random, "p", "q");
    made.tag = ONE_OF(random, "State.Dead", "Unit.Boss", "Rally", "Locked", "state.stunned");
    made.session = ONE_OF(random, "s", "t", "u");
    made.command =
        ONE_OF(random, "strike", "charge", "hold", "idle", "skill", "slay", "mend", "walk");
    made.flag = ONE_OF(random, "true", "true", "false");
    return made;
}

static json_t *random_actor(uint64_t *random, int id) {
    choices c = choose(random);
    const char *engage = ONE_OF(
        random, "'strike'", "'slay'", "'charge'",
        "[{'command': 'skill', 'when': {'target': {'all': ['Unit']}}}, {'command': 'idle'}]");
    const char *support = ONE_OF(random, "'mend'", "'hold'", "'walk'", "'trail'", "[]");
    json_t *actor =
        json_of("{'id': 'a%d', 'team': %s, 'squad': '%s', 'position': [%d, %d], 'role': 'Role.R%d',"
                " 'attributes': {'speed': %d, 'health': 60, 'max_health': 80}}",
                id, c.team, c.squad, c.x, c.y, c.small, c.small * 2);
    json_put(actor, "intents", json_of("{'Engage': %s, 'Support': %s}", engage, support));
    return actor;
}

static json_t *random_plan(uint64_t *random) {
    const char *allocator =
        ONE_OF(random, "{'type': 'greedy'}", "{'type': 'spread'}", "{'type': 'optimal'}",
               "{'type': 'quota', 'roles': [{'role': 'Role.R1', 'ratio': 0.3}]}");
    const char *filter = ONE_OF(random, "", "{'type': 'not_manual'}",
                                "{'type': 'role', 'any': ['Role.R0', 'Role.R1']}");
    const char *second = ONE_OF(random, "support", "rest");
    const char *range = ONE_OF(random, "99", "6");
    int interval = 1 + below(random, 3);
    json_t *plan =
        json_of("{'interval': 0.%d, 'batches': ["
                "{'name': 'engage', 'intent': 'engage', 'unit_filters': [%s], 'allocator': %s,"
                " 'retry_after': 0.5, 'min_score': 0.85,"
                " 'target_filters': [{'type': 'has_actor'}, {'type': 'distance', 'max': %s}],"
                " 'score_adjustment': {'target': [{'attribute': 'health', 'weight': 0.001}]}},"
                "{'name': '%s', 'intent': 'Support', 'unit_filters': [%s], 'allocator': %s,"
                " 'target_filters': [{'type': 'distance', 'max': %s}], 'score_adjustment': "
                "{'bias': 0.5}}]}",
                interval, filter, allocator, range, second, filter, allocator, range);
    json_t *first = json_array_get(json_object_get(plan, "batches"), 0);
    if (interval > 1)
        json_object_update_new(
            first,
            json_of("{'where': {'near': 'distance(post, target) < 30 or sees(unit, target)'},"
                    " 'terms': {'age': 'min(waited / 20, 0.2)', 'crowd': '0.01 * load',"
                    " 'back': '0.1 * aims_at(target, unit)', 'walk': '1 / (9 + path_length)'}}"));
    if (interval == 2 && !strstr(allocator, "optimal"))
        json_put(first, "budget", json_of("{'need': 'target.health', 'share': '30 + unit.speed'}"));
    return plan;
}

static json_t *random_session(uint64_t *random) {
    choices c = choose(random);
    const char *by = ONE_OF(random, "squad", "squad", "context", "controller");
    json_t *session = json_of("{'name': '%s', 'unit_sources': [{'type': 'squad', 'squad': '%s'}, "
                              "{'type': 'list', 'name': 'l'}],"
                              " 'target_sources': [{'type': 'nearby', 'radius': 9, 'source_tag': "
                              "'Seen'}, {'type': 'list', 'name': 'l'},"
                              " {'type': 'targets', 'items': [{'location': [%d, %d], 'tags': "
                              "['Rally']}, {'location': [0.5, 0]}]}]}",
                              c.session, c.squad, c.x, c.y);
    json_put(session, by, by[0] == 's' ? json_string(c.squad) : json_sprintf("a%d", c.a));
    json_put(session, c.small ? "inline_plan" : "plan",
             c.small ? random_plan(random) : json_string("shared"));
    return session;
}

static json_t *random_capacity(uint64_t *random) {
    choices c = choose(random);
    return json_of("{'default': %d, 'per_team': %s, 'rules': [{'match': {'all': ['Locked']}, "
                   "'limit': 'blocked'},"
                   " {'match': {'all': ['Unit']}, 'limit': 3}, {'match': {'all': ['Rally']}, "
                   "'limit': 'unlimited'}]}",
                   1 + c.small % 2, c.flag);
}

static json_t *random_commands(uint64_t *random) {
    const char *cancelable = ONE_OF(random, "true", "true", "false");
    return json_of(
        "{'strike': {'target': 'actor', 'execution': {'type': 'external'}, 'cancelable': %s,"
        "   'requires': {'unit': {'none': ['State']}, 'target': {'none': ['State.Dead']}, "
        "'attitude': ['hostile']},"
        "   'success': {'target': {'all': ['State.Dead']}}},"
        " 'charge': {'target': 'actor', 'execution': {'type': 'external'}, 'cancelable': false, "
        "'requires': {'max_distance': 8}},"
        " 'hold': {'target': 'location', 'execution': {'type': 'external'}},"
        " 'idle': {'target': 'none', 'execution': {'type': 'external'}},"
        " 'skill': {'variants': [{'target': 'actor', 'execution': {'type': 'external'}},"
        "   {'target': 'location', 'cancelable': false, 'execution': {'type': 'external'}}]},"
        " 'slay': {'target': 'actor', 'required_range': 2, 'execution': {'type': 'attack', "
        "'spread': 5, 'period': 0.25}},"
        " 'mend': {'target': 'actor', 'required_range': 4, 'execution': {'type': 'heal', 'period': "
        "0.35}},"
        " 'walk': {'target': 'location', 'individual_locations': true, 'execution': {'type': "
        "'sequence',"
        "   'steps': [{'type': 'instant'}, {'type': 'move'}, {'type': 'wait', 'seconds': 0.4}]}},"
        " 'trail': {'target': 'none', 'required_range': 1, 'execution': {'type': 'follow'}}}",
        cancelable);
}

static json_t *random_scenario(uint64_t *random) {
    json_t *actors = json_array(), *sessions = json_array();
    json_t *scenario =
        json_of("{'muster': 1, 'seed': %d, 'settings': {'location_grid': 2}, 'script': ["
                "{'tick': 30, 'ops': [{'op': 'bookmark', 'text': 'half \\\"way\\\"\\n'}]},"
                "{'tick': 3, 'every': 40, 'ops': [{'op': 'clear_dead'}, {'op': 'spawn_wave', "
                "'prefix': 'a12',"
                " 'up_to': 1, 'scatter': 3, 'actor': {'team': 'red', 'role': 'Role.Wave'}}]},"
                "{'tick': 5, 'ops': [{'op': 'despawn', 'id': 'a1'}]}]}",
                below(random, 1000));
    for (int id = 0; id < IDS - 2; id++)
        json_array_append_new(actors, random_actor(random, id));
    for (int i = 0; i < 3; i++)
        json_array_append_new(sessions, random_session(random));
    json_put(
        scenario, "directors",
        json_of(
            "[{'name': 'd', 'squad': 'p', 'states': ["
            " {'name': 'calm', 'transitions': [{'to': 'busy', 'when': {'signal': 'go'}},"
            "   {'to': 'busy', 'when': {'after': 1, 'source': {'type': 'nearby', 'radius': 4}}}]},"
            " {'name': 'busy', 'sessions': [{'name': 'u', 'plan': 'shared', 'unit_sources': "
            "[{'type': 'nearby'}],"
            "   'target_sources': [{'type': 'nearby'}]}],"
            "  'transitions': [{'to': 'calm', 'when': {'failed': true, 'after': 0.3}}, {'to': "
            "'calm', 'when': {'last_update': 'deferred'}},"
            "   {'to': 'busy', 'when': {'after': 0.5, 'assignments_available': true}}, {'to': "
            "'calm', 'when': {'after': 2}}]}]}]"));
    json_put(scenario, "actors", actors);
    json_put(scenario, "sessions", sessions);
    json_put(scenario, "commands", random_commands(random));
    json_put(scenario, "capacity", random_capacity(random));
    json_put(scenario, "plans", json_pack("{so}", "shared", random_plan(random)));
    return scenario;
}

static json_t *as_op(const char *name, json_t *fields) {
    json_put(fields, "op", json_string(name));
    return fields;
}

static json_t *random_request(uint64_t *random) {
    choices c = choose(random);
    const char *op = ONE_OF(random, "issue", "enqueue", "enqueue", "insert_after", "insert_before");
    json_t *request = json_of("{'op': '%s', 'unit': 'a%d', 'command': '%s', 'variant': %d}", op,
                              c.a, c.command, c.small);
    bool located = strstr("hold walk", c.command) || (text_equal(c.command, "skill") && c.small);
    if (located)
        json_put(request, "location", json_of("[%d, %d]", c.x, c.y));
    else if (!text_equal(c.command, "idle"))
        json_put(request, "target", json_sprintf("a%d", c.b));
    return request;
}

static json_t *random_completion(uint64_t *random, const world *world) {
    const char *result = ONE_OF(random, "succeeded", "failed", "canceled");
    if (!world->actors.count)
        return json_of("{'op': 'signal', 'name': 'empty'}");
    const actor *unit = world->actors.items[below(random, (int)world->actors.count)];
    return json_of(
        "{'op': 'complete', 'unit': '%s', 'execution': %d, 'result': '%s', 'reason': 'stale'}",
        unit->id->text, (int)unit->current.number, result);
}

static json_t *random_actor_op(uint64_t *random) {
    choices c = choose(random);
    switch (below(random, 12)) {
    case 0:
        return json_of("{'op': 'despawn', 'id': 'a%d'}", c.a);
    case 1:
        return json_of(
            "{'op': 'update', 'id': 'a%d', 'tags': ['%s'], 'attributes': {'n%d': -999999.5}}", c.a,
            c.tag, c.small);
    case 2:
        return json_of("{'op': 'update', 'id': 'a%d', 'tags': [], 'authority': %s, 'squad': '%s'}",
                       c.a, c.flag, c.squad);
    case 3:
        return json_of("{'op': 'set_team', 'id': 'a%d', 'team': %s, 'mirror': %s}", c.a, c.team,
                       c.flag);
    case 4:
        return json_of("{'op': 'possess', 'controller': 'a%d', 'pawn': 'a%d'}", c.a, c.b);
    case 5:
        return json_of("{'op': 'set_pairs', 'unit': 'a%d', 'targets': {'a%d': %s}}", c.a, c.b,
                       c.small == 0   ? "null"
                       : c.small == 1 ? "'no path'"
                                      : "0.3");
    case 6:
    case 7:
        return json_of("{'op': 'move', 'positions': {'a%d': [%d, %d.5], 'a%d': [1e7, 0]}}", c.a,
                       c.x, c.y, c.b);
    case 8:
        return json_of("{'op': 'update', 'id': 'a%d', 'tags': [], 'authority': true}", c.a);
    default:
        return as_op("spawn", random_actor(random, c.a));
    }
}

static json_t *random_world_op(uint64_t *random) {
    choices c = choose(random);
    switch (below(random, 14)) {
    case 0:
        return json_of("{'op': 'stop_session', 'session': '%s'}", c.session);
    case 1:
        return json_of("{'op': 'replan', 'session': '%s'}", c.session);
    case 2:
        return json_pack("{ss ss so}", "op", "update_session", "session", c.session, "inline_plan",
                         random_plan(random));
    case 3:
        return json_pack("{ss so}", "op", "define", "capacity", random_capacity(random));
    case 4:
        return json_pack("{ss so}", "op", "define", "commands", random_commands(random));
    case 5:
        return json_pack("{ss s{so}}", "op", "define", "plans", "shared", random_plan(random));
    case 6:
        return json_of("{'op': 'set_list', 'name': 'l', 'items': ['a%d', {}, {'location': [%d, "
                       "%d], 'score': 0.1},"
                       " {'actor': 'a%d', 'location': [1, %d]}, {'location': [%d, 2]}]}",
                       c.a, c.x, c.y, c.b, c.x, c.y);
    case 9:
        return json_of("{'op': 'dispatch', 'units': ['a%d', 'a%d'], 'command': 'walk', 'location': "
                       "[%d, %d], 'mode': '%s'}",
                       c.a, c.b, c.x, c.y, c.small ? "enqueue" : "issue");
    case 10:
        return json_of("{'op': 'signal', 'name': 'go'}");
    case 7:
    case 8:
        return json_of("{'op': '%s_world_update'}", c.small || c.x > 0 ? "end" : "begin");
    default:
        return as_op("start_session", random_session(random));
    }
}

static json_t *random_op(uint64_t *random, const world *world) {
    int kind = below(random, 20), unit = below(random, IDS);
    if (kind < 5)
        return random_request(random);
    if (kind < 9)
        return random_completion(random, world);
    if (kind < 10)
        return json_of("{'op': '%s', 'unit': 'a%d'}",
                       ONE_OF(random, "cancel", "clear_queue", "clear_commands"), unit);
    return kind < 16 ? random_actor_op(random) : random_world_op(random);
}

/* It looks at the world, so that `complete` often hits. */
static json_t *random_tick(uint64_t *random, const world *world) {
    json_t *ops = json_array();
    for (int left = below(random, 6); left; left--)
        json_array_append_new(ops, random_op(random, world));
    return json_pack("{sf so}", "dt", 0.05 * below(random, 4), "ops", ops);
}

const tick_facts *play_input(world *world, const buffer *input) {
    const tick_facts *facts;
    ASSERT_FINE(world_tick(world, buffer_bytes(input), &facts, &cause));
    return facts;
}

game game_start(uint64_t seed) {
    game started = {.random = seed};
    started.scenario = random_scenario(&started.random);
    encode_json(started.scenario, &scenario_shape, &started.encoded);
    ASSERT_FINE(
        world_create(buffer_bytes(&started.encoded), RULES_VERSION, NULL, &started.world, &cause));
    shape_encode(&started.input, &tick_input_shape, &(tick_input){0});
    play_input(started.world, &started.input);
    return started;
}

json_t *game_step(game *game) {
    json_t *tick = random_tick(&game->random, game->world);
    encode_json(tick, &tick_input_shape, &game->input);
    play_input(game->world, &game->input);
    return tick;
}

void game_end(game *game) {
    world_destroy(game->world);
    json_decref(game->scenario);
    array_free(game->encoded);
    array_free(game->input);
}

void post_tick(host *host, int64_t world, json_t *tick) {
    buffer body = {0};
    json_print(&body, tick, false);
    spool reply = {&(buffer){0}};
    ASSERT_FINE(host_post_ticks(host, world, buffer_bytes(&body), &reply, &(int64_t){0}, &cause));
    spool_clear(&reply);
    array_free(*reply.text);
    json_decref(tick);
    array_free(body);
}
