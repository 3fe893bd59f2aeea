/* Directors as they run. They step before sessions evaluate, so a state's sessions evaluate on the
 * tick that it is entered, and their outputs are tested from the next. */
#include "engine/sim/director.h"
#include "engine/assign/evaluation.h"
#include "engine/assign/session.h"
#include "engine/assign/source.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"

void directors_signal(world *world, const name *signal) {
    array_push(world->signals, signal);
    facts_event(world, EVENT_SIGNAL, (event){.name = signal});
}

static const director_state *state_of(const director *running) {
    return &running->spec->states.items[running->state];
}

bool directors_own_session(const world *world, const name *session) {
    EACH (running, world->directors) {
        EACH (state, running->spec->states) {
            budget_charge(world->budget, 1 + state->sessions.count);
            if (director_find_session(state, session) != NO_INDEX)
                return true;
        }
    }
    return false;
}

void director_adopt(world *world, director *running, uint32_t index) {
    session *owned = session_numbered(world, running->sessions[index].number);
    if (owned)
        owned->failed = &running->sessions[index].failed;
}

/* NULL once it has ended, even if another session has its name now. */
static session *owned_session(const world *world, const director *running, uint32_t index) {
    session *found = session_find(world, state_of(running)->sessions.items[index].name);
    return found && found->number == running->sessions[index].number ? found : NULL;
}

static const actor *context_of(const world *world, const director_spec *spec) {
    if (spec->squad)
        return squad_leader(world, spec->squad);
    const actor *controller = world_actor(world, spec->controller);
    return controller ? controller->pawn : world_actor(world, spec->context);
}

static bool signalled(const world *world, const name *signal) {
    index_probe probe = index_find(&world->signal_index, name_hash(signal));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (world->signals.items[at] == signal)
            return true;
    return false;
}

static bool outputs_hold(const world *world, const director *running, const condition *when) {
    uint32_t index = director_find_session(state_of(running), when->session);
    if (index == NO_INDEX) /* and so nothing tests one */
        return true;
    const session *owned = owned_session(world, running, index);
    int64_t count = owned ? owned->assigned.count : 0;
    bool available = owned && owned->became_available;
    return count >= when->min_assignments &&
           (!when->has_max_assignments || count <= when->max_assignments) &&
           (!when->has_assignments_available || available == when->assignments_available) &&
           (!when->has_last_update ||
            (owned && owned->was_deferred == (when->last_update == UPDATE_DEFERRED))) &&
           (!when->has_failed || running->sessions[index].failed == when->failed);
}

static bool holds(world *world, const director *running, const condition *when) {
    if ((when->signal && !signalled(world, when->signal)) ||
        world->time_us - running->entered_us < when->after || !outputs_hold(world, running, when))
        return false;
    const actor *context = when->context || when->source.shape || when->has_squad_intent
                               ? context_of(world, running->spec)
                               : NULL;
    if (when->has_squad_intent &&
        !(context && squad_intent_in(world, context->squad, &when->squad_intent)))
        return false;
    return (!when->context ||
            (context && match_holds_for(world->budget, when->context, context))) &&
           (!when->source.shape || gather_finds_nothing(world, running->spec->name, context,
                                                        &when->source) == when->empty);
}

/* The names of the condition's tests, such as "after, source". */
static const name *cause_of(world *world, const condition *when) {
    buffer text = {0};
    for (const field *test = condition_shape.fields; test->name; test++) {
        if (!field_presence(test, when) || text_equal(test->name, "session") ||
            text_equal(test->name, "empty"))
            continue;
        put_raw(&text, ", ", text.count ? 2 : 0);
        put_raw(&text, test->name, strlen(test->name));
        put_raw(&text, " empty", text_equal(test->name, "source") && when->empty ? 6 : 0);
    }
    const name *cause = text.count ? names_add(&world->names, (const char *)text.items, text.count)
                                   : world_word(world, "always");
    array_free(text);
    return cause;
}

static void start_sessions(world *world, director *running) {
    const director_spec *spec = running->spec;
    for (uint32_t i = 0; i < state_of(running)->sessions.count; i++) {
        session_spec owned = state_of(running)->sessions.items[i];
        const session_spec *update =
            definition_value(registry_find(&world->lasting_updates, owned.name));
        if (update)
            session_spec_overlay(&owned, update);
        if (!owned.context && !owned.controller && !owned.squad) {
            owned.context = spec->context;
            owned.controller = spec->controller;
            owned.squad = spec->squad;
        }
        op_result result = start_session_op.apply(world, &owned);
        running->sessions[i].failed = result.result == RESULT_REJECTED;
        running->sessions[i].number = running->sessions[i].failed ? 0 : world->sessions_started;
        director_adopt(world, running, i);
        if (running->sessions[i].failed)
            facts_request(world, world->facts.requests.count,
                          (request_fact){ORIGIN_DIRECTOR, start_session_op.shape.name, -1,
                                         .session = owned.name, .result = result});
    }
}

/* `taken` is NULL for the first state. */
static void enter(world *world, director *running, const transition *taken) {
    const director_state *left = taken ? state_of(running) : NULL;
    uint32_t state = taken ? director_find_state(running->spec, taken->to) : 0;
    facts_event(
        world, EVENT_DIRECTOR_CHANGED,
        (event){.name = running->spec->name,
                .state = running->spec->states.items[state].name,
                .previous = left ? left->name : NULL,
                .reason = taken ? cause_of(world, &taken->when) : world_word(world, "start"),
                .transition = left ? taken - left->transitions.items : 0,
                .has_transition = left != NULL});
    for (uint32_t i = 0; left && i < left->sessions.count; i++) {
        session *owned = owned_session(world, running, i);
        if (owned)
            session_end(world, owned, NULL);
    }
    *running = (director){running->spec, state, world->tick, world->time_us};
    start_sessions(world, running);
}

static void step(world *world, director *running) {
    if (running->state == NO_INDEX) {
        enter(world, running, NULL);
        return;
    }
    EACH (next, state_of(running)->transitions) {
        budget_charge(world->budget, 8);
        if (holds(world, running, &next->when)) {
            enter(world, running, next);
            return;
        }
    }
}

/* A signal and `assignments_available` last one tick, so whoever may need one can't be put off. */
static bool can_wait(const world *world, const director *running) {
    if (running->state == NO_INDEX)
        return false;
    EACH (next, state_of(running)->transitions) {
        const condition *when = &next->when;
        budget_charge(world->budget, 2);
        if (when->has_assignments_available || (when->signal && signalled(world, when->signal)))
            return false;
    }
    return true;
}

void directors_step(world *world) {
    /* A signal that a transition sets off waits for the next step, so that every director sees it.
     * So does one of tick 0, on which they only enter their first states. */
    world->signals_due = world->tick ? world->signals.count : 0;
    for (uint32_t i = 0; i < world->signals_due; i++)
        if (!signalled(world, world->signals.items[i]))
            index_add(&world->signal_index, name_hash(world->signals.items[i]), i);
    rota turns = rota_begin(world, ROTA_DIRECTORS, world->directors.count);
    while (rota_next(&turns) && !budget_is_out(world->budget)) {
        director *running = &world->directors.items[turns.at];
        if (!can_wait(world, running) || rota_admits(&turns, running->spec->name))
            step(world, running);
    }
    rota_end(&turns);
    index_clear(&world->signal_index);
    world->signals.count -= world->signals_due;
    if (world->signals.count)
        memmove(world->signals.items, world->signals.items + world->signals_due,
                world->signals.count * sizeof(name *));
}
