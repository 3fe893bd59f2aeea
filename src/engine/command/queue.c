#include "engine/command/queue.h"

#include "engine/command/executor.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"

static op_result start(world *world, const order *order, const session *issuer) {
    actor *unit = order->unit;
    unit->current = (execution){
        .number = ++world->executions,
        .request = order->request,
        .definition = definition_hold(order->definition),
        .command = order->command,
        .target = order->target,
        .start_tick = world->tick,
        .session_number = issuer ? issuer->number : 0,
    };
    actor_touch(world, unit, CHANGED_ORDERS);
    actor_begin_pursuit(unit);
    array_push(world->facts.executions, facts_of_execution(&unit->current));
    facts_event(world, EVENT_COMMAND_STARTED,
                (event){order->request, .execution = unit->current.number,
                        .session = issuer ? issuer->name : NULL,
                        .session_number = unit->current.session_number});
    op_result started = {RESULT_STARTED, .execution = unit->current.number};
    if (!issuer)
        queue_launch(world, unit);
    return started;
}

void queue_launch(world *world, actor *unit) {
    if (!executor_start(world, unit))
        queue_end(world, unit, COMMAND_FAILED, world_word(world, "start_failed"));
}

/* Ends the current command and the assignment that follows it, and leaves the queue alone. */
static void stop(world *world, actor *unit, command_result result, const name *reason) {
    executor_cancel(world, unit);
    execution ended = unit->current;
    const name *word = world_word(world, command_result_words[result]);
    actor_end_pursuit(unit);
    unit->current = (execution){0};
    unit->last = (last_result){ended.number, ended.request.command, reason, result};
    actor_touch(world, unit, CHANGED_ORDERS);

    execution_fact fact = facts_of_execution(&ended);
    fact.ended = true;
    fact.result = result;
    fact.reason = reason;
    array_push(world->facts.executions, fact);
    facts_event(
        world, EVENT_COMMAND_ENDED,
        (event){
            .request.unit = unit->id, .execution = ended.number, .result = word, .reason = reason});
    if (result == COMMAND_FAILED)
        assignment_cool_down(world, unit);
    assignment_end(world, unit, word);
    definition_release(ended.definition);
}

static void cancel(world *world, actor *unit, const char *reason) {
    stop(world, unit, COMMAND_CANCELED, world_word(world, reason));
}

static void announce_queue(world *world, actor *unit) {
    actor_touch(world, unit, CHANGED_ORDERS);
    facts_event(world, EVENT_QUEUE_CHANGED,
                (event){.request.unit = unit->id, .waiting = unit->queue.count});
}

static void note_waiting(world *world, const request *request, op_result result) {
    facts_request(
        world, world->facts.requests.count,
        (request_fact){ORIGIN_QUEUE, .position = -1, .request = *request, .result = result});
}

static void note_dropped(world *world, const request *request, const char *reason) {
    note_waiting(world, request, (op_result){RESULT_DROPPED, .reason = world_word(world, reason)});
}

static bool drop_waiting(world *world, actor *unit, const char *reason, bool keep_replacement) {
    uint32_t before = unit->queue.count;
    unit->queue.count = 0;
    for (uint32_t i = 0; i < before; i++) {
        if (keep_replacement && unit->queue.items[i].replacement)
            unit->queue.items[unit->queue.count++] = unit->queue.items[i];
        else
            note_dropped(world, &unit->queue.items[i].request, reason);
    }
    if (unit->queue.count != before)
        announce_queue(world, unit);
    return unit->queue.count != before;
}

bool queue_clear(world *world, actor *unit, const char *reason) {
    return drop_waiting(world, unit, reason, false);
}

/* Starts the first waiting request that still passes its checks. */
static void go_on(world *world, actor *unit) {
    while (!unit->gone && !unit->current.number && unit->queue.count &&
           !budget_is_out(world->budget)) {
        request next = unit->queue.items[0].request;
        array_remove(unit->queue, 0);
        announce_queue(world, unit);
        order order;
        const char *fault = request_check(world, &next, &order);
        if (fault) {
            note_dropped(world, &next, fault);
        } else {
            note_waiting(world, &next,
                         (op_result){RESULT_STARTED, .execution = world->executions + 1});
            start(world, &order, NULL);
        }
    }
}

static op_result wait_at(world *world, const order *order, uint32_t place, bool replacement) {
    actor *unit = order->unit;
    if (unit->queue.count >= QUEUE_MAX)
        return op_rejected(world, "queue_full");
    array_insert(unit->queue, place, (waiting){order->request, replacement});
    announce_queue(world, unit);
    return (op_result){.result = RESULT_QUEUED};
}

op_result queue_issue(world *world, const order *order, const session *issuer) {
    actor *unit = order->unit;
    if (unit->current.number) {
        if (request_identical(&unit->current.request, &order->request) && !unit->queue.count &&
            !unit->assignment.number)
            return (op_result){.result = RESULT_NO_CHANGE};
        queue_clear(world, unit, "replaced");
        if (!unit->current.command->cancelable)
            return wait_at(world, order, 0, true);
        cancel(world, unit, "replaced");
    }
    return start(world, order, issuer);
}

op_result queue_append(world *world, const order *order) {
    const actor *unit = order->unit;
    return unit->current.number ? wait_at(world, order, unit->queue.count, false)
                                : start(world, order, NULL);
}

op_result queue_insert_after(world *world, const order *order) {
    return order->unit->current.number ? wait_at(world, order, 0, false)
                                       : start(world, order, NULL);
}

op_result queue_insert_before(world *world, const order *order) {
    actor *unit = order->unit;
    if (unit->current.number) {
        if (!unit->current.command->cancelable)
            return op_rejected(world, "uncancelable");
        cancel(world, unit, "preempted");
    }
    return start(world, order, NULL);
}

/* The current command must have a `success`. */
static bool success_holds(const world *world, const actor *unit) {
    const success *success = unit->current.command->success;
    return match_holds_for(world->budget, success->unit, unit) &&
           (!unit->current.target ||
            match_holds_for(world->budget, success->target, unit->current.target));
}

void queue_end(world *world, actor *unit, command_result result, const name *reason) {
    bool carries_on = result == COMMAND_SUCCEEDED ||
                      (result == COMMAND_CANCELED &&
                       (!unit->current.command->success || success_holds(world, unit)));
    stop(world, unit, result, reason);
    if (!carries_on)
        drop_waiting(world, unit,
                     result == COMMAND_FAILED ? "previous_failed" : "previous_canceled", true);
    go_on(world, unit);
}

void queue_withdraw(world *world, actor *unit, const char *reason) {
    if (!unit->current.command->cancelable)
        return;
    cancel(world, unit, reason);
    go_on(world, unit);
}

void queue_end_unfit(world *world, actor *unit, const char *reason) {
    if (unit->current.command->success && success_holds(world, unit))
        queue_end(world, unit, COMMAND_SUCCEEDED, NULL);
    else
        queue_end(world, unit, COMMAND_CANCELED, world_word(world, reason));
}

static bool same_executor(world *world, const command *a, const command *b) {
    buffer one = {0}, other = {0};
    shape_encode(&one, &executor_shape, &a->execution);
    shape_encode(&other, &executor_shape, &b->execution);
    bool same = bytes_equal(buffer_bytes(&one), buffer_bytes(&other));
    budget_charge(world->budget, INT64_C(4) * (one.count + other.count));
    array_free(one);
    array_free(other);
    return same;
}

void queue_redefine(world *world, actor *unit) {
    execution *current = &unit->current;
    definition *defined = registry_find(&world->commands, current->request.command);
    int64_t variant = current->request.variant;
    const command *now = command_variant(defined->value, &variant);
    if (!now || variant != current->request.variant || request_type_fault(now, &current->request)) {
        queue_end(world, unit, COMMAND_CANCELED, world_word(world, "requirements_lost"));
        return;
    }
    bool carries_on = same_executor(world, current->command, now);
    if (!carries_on)
        executor_cancel(world, unit);
    definition_hold(defined);
    definition_release(current->definition);
    current->definition = defined;
    current->command = now;
    if (carries_on)
        return;
    current->state = (executor_state){0};
    current->pick = (pick_made){0};
    queue_launch(world, unit);
}

void queue_abandon(world *world, actor *unit) {
    queue_clear(world, unit, "despawned");
    if (unit->current.number)
        cancel(world, unit, "despawned");
}

void queue_watch(world *world, actor *unit) {
    const execution *current = &unit->current;
    if (current->number && (request_obey_fault(world, current->command, unit) ||
                            request_target_fault(world, current->command, unit, current->target)))
        queue_end_unfit(world, unit, "requirements_lost");
}
