/* Runs the plan of each session that is due, to decide which of its units take which targets. This
 * is the last step of a tick before it is hashed. */
#pragma once

#include "engine/state/handles.h"

/* What one tick may evaluate. An evaluation that would pass either is deferred; if it alone would,
 * its session fails as `too_many_pairs` or `pools_too_large`. */
enum {
    TICK_PAIRS_MAX = 4000000,
    TICK_MEMBERS_MAX = 4000000, /* what sources emit, and the pools again for each batch */
};

/* Evaluates or defers each session that is due, in start order (S3, S5). */
void evaluate_due_sessions(world *world);
