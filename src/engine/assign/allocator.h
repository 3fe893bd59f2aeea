/* Allocators pick among a batch's candidates (E7). To add one, write its shape and table, and list
 * it in select.c. */
#pragma once

#include "base/budget.h"
#include "engine/assign/evaluation.h"
#include "engine/state/session_state.h"
#include "schema/extension.h"

enum {
    ROOM_UNLIMITED = INT32_MAX,
    NO_SCORE = INT32_MIN, /* where there is no candidate */
};

typedef struct {
    uint32_t unit, pair; /* both NO_INDEX if it named no candidate */
    const char *reason;  /* that it was refused */
} pick;

typedef struct muster_allocation {
    arena *scratch;
    uint32_t units, buckets;
    const unit_row *rows;   /* by unit: where its pairs are */
    const uint32_t *bucket; /* by pair; NO_INDEX unless it is a candidate, and 0 if it needs none */
    const int32_t *score;   /* by pair */
    const int64_t *share;   /* by pair; NULL unless the batch has a budget */
    const pair_table *table;
    const pool *pools;

    /* What the picks so far leave. Only allocation_pick changes these. */
    int32_t *room, *load; /* by bucket */
    int64_t *unmet;       /* by bucket, with a budget. There is no room once a need is met */
    uint32_t *pick;       /* by unit: its pair, or NO_INDEX */
    ARRAY(pick) refused;

    LIST(pick) candidates; /* as plug-ins number them; made on first use */
    budget *budget;        /* or NULL */
} allocation;

/* Takes a pick, or refuses it as `not_a_candidate`, `duplicate_unit` or `over_capacity`. */
void allocation_pick(allocation *allocation, uint32_t unit, uint32_t pair);
/* The reason that it would be refused, or NULL. */
const char *allocation_fault(const allocation *allocation, uint32_t unit, uint32_t pair);

static inline const actor *allocation_unit(const allocation *allocation, uint32_t unit) {
    return allocation->pools[SIDE_UNIT].members.items[allocation->rows[unit].position].actor;
}

/* For work beyond a few passes over the pairs. False if the allocator should give up. */
static inline bool allocation_charge(const allocation *allocation, int64_t work) {
    if (allocation->budget)
        budget_charge(allocation->budget, work);
    return !allocation->budget || !budget_is_out(allocation->budget);
}

/* Limits on groups of units, for greedy_take. */
typedef struct {
    const uint32_t *group; /* by unit, or NO_INDEX */
    int64_t *left;         /* by group */
} allowance;

/* Picks greedily.  `allowance` may be NULL. */
void greedy_take(allocation *allocation, const allowance *allowance);

extern const shape allocator_shape;
extern const shape greedy_allocator, spread_allocator, optimal_allocator, quota_allocator;
