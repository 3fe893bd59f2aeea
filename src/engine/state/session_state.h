/* A running session. assign/session.h starts and ends them. */
#pragma once

#include "base/chain.h"
#include "base/names.h"
#include "engine/state/definition.h"
#include "engine/state/match.h"
#include "engine/state/waits.h"

typedef enum {
    SIDE_UNIT,
    SIDE_TARGET,
    SIDES
} side;

typedef enum {
    SESSION_RUNNING,
    SESSION_STOPPED,
    SESSION_FAILED
} session_status;

struct session {
    const name *name;
    int64_t number; /* in start order, from 1, counting those that failed to start */
    int64_t start_tick;
    actor *context;        /* a squad's is as of its last evaluation, and may be NULL */
    chain_link at_context; /* among the `sessions` of that */
    actor *controller;     /* the context is its pawn */
    const name *squad;
    const name *plan; /* or else it has its own */
    definition *inline_plan;
    definition *sources[SIDES];
    item_chain assigned; /* in the order that their assignments started */
    wait_clocks waits;
    bool *failed; /* where its director, if any, notes that */
    int64_t evaluated_us, replan_count;
    bool due;              /* whatever its interval says */
    bool was_deferred;     /* its last evaluation */
    bool became_available; /* on the latest tick's evaluation (E11) */
    bool replan_deferred;  /* asked for from inside an evaluation, on this tick */
};
