/* What the stages of an evaluation share. Nothing in it outlives the evaluation; it belongs to the
 * world only so that its memory is used again. */
#pragma once

#include "engine/assign/evaluation.h"
#include "engine/assign/session.h"
#include "engine/state/handles.h"
#include "engine/state/ledger.h"
#include "engine/state/session_state.h"

/* What an evaluation is charged, with what records it. */
enum {
    MEMBER_BYTES = 120, /* for each that a source emits */
    BATCH_MEMBER_BYTES = 64,
    FILTER_BYTES = 100, /* or a source */
    PAIR_BYTES = 40,
    SELECTION_BYTES = 10 * FACT_BYTES, /* to end one assignment and its command, and start others */
    RUN_WORK = 16,                     /* for each run of pairs, whatever its length */
};

/* A bucket as this evaluation sees it. View 0 is "no bucket", which always has room. */
typedef struct {
    bucket_key key;
    int32_t limit, held, taken; /* as in a target_column */
    int64_t run;                /* the query run that found its spot */
    bool renews;                /* the ledger has it, and is to take this limit */
} bucket_view;

typedef struct {
    actor *unit;
    const batch *batch;
    request request;
    uint32_t view;
    int32_t score;
    int64_t rank, share;
} selection;

typedef struct workspace {
    world *world;
    session *session;
    evaluation facts;
    ARRAY(pool_member) members, dropped; /* of the pool being gathered */
    hash_index seen;
    ARRAY(bucket_view) views;
    uint32_t *view_of; /* by target position */
    ruling_set rulings;
    uint32_t
        *buckets; /* by pair of the latest batch: its view, or NO_INDEX unless it is a candidate */
    /* If that batch has a budget, else NULL: by view, what is still needed; by pair, its share. */
    int64_t *unmet, *shares;
    ARRAY(wait_clock) clocks;    /* that the session is to keep */
    const char *excess;          /* a limit that the evaluation has passed, or NULL */
    bool pair_by_pair;           /* every run has one pair, and shares nothing; for tests */
    ARRAY(selection) selections; /* in batch order, then unit pool order */
    ARRAY(commit) refusals;      /* an allocator's wrong picks */
    bool *selected;              /* by unit position */
} workspace;

void workspace_destroy(workspace *work);

static inline const pool_member *member_of(const workspace *work, const target_column *column) {
    return &work->facts.pools[SIDE_TARGET].members.items[column->position];
}

static inline uint32_t view_of_column(const workspace *work, const pair_table *table,
                                      uint32_t column) {
    return column ? work->view_of[table->targets.items[column].position] : 0;
}

/* E1: fills one of the evaluation's pools. */
void gather_pool(workspace *work, side side, const choice_list *sources);

/* E6: makes a view of each bucket that a pool target is in. */
void views_prepare(workspace *work);
/* The view of a bucket, or NO_INDEX. It is for before the commit. */
uint32_t views_find(const workspace *work, const bucket_key *key);
/* Its limit for one batch. */
int32_t views_limit(const bucket_view *view, const batch *batch);
/* Gives the ledger's buckets the limits that this evaluation found. */
void views_commit(workspace *work);
/* After a tick's evaluations: each assignment takes its bucket's limit, in one pass for them all.
 */
void views_tell_holders(world *world);

/* E2: fills in a batch's counts, and its table's units and targets. */
void narrow_batch(workspace *work, const batch *batch, batch_facts *out);

/* E3: how many pairs the table's units have. */
uint64_t judge_count_pairs(const workspace *work, const batch *batch, const pair_table *table);
/* E3 to E5: fills in a batch's `count` pairs and their buckets, and counts its candidates. */
void judge_pairs(workspace *work, const batch *batch, batch_facts *out, uint32_t count);

/* E7 and E8: picks among the candidates, adds the selections, and gives the batch its result. */
void select_pairs(workspace *work, const batch *batch, batch_facts *out);

/* E9 and E11. */
void commit_selections(workspace *work);
