/* What a host has done since it opened. Any thread may count or read. It starts as {0}. */
#pragma once

#include "engine/assign/evaluation.h"
#include "engine/state/facts.h"

#include <stdatomic.h>

enum {
    COMMIT_OUTCOMES = OUTCOME_STALE + 1,
    DURATION_BOUNDS = 11,
    HTTP_CODES = 600,
};

extern const int64_t duration_bounds_us[DURATION_BOUNDS];

typedef struct {
    _Atomic uint64_t ticks, refusals, pairs, evaluations[UPDATE_DEFERRED + 1],
        commits[COMMIT_OUTCOMES];
    _Atomic uint64_t replies[HTTP_CODES];
    /* Requests that posted ticks, by the first bound that they were within; the last is for none.
     */
    _Atomic uint64_t postings[DURATION_BOUNDS + 1], postings_us;
} meters;

void meters_count_tick(meters *meters, const tick_facts *facts);
void meters_count_posting(meters *meters, int64_t duration_us);
