/* A run: the pairs of one unit with targets that are next to each other in the table, and for which
 * its intent means one command. Usually that is all of the unit's pairs. Each rule and each score
 * term goes through a whole run before the next begins. */
#pragma once

#include "engine/assign/resolve.h"

typedef struct {
    workspace *work;
    const batch *batch;
    pair_table *table;
    const actor *unit;
    const option *option;
    uint32_t column, count; /* the first pair's column, and how many pairs there are */

    /* Each of these has an item for each pair. */
    const double *x, *y, *z; /* the target's place */
    const uint8_t *keys;     /* the same for targets that make requests alike */
    uint32_t *rulings;

    uint32_t ok; /* the ruling of a pair that nothing has refused; NO_INDEX if none can be */
} pair_run;

static inline bool run_is_open(const pair_run *run, uint32_t pair) {
    return run->rulings[pair] == run->ok;
}

/* NULL for the pair that has no target. */
static inline const pool_member *run_member(const pair_run *run, uint32_t pair) {
    return run->column ? member_of(run->work, &run->table->targets.items[run->column + pair])
                       : NULL;
}

/* The ruling for a reason, which is `ok` if that is NULL. */
uint32_t run_ruling(const pair_run *run, verdict verdict, const char *reason);

/* The first open pair, from `pair` on, that would make a request alike to this one; or `count`. */
uint32_t run_find_alike(const pair_run *run, const request *request, uint32_t pair);

enum {
    LINE_PAIRS = 16 /* in a cache line */
};

/* Starts to fetch what the next run will write for its `pair`. */
static inline void run_fetch_next(const pair_run *run, uint32_t pair) {
    const pair_table *table = run->table;
    size_t next = MIN((size_t)(run->rulings - table->ruling) + run->count + pair, table->count);
    __builtin_prefetch(table->column + next, 1, 2);
    __builtin_prefetch(table->ruling + next, 1, 2);
    __builtin_prefetch(table->scores + next, 1, 2);
    __builtin_prefetch(run->work->buckets + next, 1, 2);
    EACH (values, table->pair_terms)
        __builtin_prefetch(*values + next, 1, 2);
}
