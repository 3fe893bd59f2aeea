/* The seven terms, such as distance, that every pair's score has (rule E5). formulas.h has those
 * that a plan names for itself. */
#pragma once

#include "engine/assign/judge.h"

typedef struct {
    const char *name;
    value_scope scope;
    /* Any but a term OF_PAIR: its value, given the unit or the target, or NULL for a batch. */
    int32_t (*of_member)(workspace *work, const batch *batch, const pool_member *member);
    /* A term OF_PAIR: sets the values of a run's open pairs. All begin as 0. */
    void (*of_run)(const pair_run *run, int32_t *values);
} term_kind;

/* Every value is within SCORE_MAX. */
extern const term_kind term_kinds[USUAL_TERMS];

/* Gives a table its terms, and fills all but those of pairs. Its pairs must have been reserved. */
void terms_begin(workspace *work, const batch *batch, pair_table *table);
/* Fills those of a run, whose first pair is the table's `first`. */
void terms_score_run(const pair_run *run, uint32_t first);
