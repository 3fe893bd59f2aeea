/* What a batch would have given a unit, had one thing been otherwise.
 *
 * A trial runs the batch's allocator on the recorded pairs and limits, since a unit's choice also
 * depends on what the other units take. It says nothing of what happened, which is the record's to
 * say, and it is trusted only if with nothing changed it gives the recorded picks. */
#pragma once

#include "engine/assign/evaluation.h"
#include "format/shape_json.h"
#include "history/why/why_parts.h"

typedef struct {
    bool trusted; /* false for a plug-in's allocator, which history never loads */
    pairing unit;
    const uint32_t *buckets;
    uint32_t bucket_count;
    choice allocator;
    pool pools[SIDES];
    document memory;
} trial;

/* For the unit and the batch of the inquiry's cause. Close it whatever the outcome. */
status trial_open(inquiry *at, pairing unit, trial *out, error *error);
void trial_close(trial *trial);

/* The unit's pair if some terms were 0 in every pair of the batch. `terms` has a bit for each. */
pairing trial_without_terms(trial *trial, uint64_t terms);
/* Its pair if a target's bucket had no limit or budget, and some terms, or none, were 0. */
pairing trial_without_limit(trial *trial, const target_column *target, uint64_t terms);
/* Whether it gets the pair that the trial was opened with, if that is its only candidate and has
 * this score. */
bool trial_wins_alone(trial *trial, int32_t score);
