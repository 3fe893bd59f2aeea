/* The steps of a tick (T1, T2). */
#include "engine/assign/evaluate.h"
#include "engine/command/queue.h"
#include "engine/sim/executor.h"
#include "engine/world/state.h"
#include "engine/world/tick_hash.h"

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
    tick_hash_op(world, &op);
    world->applying = fact;
    fact.result = kind->apply(world, op.settings);
    bool amiss = fact.result.result == RESULT_REJECTED || fact.result.skipped.count;
    if (kind->about >= ABOUT_ORDERS || (amiss && kind->about != ABOUT_ITSELF))
        array_insert(world->facts.requests, place, fact);
    return fact.result;
}

static void apply_script(world *world) {
    uint32_t position = 0;
    for (const script_entry *entry; (entry = script_next(&world->script, world->tick));)
        EACH (op, entry->ops)
            apply(world, *op, ORIGIN_SCRIPT, position++);
}

#define APPLY_ALL(kind, list)                                                                      \
    for (uint32_t i = 0; i < (list).count; i++)                                                    \
    apply(world, (choice){&(kind).shape, &(list).items[i]}, ORIGIN_SCENARIO, i)

static void apply_scenario(world *world) {
    scenario *given = &world->scenario;
    APPLY_ALL(add_cover_op, given->cover);
    APPLY_ALL(add_smart_object_op, given->smart_objects);
    APPLY_ALL(spawn_op, given->actors);
    apply_script(world);
    APPLY_ALL(start_probe_op, given->probes);
    APPLY_ALL(start_session_op, given->sessions);
}

static void play(world *world, tick_input *input) {
    if (input->baked.count)
        apply(world, (choice){&set_sectors_op.shape, &input->baked}, ORIGIN_SCENARIO, 0);
    if (world->tick == 0)
        apply(world, (choice){&define_op.shape, &world->scenario.defined}, ORIGIN_SCENARIO, 0);
    EACH (op, input->defined)
        apply(world, *op, ORIGIN_SCENARIO, 0);
    if (world->tick == 0)
        apply_scenario(world);
    else
        apply_script(world);

    tick_reply *reply = &world->facts.reply;
    reply->results.items = TAKE(&world->scratch, op_result, input->ops.count);
    for (uint32_t i = 0; i < input->ops.count; i++)
        reply->results.items[reply->results.count++] =
            apply(world, input->ops.items[i], ORIGIN_POSTED, i);

    /* A policy may look at anything, so it is asked again before each thing that uses teams. */
    if (world->team_policy)
        teams_refresh(world);
    EACH (unit, world->actors) {
        queue_watch(world, *unit);
        executor_advance(world, *unit, input->dt);
    }
    if (world->team_policy)
        teams_refresh(world);
    tactics_step(world);
    directors_step(world);
    evaluate_due_sessions(world);
}

status world_tick(world *world, bytes encoded, const tick_facts **out, error *error) {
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
    if (input.finish)
        sessions_stop_all(world);
    else
        play(world, &input);
    facts->reply.events.items = facts->events.items;
    facts->reply.events.count = facts->events.count;
    facts->hash = world->hash = tick_hash(world);
    *out = facts;
    return STATUS_OK;
}
