/* An inspection reads a world's record once, in tick order, and shows each tick to the detectors
 * (history/detectors/). What they find are episodes, which findings then group into rows.
 *
 * It can be stored after any tick and taken up again later, by any thread or process. Where it was
 * stopped never changes what it finds. */
#pragma once

#include "history/common/finding.h"
#include "history/inspection/records.h"

enum {
    INSPECTION_VERSION = 2, /* raise it when detectors change, and worlds are inspected again */
};

/* The columns of episode_rows, after the world. */
typedef enum {
    EPISODE_NUMBER,
    EPISODE_ROW, /* the same for the episodes of one finding */
    EPISODE_PROBLEM,
    EPISODE_KIND,
    EPISODE_SESSION_ID,
    EPISODE_SESSION,
    EPISODE_UNIT,
    EPISODE_TARGET,
    EPISODE_BATCH,
    EPISODE_COMMAND,
    EPISODE_REASON,
    EPISODE_SETTING,
    EPISODE_SUMMARY,
    EPISODE_HINT,
    EPISODE_EVIDENCE,
    EPISODE_COUNT,
    EPISODE_START_TICK,
    EPISODE_END_TICK,
    EPISODE_WORST_TICK,
    EPISODE_TIME_US,
    EPISODE_HARM, /* in HARM_SCALE parts of a unit-second */
    EPISODE_MILD,
    EPISODE_COLUMNS,
} episode_column;

typedef struct {
    word key;    /* its number */
    cell *cells; /* NULL if it has been withdrawn */
} episode_row;

/* What is counted on the way, in the order of inspection_rows' columns. */
typedef enum {
    ACTIVITY_TIME_US,
    ACTIVITY_OFFERED,    /* units in the pools of completed evaluations */
    ACTIVITY_UNSELECTED, /* of those */
    ACTIVITY_SWITCHES,   /* assignments that ended as `reassigned` */
    ACTIVITY_SUCCEEDED,  /* commands, in the order of command_result_words */
    ACTIVITY_FAILED,
    ACTIVITY_CANCELED,
    ACTIVITY_COUNTS
} activity_count;

typedef struct {
    int64_t counts[ACTIVITY_COUNTS];
} activity;

typedef struct {
    int64_t tick, last_tick; /* as an inspection_result's */
    activity activity;
} findings_extent;

/* findings_read, and how far that read. */
status findings_read_with_extent(database *db, const finding_request *request, arena *home,
                                 finding_rows *out, findings_extent *extent, error *error);

typedef struct inspector inspector;

typedef enum {
    INSPECTION_AFRESH,
    INSPECTION_RESUMED,       /* from where the stored one stopped, to be stored again */
    INSPECTION_RESUMED_WHOLE, /* the same, with them */
} inspection_start;

/* The request gives the world, and any rules of its own. Close `*out` whatever the outcome. */
status inspection_open(database *db, const finding_request *request, inspection_start start,
                       inspector **out, error *error);
void inspection_close(inspector *inspector);

/* Reads on to the world's recorded_tick, but stops early once the steady clock passes the deadline,
 * unless that is 0. It needn't be in a transaction. */
status inspection_advance(inspector *inspector, int64_t deadline_us, error *error);

typedef struct {
    int64_t tick;            /* the last that it has read; with none, the one before the first */
    int64_t last_tick;       /* that there is to read */
    const records *episodes; /* of episode_row, as they stand on `tick` */
    activity activity;
} inspection_result;

inspection_result inspection_so_far(const inspector *inspector);

/* Makes ready what inspection_store writes, which then needs no more than the writing. */
void inspection_pack(inspector *inspector);
/* In the caller's transaction. It does nothing if the world has gone. */
status inspection_store(const inspector *inspector, database *writer, error *error);
