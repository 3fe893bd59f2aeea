#include "engine/assign/session.h"
#include "engine/assign/source.h"
#include "engine/command/queue.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"

enum {
    SETUP_BYTES = 8,   /* in the session and the record, for each that its setup is encoded in */
    MOVES_A_UNIT = 32, /* of pointers in an array, for a unit of work */
};

const char *const session_status_words[] = {"running", "stopped", "failed", NULL};

session *session_find(const world *world, const name *name) {
    return name && name->number < world->named_sessions.count
               ? world->named_sessions.items[name->number]
               : NULL;
}

/* Where the session of that number is, or would be. */
static uint32_t place_of(const world *world, int64_t number) {
    uint32_t low = 0, high = world->sessions.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (world->sessions.items[middle]->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

session *session_numbered(const world *world, int64_t number) {
    uint32_t at = place_of(world, number);
    session *found = at < world->sessions.count ? world->sessions.items[at] : NULL;
    return found && found->number == number ? found : NULL;
}

const plan *session_plan(const world *world, const session *session) {
    return definition_value(session->plan ? registry_find(&world->plans, session->plan)
                                          : session->inline_plan);
}

void session_announce(world *world, const session *session, event_type type, const char *reason) {
    event told = {.session = session->name,
                  .session_number = session->number,
                  .reason = world_word(world, reason)};
    if (type == EVENT_SESSION_ENDED)
        told.result =
            world_word(world, session_status_words[reason ? SESSION_FAILED : SESSION_STOPPED]);
    facts_event(world, type, told);
}

static void note_status(world *world, const session *session, session_status status,
                        const char *reason) {
    session_fact fact = facts_of_session(session);
    fact.status = status;
    fact.reason = world_word(world, reason);
    array_push(world->facts.sessions, fact);
    session_announce(world, session,
                     status == SESSION_RUNNING ? EVENT_SESSION_STARTED : EVENT_SESSION_ENDED,
                     reason);
}

void session_encode_setup(const world *world, const session *session, buffer *out) {
    session_spec setup = {
        .plan = session->plan,
        .inline_plan = session_plan(world, session),
        .unit_sources = *(const choice_list *)session->sources[SIDE_UNIT]->value,
        .target_sources = *(const choice_list *)session->sources[SIDE_TARGET]->value,
    };
    shape_encode(out, &session_setup_shape, &setup);
}

static void note_setup(world *world, const session *session) {
    if (budget_is_out(world->budget))
        return;
    buffer encoded = {0};
    session_encode_setup(world, session, &encoded);
    budget_charge_bytes(world->budget, FACT_BYTES + SETUP_BYTES * (int64_t)encoded.count);
    bytes kept = {arena_copy(&world->scratch, encoded.items, encoded.count, 1), encoded.count};
    array_push(world->facts.setups, (setup_fact){session->number, kept});
    array_free(encoded);
}

void session_update(world *world, session *session, const session_spec *spec) {
    if (spec->plan || spec->inline_plan) {
        session->plan = spec->plan;
        definition_replace(&session->inline_plan, &plan_shape, spec->inline_plan);
        expressions_charge(world->budget, session->inline_plan);
    }
    if (spec->has_unit_sources || !session->sources[SIDE_UNIT])
        definition_replace(&session->sources[SIDE_UNIT], &unit_sources_shape, &spec->unit_sources);
    if (spec->has_target_sources || !session->sources[SIDE_TARGET])
        definition_replace(&session->sources[SIDE_TARGET], &target_sources_shape,
                           &spec->target_sources);
    note_setup(world, session);
}

static const char *start_fault(const world *world, const session *session,
                               const session_spec *spec) {
    if (!session_plan(world, session))
        return "unknown_plan";
    if (spec->squad)
        return NULL;
    if (spec->controller ? !session->controller : !session->context)
        return "unknown_actor";
    if (!session->context)
        return "no_pawn";
    return session->context->authority ? NULL : "no_authority";
}

void session_enter(world *world, session *session) {
    array_push(world->sessions, session);
    if (session->name->number >= world->named_sessions.count)
        array_resize(world->named_sessions, session->name->number + 1);
    world->named_sessions.items[session->name->number] = session;
    if (session->context)
        chain_append(&session->context->sessions, &session->at_context);
}

void session_set_context(session *session, actor *context) {
    if (session->context)
        chain_remove(&session->context->sessions, &session->at_context);
    session->context = context;
    if (context)
        chain_append(&context->sessions, &session->at_context);
}

static void leave(world *world, session *session) {
    uint32_t at = place_of(world, session->number),
             *next_first = &world->rota_starts[ROTA_SESSIONS];
    if (*next_first < world->sessions.count && at < *next_first)
        --*next_first; /* so that it stays with the same session */
    array_remove(world->sessions, at);
    budget_charge(world->budget, (world->sessions.count - at) / MOVES_A_UNIT);
    world->named_sessions.items[session->name->number] = NULL;
    session_set_context(session, NULL);
}

const char *session_start(world *world, const session_spec *spec) {
    session *started = NEW(session);
    *started = (session){
        .name = spec->name,
        .number = ++world->sessions_started,
        .start_tick = world->tick,
        .context =
            spec->squad ? squad_leader(world, spec->squad) : world_actor(world, spec->context),
        .controller = world_actor(world, spec->controller),
        .squad = spec->squad,
        .due = true,
    };
    if (started->controller)
        started->context = started->controller->pawn;
    session_update(world, started, spec);
    const char *fault = start_fault(world, started, spec);
    note_status(world, started, fault ? SESSION_FAILED : SESSION_RUNNING, fault);
    if (fault)
        session_destroy(started);
    else
        session_enter(world, started);
    return fault;
}

void session_end(world *world, session *session, const char *failure) {
    while (session->assigned.count) {
        actor *unit = CHAINED(session->assigned.first, actor, as_assigned);
        assignment_end(world, unit, world_word(world, "session_ended"));
        queue_withdraw(world, unit, "session_ended");
    }
    if (failure && session->failed)
        *session->failed = true;
    note_status(world, session, failure ? SESSION_FAILED : SESSION_STOPPED, failure);
    waits_replace(world, session, NULL, 0);
    leave(world, session);
    session_destroy(session);
}

void session_destroy(session *session) {
    if (!session)
        return;
    definition_release(session->inline_plan);
    definition_release(session->sources[SIDE_UNIT]);
    definition_release(session->sources[SIDE_TARGET]);
    waits_free(&session->waits);
    memory_free(session);
}

static const char *context_fault(const session *session) {
    const actor *context = session->context, *controller = session->controller;
    if (context->gone || (controller && controller->gone))
        return "context_lost";
    if (!context->authority)
        return "no_authority";
    return controller && controller->pawn != context ? "possession_changed" : NULL;
}

static void add_faulty(world *world, const actor *context, sorter *out) {
    if (!context)
        return;
    budget_charge(world->budget, (int64_t)SORT_WORK * context->sessions.count);
    EACH_CHAINED (running, context->sessions, session, at_context)
        if (running->squad ? context->gone : context_fault(running) != NULL)
            sorter_add(out, running->number, running);
}

/* Ending a session may start a command that runs a query, so the world's sorter won't do. */
void sessions_check_contexts(world *world, const actor *one, const actor *other) {
    sorter faulty = {0};
    add_faulty(world, one, &faulty);
    add_faulty(world, other, &faulty);
    numbered_list in_order = sorter_take(&faulty);
    EACH (each, in_order) {
        session *running = each->item;
        if (running->squad)
            session_set_context(running, squad_leader(world, running->squad));
        else
            session_end(world, running, context_fault(running));
    }
    sorter_free(&faulty);
}

void sessions_note_plan(world *world, const name *plan) {
    budget_charge(world->budget, world->sessions.count);
    EACH (running, world->sessions)
        if ((*running)->plan == plan)
            note_setup(world, *running);
}

void sessions_stop_all(world *world) {
    while (world->sessions.count)
        session_end(world, world->sessions.items[0], NULL);
}
