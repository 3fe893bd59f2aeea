/* What the files of `why` share. */
#pragma once

#include "history/why.h"
#include "store/pair_reader.h"

/* How far a unit got, from least to most telling. */
typedef enum {
    GOT_NO_SESSION,
    GOT_NOT_IN_POOL,
    GOT_DROPPED,
    GOT_NO_TARGET_IN_POOL,
    GOT_CLAIMED_ANYWAY, /* by a batch that wouldn't have had the target */
    GOT_UNIT_FILTERED,
    GOT_TARGET_FILTERED,
    GOT_WRONG_BATCH, /* a verdict that says that this batch isn't for such pairs */
    GOT_CLAIMED,
    GOT_VERDICT,
    GOT_DEFERRED,
    GOT_SCORED,
    GOT_CANDIDATE,
    GOT_ASSIGNED,
} progress;

/* One completed evaluation that has the unit in its pool. */
typedef struct {
    database *db;
    const why_question *question;
    int64_t session_number, tick;
    const char *session;
    const json_t *evaluation;
    pair_tables tables;
    uint32_t position; /* the unit's */
} inquiry;

/* The best answer so far. It starts as {0}. */
typedef struct {
    json_t *json;
    progress progress;
    int64_t score; /* the higher wins a tie */
} answer;

/* Whether an answer that got so far would replace the best. */
bool answer_wanted(const answer *best, progress progress, int64_t score);
/* Replaces the best, which must be wanted, and gives its JSON, for more evidence to go in. */
__attribute__((format(printf, 6, 7))) json_t *answer_give(answer *best, progress progress,
                                                          int64_t score, const char *code,
                                                          json_t *setting, const char *summary,
                                                          ...);

/* Offers what one batch says, for a unit that passed its filters and so has a row. */
status why_in_pairs(const inquiry *inquiry, uint32_t batch, const unit_row *row, answer *best,
                    error *error);
/* Adds the assignments of other sessions that a bucket had, or without one, those of the unit. */
status why_find_holders(const inquiry *inquiry, const target_column *bucket, json_t *into,
                        error *error);
/* Adds the units that this evaluation put in a target's bucket, through the batch `last`. */
status why_find_rivals(const inquiry *inquiry, const pair_table *last, const target_column *wanted,
                       json_t *into, error *error);

enum {
    SPOT_KEYS = 4
};
extern const char *const why_spot_keys[SPOT_KEYS];

/* A column's cover point or slot, as those fields. All are NULL for any other target. */
typedef struct {
    cell fields[SPOT_KEYS];
    bool given;
} spot_cells;

spot_cells why_spot_of(const inquiry *inquiry, const target_column *column);

/* What a pair is aimed at, in words. The text is in `room`, if it isn't a name. */
const char *why_name_target(const target_column *column, char room[64]);
/* The unit's row in a batch, or NULL. */
const unit_row *why_find_row(const inquiry *inquiry, uint32_t batch);
