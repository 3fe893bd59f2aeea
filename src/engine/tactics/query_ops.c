/* Queries that a game asks for: once, as an op, or again and again, as a probe. */
#include "engine/state/state.h"
#include "engine/tactics/query.h"
#include "engine/tactics/query_run.h"
#include "engine/tactics/tactics.h"

// clang-format off
#define ASKING_FIELDS                                                                              \
    {FIELD(probe_spec, unit, name_shape), .required = true, .help = "The querier."},               \
    {FIELD(probe_spec, query, query_shape), .required = true, .help = "What to ask."},             \
    {FIELD(probe_spec, threat, threat_shape), .help = "The querier's own, by default."},           \
    {FIELD(probe_spec, claim_best, flag_shape),                                                    \
     .help = "The querier claims the best result that it can."}
// clang-format on

static const query_run *ask(world *world, const probe_spec *asked, asker origin, bool *claimed) {
    const query_run *run = query_perform(
        world, &(query_request){&asked->query, asked->unit, asked->threat, origin, asked->name});
    *claimed = asked->claim_best && run->results.count &&
               query_claim_best(world, world_actor(world, asked->unit), run);
    return run;
}

static bool query_known(const world *world, const query *query) {
    return !query->preset || query_is_preset(query->preset) ||
           registry_find(&world->tactics.queries, query->preset);
}

static op_result apply_query(world *world, const void *fields) {
    const probe_spec *asked = fields;
    const actor *unit = world_actor(world, asked->unit);
    if (!unit)
        return op_rejected(world, "unknown_actor");
    if (!query_known(world, &asked->query))
        return op_rejected(world, "unknown_query");
    bool claimed;
    const query_run *run = ask(world, asked, ASKED_BY_OP, &claimed);
    op_result result = {RESULT_OK, .run = run->number};
    if (run->result != RUN_FOUND)
        result.reason = world_word(world, run_result_words[run->result]);
    result.points.items = TAKE(&world->scratch, result_point, run->results.count);
    result.has_points = GIVEN;
    EACH (best, run->results)
        result.points.items[result.points.count++] =
            (result_point){(*best)->position, (*best)->score, (*best)->actor, (*best)->spot, GIVEN};
    if (claimed)
        op_note_claim(world, &result, unit);
    return result;
}

static const field query_fields[] = {ASKING_FIELDS, {0}};
const op_kind query_op = {
    {OBJECT("query", probe_spec, query_fields),
     .help = "Runs a query. The result has its `run`, its `points`, best first, and any `claim`; "
             "with no points, `reason` says why. Rejected as `unknown_actor` or `unknown_query`."},
    apply_query,
    ABOUT_ACTOR};

const field probe_fields[] = {
    {FIELD(probe_spec, name, name_shape), .required = true, .help = "Unique among probes."},
    ASKING_FIELDS,
    {FIELD(probe_spec, interval, interval_shape), .fallback = TIME_SCALE / 2,
     .help = "Between its runs."},
    {0},
};
const shape probe_shape = {OBJECT("probe", probe_spec, probe_fields),
                           .help = "A query that repeats, for trying one out."};

static uint32_t find_probe(const world *world, const name *name) {
    budget_charge(world->budget, world->tactics.probes.count);
    for (uint32_t i = 0; i < world->tactics.probes.count; i++)
        if (((const probe_spec *)world->tactics.probes.items[i].definition->value)->name == name)
            return i;
    return NO_INDEX;
}

static op_result apply_start_probe(world *world, const void *fields) {
    const probe_spec *spec = fields;
    if (find_probe(world, spec->name) != NO_INDEX)
        return op_rejected(world, "name_in_use");
    if (!query_known(world, &spec->query))
        return op_rejected(world, "unknown_query");
    if (world->tactics.probes.count >= PROBES_MAX)
        return op_rejected(world, "too_many_probes");
    array_push(world->tactics.probes,
               (probe){definition_create(&probe_shape, spec), world->time_us});
    return OP_OK;
}

const op_kind start_probe_op = {
    {OBJECT("start_probe", probe_spec, probe_fields),
     .help = "Runs a query on this tick, and again after each interval. Rejected as "
             "`name_in_use`, `unknown_query` or `too_many_probes`."},
    apply_start_probe,
    ABOUT_NOTHING};

static op_result apply_stop_probe(world *world, const void *fields) {
    uint32_t at = find_probe(world, ((const probe_spec *)fields)->name);
    if (at == NO_INDEX)
        return op_rejected(world, "unknown_probe");
    definition_release(world->tactics.probes.items[at].definition);
    array_remove(world->tactics.probes, at);
    return OP_OK;
}

static const field stop_fields[] = {
    {FIELD(probe_spec, name, name_shape), .required = true, .help = "The probe."},
    {0},
};
const op_kind stop_probe_op = {
    {OBJECT("stop_probe", probe_spec, stop_fields),
     .help = "Stops a probe, and leaves any claim. Rejected as `unknown_probe`."},
    apply_stop_probe,
    ABOUT_NOTHING};

void probes_step(world *world) {
    rota turns = rota_begin(world, ROTA_PROBES, world->tactics.probes.count);
    while (rota_next(&turns)) {
        probe *running = &world->tactics.probes.items[turns.at];
        const probe_spec *spec = running->definition->value;
        if (world->time_us < running->due_us || !rota_admits(&turns, spec->name))
            continue;
        running->due_us = world->time_us + spec->interval;
        ask(world, spec, ASKED_BY_PROBE, &(bool){0});
    }
    rota_end(&turns);
}
