/* Plays one tick: the script's ops and the posted ones, then running commands, tactics, directors
 * and sessions, and last the hash (rules T1 and T2). Replay depends on that order. The whole input
 * is decoded before any op applies, so a malformed op refuses the tick rather than half playing
 * it. */
#include "engine/assign/evaluate.h"
#include "engine/assign/session.h"
#include "engine/command/executor.h"
#include "engine/command/queue.h"
#include "engine/state/state.h"
#include "engine/tactics/obstacles.h"
#include "engine/tactics/tactics.h"
#include "engine/tick/ops.h"
#include "engine/tick/scenario.h"
#include "engine/tick/script.h"
#include "engine/tick/tick_hash.h"
#include "engine/tick/world.h"

#include <inttypes.h>

enum {
    OP_WORK = 50,
    OP_BYTE_WORK = 4, /* for reading, hashing and copying it */
    ACTOR_WORK = 8,   /* for the passes that every tick makes over them all */
};

/* What a scenario lists has limits of its own, and an obstacle is in the tick's sectors already. */
static bool fits_budget(world *world, const choice *op, request_origin origin) {
    if (origin == ORIGIN_SCENARIO || obstacles_concern(op))
        return !budget_is_out(world->budget);
    return budget_admits(world->budget);
}

static op_result apply(world *world, choice op, request_origin origin, uint32_t position) {
    const op_kind *kind = (const op_kind *)op.shape;
    request_fact fact = {origin, op.shape->name, .position = position};
    if (kind->about == ABOUT_REQUEST)
        fact.request = *(const request *)op.settings;
    else if (kind->about == ABOUT_SESSION)
        fact.session = *(const name *const *)op.settings;
    else if (kind->about >= ABOUT_ACTOR)
        fact.request.unit = *(const name *const *)op.settings;

    /* The op's own fact goes before those of whatever it sets off. */
    uint32_t place = world->facts.requests.count;
    bool fits = fits_budget(world, &op, origin);
    uint32_t hashed = world->hashed.count;
    tick_hash_op(world, &op);
    budget_charge(world->budget, OP_WORK + (int64_t)(world->hashed.count - hashed) * OP_BYTE_WORK);
    world->applying = fact;
    fact.result = fits ? kind->apply(world, op.settings) : op_rejected(world, OVER_BUDGET);
    bool amiss = fact.result.result == RESULT_REJECTED || fact.result.skipped.count;
    if (kind->about >= ABOUT_ORDERS || (amiss && (kind->about != ABOUT_ITSELF || !fits)))
        facts_request(world, place, fact);
    return fact.result;
}

static void apply_script(world *world) {
    uint32_t position = 0;
    budget_begin_step(world->budget);
    for (const script_entry *entry; (entry = script_next(world->script, world->tick));)
        EACH (op, entry->ops)
            apply(world, *op, ORIGIN_SCRIPT, position++);
}

#define APPLY_ALL(kind, list)                                                                      \
    for (uint32_t i = 0; i < (list).count; i++)                                                    \
    apply(world, (choice){&(kind).shape, &(list).items[i]}, ORIGIN_SCENARIO, i)

static void apply_scenario(world *world) {
    scenario *given = world->scenario;
    APPLY_ALL(add_cover_op, given->cover);
    APPLY_ALL(add_smart_object_op, given->smart_objects);
    APPLY_ALL(spawn_op, given->actors);
    apply_script(world);
    APPLY_ALL(start_probe_op, given->probes);
    APPLY_ALL(start_session_op, given->sessions);
}

static void advance_commands(world *world, int64_t dt) {
    rota turns = rota_begin(world, ROTA_COMMANDS, world->actors.count);
    while (rota_next(&turns)) {
        actor *unit = world->actors.items[turns.at];
        if (unit->current.number && rota_admits(&turns, unit->id)) {
            queue_watch(world, unit);
            executor_advance(world, unit, dt);
        }
    }
    rota_end(&turns);
}

static void play(world *world, tick_input *input) {
    if (input->baked.count)
        apply(world, (choice){&set_sectors_op.shape, &input->baked}, ORIGIN_SCENARIO, 0);
    if (world->tick == 0)
        apply(world, (choice){&define_op.shape, &world->scenario->defined}, ORIGIN_SCENARIO, 0);
    EACH (op, input->defined)
        apply(world, *op, ORIGIN_SCENARIO, 0);
    if (world->tick == 0)
        apply_scenario(world);
    else
        apply_script(world);

    budget_charge(world->budget, (int64_t)world->actors.count * ACTOR_WORK);
    budget_begin_step(world->budget);
    tick_reply *reply = &world->facts.reply;
    reply->results.items = TAKE(&world->scratch, op_result, input->ops.count);
    for (uint32_t i = 0; i < input->ops.count; i++)
        reply->results.items[reply->results.count++] =
            apply(world, input->ops.items[i], ORIGIN_POSTED, i);
    actors_sweep(world);

    /* A policy may look at anything, so it is asked again before each thing that uses teams. */
    if (world->team_policy)
        teams_refresh(world);
    advance_commands(world, input->dt);
    if (world->team_policy)
        teams_refresh(world);
    tactics_step(world);
    directors_step(world);
    evaluate_due_sessions(world);
}

static void finish(world *world, const tick_input *input) {
    tick_reply *reply = &world->facts.reply;
    reply->results.items = TAKE(&world->scratch, op_result, input->ops.count);
    for (uint32_t i = 0; i < input->ops.count; i++)
        if (input->ops.items[i].shape == &report_op.shape)
            reply->results.items[reply->results.count++] =
                apply(world, input->ops.items[i], ORIGIN_POSTED, i);
    sessions_stop_all(world);
}

/* Rules 1 have no way to turn work down, so under them a tick that was cut can't stand. */
static status close_budget(world *world, error *error) {
    budget used = *world->budget;
    budget_open(world->budget, SPENDING_UNLIMITED);
    world->cost = used.spent;
    bool out = budget_is_out(&used);
    if (!out && !(used.cut && world->rules == RULES_1))
        return STATUS_OK;
    bool work =
        used.spent.work / (used.whole.work / 64) > used.spent.bytes / (used.whole.bytes / 64);
    return FAIL(error, STATUS_TOO_LARGE, OVER_BUDGET,
                "tick %" PRId64 " needs more %s than a tick's budget, %s", world->tick,
                work ? "work" : "memory",
                out ? "in a change that can't be put off; spread it over several ticks"
                    : "and under rules 1 nothing can be put off; spread it over several ticks, or "
                      "play the scenario as a new world");
}

static status tick_within(world *world, spending allowance, bytes encoded, const tick_facts **out,
                          error *error) {
    tick_facts *facts = &world->facts;
    facts_clear(facts);
    arena_reset(&world->scratch);
    if (world->tactics.level)
        level_forget_changes(world->tactics.level);
    tick_input input;
    TRY(shape_decode_all(encoded, (shape_home){&world->scratch, &world->names, world->extensions},
                         &tick_input_shape, &input, error));

    facts->tick = ++world->tick;
    facts->time_us = world->time_us += input.dt;
    /* A world can always be finished: that costs no more than it holds. */
    budget_open(world->budget, input.finish ? SPENDING_UNLIMITED : allowance);
    if (input.finish)
        finish(world, &input);
    else
        play(world, &input);
    TRY(close_budget(world, error));
    facts->reply.events.items = facts->events.items;
    facts->reply.events.count = facts->events.count;
    facts->hash = world->hash = tick_hash(world);
    *out = facts;
    return STATUS_OK;
}

status world_tick(world *world, bytes input, const tick_facts **out, error *error) {
    return tick_within(world, world->allowance, input, out, error);
}

status world_tick_again(world *world, bytes input, const tick_facts **out, error *error) {
    return tick_within(world, world->rules == RULES_1 ? SPENDING_UNLIMITED : world->allowance,
                       input, out, error);
}
