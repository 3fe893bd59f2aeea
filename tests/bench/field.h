/* A world of one session, whose units may each attack any of its targets. */
#pragma once

#include "base/random.h"
#include "bench.h"
#include "engine/assign/evaluation.h"
#include "engine/tick/ops.h"
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"

typedef struct {
    int units, targets, capacity;
    const char *allocator;
    double unit_side;    /* of the square that the units are in; the targets' is FIELD_SIDE */
    double keep_current; /* with 0, every tick solves the whole problem afresh */
} field_plan;

#define FIELD_SIDE 1000.0

static inline json_t *field_actor(uint64_t *random, bool unit, int number, double side) {
    int64_t most = (int64_t)(side * LENGTH_SCALE);
    double x = (double)random_between(random, 0, most), y = (double)random_between(random, 0, most);
    return json_pack("{so ss s[ff] s{ss}}", "id", json_sprintf("%c%d", unit ? 'u' : 't', number),
                     "team", unit ? "blue" : "red", "position", x / LENGTH_SCALE, y / LENGTH_SCALE,
                     "intents", "Intent.Engage", "attack");
}

static inline json_t *field_scenario(field_plan plan) {
    uint64_t random = 1;
    json_t *actors = json_array(), *ids[2] = {json_array(), json_array()};
    for (int i = 0; i < plan.units + plan.targets; i++) {
        bool unit = i < plan.units;
        json_t *made = field_actor(&random, unit, i, unit ? plan.unit_side : FIELD_SIDE);
        json_array_append(ids[!unit], json_object_get(made, "id"));
        json_array_append_new(actors, made);
    }
    json_t *attack = json_pack("{s{ss} ss sf s{s{s[s]} s[s]}}", "execution", "type", "external",
                               "target", "actor", "acquisition_radius", FIELD_SIDE * 1.5,
                               "requires", "target", "none", "State.Dead", "attitude", "hostile");
    json_t *session =
        json_pack("{ss ss s{sf s[{ss ss s{ss} s{sf}}]} s[{ss so}] s[{ss so}]}", "name", "all",
                  "context", "u0", "inline_plan", "interval", 0.1, "batches", "name", "engage",
                  "intent", "Intent.Engage", "allocator", "type", plan.allocator,
                  "score_adjustment", "keep_current", plan.keep_current, "unit_sources", "type",
                  "actors", "ids", ids[0], "target_sources", "type", "actors", "ids", ids[1]);
    return json_pack("{si s{si} s{so} so s[o]}", "muster", 1, "capacity", "default", plan.capacity,
                     "commands", "attack", attack, "actors", actors, "sessions", session);
}

static inline status field_create(field_plan plan, world **out, error *error) {
    buffer scenario = {0};
    status status = encode(field_scenario(plan), &scenario_shape, &scenario, error);
    if (!status)
        status = world_create(buffer_bytes(&scenario), RULES_VERSION, NULL, out, error);
    array_free(scenario);
    return status;
}

/* Plays a tick on which the session evaluates, and gives its batch and the time taken. */
static inline status field_tick(world *world, const batch_facts **batch, double *took_us,
                                error *error) {
    buffer input = {0};
    const tick_facts *facts;
    TRY(encode(json_pack("{sf s[]}", "dt", 0.1, "ops"), &tick_input_shape, &input, error));
    double start_us = now_us();
    status status = world_tick(world, buffer_bytes(&input), &facts, error);
    *took_us = now_us() - start_us;
    array_free(input);
    if (!status)
        *batch = facts->evaluations.items[0].batches.items;
    return status;
}
