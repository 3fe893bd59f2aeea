/* Times four named terms beside LuaJIT computing the same four, and checks that the two agree.
 *
 * Muster's time is what the terms add to a whole tick, so it includes keeping each term and each
 * input for the record. LuaJIT is timed two ways: as a game's scoring hook, which C calls for each
 * pair; and with both loops inside Lua, which is the best that it can do. Each is the quickest of
 * many rounds, taken in turn. */
#include "field.h"

#include <luajit-2.1/lauxlib.h>
#include <luajit-2.1/lualib.h>

enum {
    TERMS = 4,
    PAIRS_TIMED = 30000000,
    RANGE = 400
};

static const char terms[] = "{\"in_reach\": \"0.5 * (distance <= unit.range)\","
                            " \"patience\": \"min(waited / 60, 1)\","
                            " \"retaliate\": \"0.4 * aims_at(target, unit)\","
                            " \"wounded\": \"1 - target.health / target.max_health\"}";

static const char lua_source[] =
    "local sqrt, min = math.sqrt, math.min\n"
    "local function terms(unit, target)\n"
    "  local dx, dy, dz = unit.x - target.x, unit.y - target.y, unit.z - target.z\n"
    "  return 0.5 * (sqrt(dx * dx + dy * dy + dz * dz) <= unit.range and 1 or 0),\n"
    "         min(target.waited / 60, 1), 0.4 * (target.aim == unit.number and 1 or 0),\n"
    "         1 - target.health / target.max_health\n"
    "end\n"
    "return terms, function(actors, units, count)\n"
    "  local sum = 0\n"
    "  for u = 1, units do for t = units + 1, count do\n"
    "    local a, b, c, d = terms(actors[u], actors[t])\n"
    "    sum = sum + a + b + c + d\n"
    "  end end\n"
    "  return sum\n"
    "end";

/* On Lua's stack. */
enum {
    HOOK = 1,
    LOOPS,
    ACTORS
};

static status create(field_plan plan, bool with_terms, world **out, error *error) {
    json_t *scenario = field_scenario(plan), *actor;
    size_t i;
    json_array_foreach (json_object_get(scenario, "actors"), i, actor) {
        json_put(
            actor, "attributes",
            json_pack("{si si si}", "range", RANGE, "health", 1 + (int)i % 97, "max_health", 100));
        json_put(actor, "aims_at", json_sprintf("u%d", (int)i % plan.units));
    }
    json_t *session = json_array_get(json_object_get(scenario, "sessions"), 0),
           *batch = json_array_get(
               json_object_get(json_object_get(session, "inline_plan"), "batches"), 0);
    json_put(batch, "min_score", json_integer(9999)); /* so that no allocator's time is in it */
    if (with_terms)
        json_put(batch, "terms", json_loads(terms, 0, NULL));
    buffer encoded = {0};
    status status = encode(scenario, &scenario_shape, &encoded, error);
    if (!status)
        status = world_create(buffer_bytes(&encoded), RULES_VERSION, NULL, out, error);
    array_free(encoded);
    return status;
}

static void set_number(lua_State *lua, const char *key, double value) {
    lua_pushnumber(lua, value);
    lua_setfield(lua, -2, key);
}

static void push_actors(lua_State *lua, const world *world, int64_t waited_us) {
    lua_settop(lua, LOOPS);
    lua_newtable(lua);
    EACH (each, world->actors) {
        const actor *own = *each;
        lua_newtable(lua);
        set_number(lua, "x", (double)own->position.x / LENGTH_SCALE);
        set_number(lua, "y", (double)own->position.y / LENGTH_SCALE);
        set_number(lua, "z", (double)own->position.z / LENGTH_SCALE);
        set_number(lua, "number", (double)own->number);
        set_number(lua, "aim", (double)input_aim(world, own));
        set_number(lua, "waited", (double)waited_us / TIME_SCALE);
        EACH (held, own->attributes)
            set_number(lua, held->key->text, (double)held->value / AMOUNT_SCALE);
        lua_rawseti(lua, ACTORS, (int)own->number);
    }
}

/* Each gives the sum of every term of every pair. */

static double call_hook(lua_State *lua, field_plan plan) {
    double sum = 0;
    for (int unit = 1; unit <= plan.units; unit++) {
        for (int target = plan.units + 1; target <= plan.units + plan.targets; target++) {
            lua_pushvalue(lua, HOOK);
            lua_rawgeti(lua, ACTORS, unit);
            lua_rawgeti(lua, ACTORS, target);
            lua_call(lua, 2, TERMS);
            for (int term = 1; term <= TERMS; term++)
                sum += lua_tonumber(lua, -term);
            lua_pop(lua, TERMS);
        }
    }
    return sum;
}

static double call_loops(lua_State *lua, field_plan plan) {
    lua_pushvalue(lua, LOOPS);
    lua_pushvalue(lua, ACTORS);
    lua_pushinteger(lua, plan.units);
    lua_pushinteger(lua, plan.units + plan.targets);
    lua_call(lua, 3, 1);
    double sum = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return sum;
}

static double sum_terms(const pair_table *table) {
    double sum = 0;
    EACH (row, table->units)
        for (uint32_t pair = row->first; pair < row->first + row->count; pair++)
            for (uint32_t term = USUAL_TERMS; term < table->terms.count; term++)
                sum += pair_table_term(table, row, pair, term);
    return sum / AMOUNT_SCALE;
}

typedef struct {
    double plain, named, hook, loops;
} times;

static double time_lua(double call(lua_State *, field_plan), lua_State *lua, field_plan plan) {
    double start_us = now_us();
    call(lua, plan);
    return now_us() - start_us;
}

static status race(field_plan plan, world *worlds[2], lua_State *lua, times *best, error *error) {
    const batch_facts *batch;
    int pairs = plan.units * plan.targets;
    double took_us;
    TRY(field_tick(worlds[1], &batch, &took_us, error));
    int64_t began_us = worlds[1]->time_us;
    push_actors(lua, worlds[1], 0);
    for (int round = 0; round < MIN(PAIRS_TIMED / pairs, 20000); round++) {
        TRY(field_tick(worlds[0], &batch, &took_us, error));
        best->plain = MIN(best->plain, took_us);
        TRY(field_tick(worlds[1], &batch, &took_us, error));
        best->named = MIN(best->named, took_us);
        took_us = time_lua(call_hook, lua, plan);
        best->hook = MIN(best->hook, took_us);
        took_us = time_lua(call_loops, lua, plan);
        best->loops = MIN(best->loops, took_us);
    }
    push_actors(lua, worlds[1], worlds[1]->time_us - began_us);
    double own = sum_terms(&batch->pairs), most = pairs * 1e-4;
    if (fabs(own - call_hook(lua, plan)) > most || fabs(own - call_loops(lua, plan)) > most)
        return REFUSE(error, "wrong", "the terms add up to %f, and to %f in Lua", own,
                      call_hook(lua, plan));
    return STATUS_OK;
}

static status run(int units, int targets, error *error) {
    field_plan plan = {units, targets, 1, "greedy", FIELD_SIDE};
    world *worlds[2] = {NULL, NULL};
    times best = {INFINITY, INFINITY, INFINITY, INFINITY};
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    status status = luaL_dostring(lua, lua_source)
                        ? REFUSE(error, "lua", "%s", lua_tostring(lua, -1))
                        : create(plan, false, &worlds[0], error);
    if (!status && !(status = create(plan, true, &worlds[1], error)))
        status = race(plan, worlds, lua, &best, error);
    lua_close(lua);
    world_destroy(worlds[0]);
    world_destroy(worlds[1]);
    TRY(status);
    double each = 1e3 / (units * targets), own_us = best.named - best.plain;
    char title[64];
    snprintf(title, sizeof title, "Four terms, %d units and %d targets", units, targets);
    show(title, own_us * each, "ns a pair", NULL, false);
    show("  LuaJIT, called for each pair", best.hook * each, "ns a pair", NULL, false);
    show("  that over Muster", best.hook / own_us, "", "at least 5", best.hook >= 5 * own_us);
    show("  LuaJIT, with the loops in Lua", best.loops * each, "ns a pair", NULL, false);
    show("  that over Muster", best.loops / own_us, "", NULL, false);
    return STATUS_OK;
}

int main(void) {
    json_setup();
    error error;
    if (!run(1000, 1000, &error) && !run(8, 25, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", error.pointer, error.message);
    return EXIT_FAILURE;
}
