/* What one tick may spend, counted in work and in memory and never in time.
 *
 * Whatever an input can multiply is charged as it is done. Two limits then apply:
 * - Past the *share* of the step that is running, nothing new starts. Ask budget_admits before an
 *   op, a unit's move or anything else that can be turned down with a reason.
 * - Past the *ceiling*, what is under way is going to be thrown away. Ask budget_is_out in any
 *   loop that could run long or take much, and leave it with whatever answer is at hand.
 *
 * Charges decide things, so they are part of the rules: each must follow from the state and the
 * input alone, and never from a sizeof, or from what a cache holds after an earlier tick. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    /* A unit of work is about one look at an actor, a tag or a node of a tree. */
    TICK_WORK_MAX = 500000000,
    TICK_BYTES_MAX = 256 << 20,
    STEP_SHARES = 8,     /* a step has at least one of so many, whatever came before it */
    CEILING_BUDGETS = 4, /* a tick that takes more than so many fails */

    PLUGIN_WORK = 16, /* for a call: what a plug-in does in it can't be counted */

    /* With the rows that record them. */
    ACTOR_BYTES = 1500,
    FACT_BYTES = 500,
};

#define OVER_BUDGET "over_budget"

typedef struct {
    int64_t work, bytes;
} spending;

#define SPENDING_UNLIMITED ((spending){INT64_C(1) << 56, INT64_C(1) << 56})

typedef struct {
    spending whole, spent, share, ceiling;
    int64_t out_past; /* the ceiling's work, or -1 once its bytes are spent: one test serves both */
    bool cut;         /* something was turned down or given up */
} budget;

/* Starts afresh. Until the first step, the only limit is the ceiling. */
void budget_open(budget *budget, spending whole);
/* Gives the next step what is left, or its least share. */
void budget_begin_step(budget *budget);

/* A piece is work that can be undone, such as an evaluation before its commit. It may take one
 * whole budget. Pieces nest: budget_end_piece takes what this gives, and says whether the piece
 * fitted. */
spending budget_begin_piece(budget *budget);
bool budget_end_piece(budget *budget, spending outer_ceiling);

/* Whether something new may start. If not, the caller must record that. */
bool budget_admits(budget *budget);
/* The same for work that can be cut short but not put off, and that began at `before`. */
bool budget_admits_more(budget *budget, spending before);
/* The same for memory of a known size, which may be as much as one whole budget's. */
bool budget_could_hold(budget *budget, int64_t bytes);

static inline void budget_charge(budget *budget, int64_t work) {
    budget->spent.work += work;
}

/* Memory that lasts to the end of the tick or beyond. Filling it is work too. */
static inline void budget_charge_bytes(budget *budget, int64_t bytes) {
    budget->spent.work += bytes / 8;
    budget->spent.bytes += bytes;
    if (budget->spent.bytes > budget->ceiling.bytes)
        budget->out_past = -1;
}

static inline bool budget_is_out(const budget *budget) {
    return budget->spent.work > budget->out_past;
}
