/* Directors as they are written. */
#include "base/nearest.h"
#include "engine/assign/source.h"
#include "engine/sim/director.h"

static const shape update_shape = {WORD_OF(update_result_words)};

static const field condition_fields[] = {
    {FIELD(condition, signal, name_shape),
     .help = "This signal was raised since the director's last step."},
    {NOTED_FIELD(condition, after, time_shape),
     .help = "It has been in the state at least this long."},
    {FIELD(condition, context, match_box_shape),
     .help = "It has a context, and this holds for it."},
    {FIELD(condition, source, source_shape),
     .help = "This source, run from the context, is as `empty` says."},
    {NOTED_FIELD(condition, empty, flag_shape),
     .help = "True if `source` must find nothing; by default, something."},
    {FIELD(condition, session, name_shape),
     .help = "Which of the state's sessions the tests below look at. Its first, by default."},
    {NOTED_FIELD(condition, min_assignments, whole_shape),
     .help = "It has at least so many assignments."},
    {NOTED_FIELD(condition, max_assignments, whole_shape),
     .help = "It has at most so many. One that has ended has none."},
    {NOTED_FIELD(condition, assignments_available, flag_shape),
     .help = "Whether that event fired on the tick before."},
    {NOTED_FIELD(condition, last_update, update_shape),
     .help = "It is running, and this was its last evaluation's result."},
    {NOTED_FIELD(condition, failed, flag_shape),
     .help = "Whether it has failed, or failed to start."},
    {NOTED_FIELD(condition, squad_intent, squad_intents_shape),
     .help = "The intent of the context's squad is this, or one of these."},
    {0},
};

static status check_condition(const void *value, error *error) {
    const condition *when = value;
    if (when->has_empty && !when->source.shape)
        return error_within(error, REFUSE(error, "missing_key", "\"empty\" needs \"source\""),
                            "source");
    return STATUS_OK;
}

const shape condition_shape = {
    OBJECT("condition", condition, condition_fields), .check = check_condition,
    .help = "When a transition is taken. Every test that is given must hold."};

static const field transition_fields[] = {
    {FIELD(transition, to, name_shape), .required = true,
     .help = "A state's name. Its own starts its sessions afresh."},
    {FIELD(transition, when, condition_shape), .help = "On the next tick, by default."},
    {0},
};
static const shape transition_shape = {OBJECT("transition", transition, transition_fields),
                                       .help = "A way out of a director's state."};
static const shape transitions_shape = {LIST_OF(transition_shape), .name = "transitions",
                                        .max = 64};
static const shape owned_sessions_shape = {LIST_OF(owned_session_shape), .name = "sessions",
                                           .max = STATE_SESSIONS_MAX};

uint32_t director_find_session(const director_state *state, const name *name) {
    for (uint32_t i = 0; i < state->sessions.count; i++)
        if (!name || state->sessions.items[i].name == name)
            return i;
    return NO_INDEX;
}

static status check_tested_session(const director_state *state, const condition *when,
                                   error *error) {
    bool tests_one = when->session || when->has_min_assignments || when->has_max_assignments ||
                     when->has_assignments_available || when->has_last_update || when->has_failed;
    if (!tests_one || director_find_session(state, when->session) != NO_INDEX)
        return STATUS_OK;
    if (!when->session)
        return REFUSE(error, "unknown_reference",
                      "it tests a session, and the state \"%s\" has none", state->name->text);
    nearest near = {.given = when->session->text};
    EACH (owned, state->sessions)
        nearest_offer(&near, owned->name->text);
    return error_within(error,
                        REFUSE(error, "unknown_reference",
                               "the state \"%s\" has no session \"%s\"%s", state->name->text,
                               near.given, nearest_hint(&near)),
                        "session");
}

static status check_state(const void *value, error *error) {
    const director_state *state = value;
    TRY(error_within(error,
                     shape_check_names(state->sessions.items, state->sessions.count,
                                       sizeof(session_spec), "session", error),
                     "sessions"));
    for (uint32_t i = 0; i < state->transitions.count; i++) {
        status status = error_within(
            error, check_tested_session(state, &state->transitions.items[i].when, error), "when");
        TRY(error_within(error, error_within_item(error, status, i), "transitions"));
    }
    return STATUS_OK;
}

static const field state_fields[] = {
    {FIELD(director_state, name, name_shape), .required = true, .help = "Unique in its director."},
    {FIELD(director_state, sessions, owned_sessions_shape),
     .help =
         "Started on entry and stopped on exit. One that names no context takes the director's."},
    {FIELD(director_state, transitions, transitions_shape),
     .help = "The first whose condition holds is taken."},
    {0},
};
static const shape state_shape = {OBJECT("director state", director_state, state_fields),
                                  .check = check_state, .help = "One state of a director."};
static const shape states_shape = {LIST_OF(state_shape), .name = "states", .min = 1, .max = 256};

uint32_t director_find_state(const director_spec *spec, const name *name) {
    for (uint32_t i = 0; i < spec->states.count; i++)
        if (spec->states.items[i].name == name)
            return i;
    return NO_INDEX;
}

static status check_destinations(const director_spec *spec, const director_state *state,
                                 error *error) {
    for (uint32_t i = 0; i < state->transitions.count; i++) {
        const name *to = state->transitions.items[i].to;
        if (director_find_state(spec, to) != NO_INDEX)
            continue;
        nearest near = {.given = to->text};
        EACH (known, spec->states)
            nearest_offer(&near, known->name->text);
        status status = REFUSE(error, "unknown_reference", "the director has no state \"%s\"%s",
                               to->text, nearest_hint(&near));
        return error_within(error, error_within_item(error, error_within(error, status, "to"), i),
                            "transitions");
    }
    return STATUS_OK;
}

static status check_director(const void *value, error *error) {
    const director_spec *spec = value;
    TRY(session_check_context(spec->context, spec->controller, spec->squad, error));
    TRY(error_within(error,
                     shape_check_names(spec->states.items, spec->states.count,
                                       sizeof(director_state), "state", error),
                     "states"));
    for (uint32_t i = 0; i < spec->states.count; i++)
        TRY(error_within(
            error,
            error_within_item(error, check_destinations(spec, &spec->states.items[i], error), i),
            "states"));
    return STATUS_OK;
}

static const field director_fields[] = {
    {FIELD(director_spec, name, name_shape), .required = true, .help = "Unique among directors."},
    {FIELD(director_spec, context, name_shape),
     .help = "The actor that it judges from. Give this, `controller` or `squad`."},
    {FIELD(director_spec, controller, name_shape), .help = "The context is this actor's pawn."},
    {FIELD(director_spec, squad, name_shape), .help = "The context is this squad's first member."},
    {FIELD(director_spec, states, states_shape), .required = true,
     .help = "It enters the first on tick 0."},
    {0},
};
static const shape director_shape = {
    OBJECT("director", director_spec, director_fields), .check = check_director,
    .help = "A state machine that starts and stops sessions, one transition a tick at most."};

static status check_directors(const void *value, error *error) {
    const director_list *all = value;
    return shape_check_names(all->items, all->count, sizeof(director_spec), "director", error);
}

const shape directors_shape = {LIST_OF(director_shape), .name = "directors", .max = 10000,
                               .check = check_directors};
