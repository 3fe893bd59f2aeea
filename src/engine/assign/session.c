#include "engine/assign/session.h"
#include "engine/assign/source.h"
#include "engine/command/queue.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"

enum {
    SETUP_BYTES = 8 /* in the session and the record, for each that its setup is encoded in */
};

const char *const session_status_words[] = {"running", "stopped", "failed", NULL};

session *session_find(const world *world, const name *name) {
    budget_charge(world->budget, world->sessions.count / 2);
    EACH (running, world->sessions)
        if ((*running)->name == name)
            return *running;
    return NULL;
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
        array_push(world->sessions, started);
    return fault;
}

void session_end(world *world, session *session, const char *failure) {
    while (session->assigned.count) {
        actor *unit = session->assigned.items[0];
        assignment_end(world, unit, world_word(world, "session_ended"));
        queue_withdraw(world, unit, "session_ended");
    }
    if (failure)
        directors_note_failure(world, session->number);
    note_status(world, session, failure ? SESSION_FAILED : SESSION_STOPPED, failure);
    uint32_t *next_first = &world->rota_starts[ROTA_SESSIONS];
    if (*next_first < world->sessions.count &&
        session->number < world->sessions.items[*next_first]->number)
        --*next_first; /* so that it stays with the same session */
    waits_replace(world, session, NULL, 0);
    array_remove_value(world->sessions, session);
    session_destroy(session);
}

void session_destroy(session *session) {
    if (!session)
        return;
    definition_release(session->inline_plan);
    definition_release(session->sources[SIDE_UNIT]);
    definition_release(session->sources[SIDE_TARGET]);
    array_free(session->assigned);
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

void sessions_check_contexts(world *world) {
    budget_charge(world->budget, world->sessions.count);
    for (uint32_t i = 0; i < world->sessions.count;) {
        session *running = world->sessions.items[i];
        if (running->squad && running->context && running->context->gone)
            running->context = squad_leader(world, running->squad);
        const char *fault = running->squad ? NULL : context_fault(running);
        if (fault)
            session_end(world, running, fault);
        else
            i++;
    }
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
