/* Directors: small state machines that start and stop sessions (rule X2). Entering a state starts
 * its sessions, and leaving it stops them. On each tick a director takes at most one transition,
 * the first whose condition holds. */
#pragma once

#include "engine/assign/evaluation.h"
#include "engine/assign/session.h"
#include "engine/state/handles.h"
#include "engine/tactics/squad.h"

/* Every test that is given must hold. */
typedef struct {
    const name *signal;
    int64_t after;
    const match *context;
    choice source;
    const name *session; /* whose outputs the rest look at; the state's first, if NULL */
    int64_t min_assignments, max_assignments;
    update_result last_update;
    squad_intent_list squad_intent;
    bool empty, assignments_available, failed;
    presence has_after, has_empty, has_min_assignments, has_max_assignments, has_last_update,
        has_assignments_available, has_failed, has_squad_intent;
} condition;

typedef struct {
    const name *to;
    condition when;
} transition;

typedef struct {
    const name *name;
    LIST(session_spec) sessions;
    LIST(transition) transitions;
} director_state;

typedef struct {
    const name *name, *context, *controller, *squad;
    LIST(director_state) states;
} director_spec;
typedef LIST(director_spec) director_list;

extern const shape directors_shape, condition_shape;

/* The position of the state or the session of that name, or NO_INDEX. */
uint32_t director_find_state(const director_spec *spec, const name *name);
uint32_t director_find_session(const director_state *state, const name *name);

enum {
    STATE_SESSIONS_MAX = 16
};

/* One of the scenario's directors, as it runs. */
typedef struct director {
    const director_spec *spec;
    uint32_t state; /* NO_INDEX until its first step */
    int64_t entered_tick, entered_us;
    struct {
        int64_t number; /* 0 if it never started */
        bool failed;
    } sessions[STATE_SESSIONS_MAX]; /* as the state's */
} director;

/* Has one of its sessions, if that runs, tell it of a failure. */
void director_adopt(world *world, director *running, uint32_t index);
/* Raises a signal, which each director sees on its next step. */
void directors_signal(world *world, const name *signal);
/* Step 4 of a tick: each director takes at most one transition. */
void directors_step(world *world);
