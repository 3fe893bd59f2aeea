/* The facts of one evaluation: its pools, what each batch did with them, and what was committed. */
#pragma once

#include "engine/assign/pair_table.h"
#include "engine/assign/plan.h"
#include "engine/state/request.h"
#include "engine/state/session_state.h"
#include "engine/state/target.h"

typedef enum {
    UPDATE_COMPLETED,
    UPDATE_DEFERRED
} update_result;

typedef enum {
    BATCH_ASSIGNED,
    BATCH_NO_UNITS,
    BATCH_ALL_CLAIMED,
    BATCH_UNITS_FILTERED,
    BATCH_NO_TARGETS,
    BATCH_TARGETS_FILTERED,
    BATCH_NO_COMMAND,
    BATCH_NO_VALID_CANDIDATE,
    BATCH_NO_CAPACITY,
    BATCH_NOT_SELECTED,
} batch_result;

typedef enum {
    OUTCOME_KEPT,
    OUTCOME_ADOPTED,
    OUTCOME_STARTED,
    OUTCOME_REJECTED,
    OUTCOME_STALE
} commit_outcome;

extern const char *const update_result_words[], *const batch_result_words[],
                                                    *const commit_outcome_words[];

/* A unit or a target in a pool. A unit's `target` is just its id. */
typedef struct muster_target {
    target target;
    actor *actor;
    point place;
    uint32_t source;
    const char *dropped; /* why it was emitted but didn't join */
} pool_member;

static inline subject member_subject(const pool_member *member) {
    return (subject){member->actor, &member->target};
}

typedef struct {
    const char *type;
    uint32_t emitted, kept;
} source_count;

typedef struct {
    LIST(source_count) sources;
    LIST(pool_member) members, dropped;
} pool;

/* Positions in a pool. */
typedef LIST(uint32_t) position_list;

typedef struct {
    side side;
    uint32_t number, before, after;
    const char *type;
    position_list dropped;
} filter_count;

typedef struct {
    const name *name, *intent;
    const char *allocator;
    position_list claimed; /* by an earlier batch or another session */
    uint32_t before[SIDES], after[SIDES];
    LIST(filter_count) filters;
    pair_table pairs;
    uint32_t candidates, selected;
    batch_result result;
} batch_facts;

typedef struct {
    const name *batch;
    request request;
    commit_outcome outcome;
    const name *reason;
    int64_t rank; /* orders commits as E9 does; a kept one's stays the same while the pool does */
} commit;

typedef struct evaluation {
    int64_t session_number, replan_count;
    const name *context;
    update_result result;
    pool pools[SIDES];
    LIST(batch_facts) batches;
    LIST(commit) commits;
} evaluation;
