/* Findings: trouble that is read from one world's record. docs/findings.md defines each kind. To
 * add one, give it a row in finding_kinds.c and a detector that reports its episodes. */
#pragma once

#include "format/json_text.h"
#include "schema/shape.h"
#include "store/sqlite/database.h"

typedef enum {
    FINDING_FLIP_FLOP,
    FINDING_RESTART_LOOP,
    FINDING_IDLE_UNIT,
    FINDING_IGNORED_TARGET,
    FINDING_CROWDING,
    FINDING_CAPACITY_STARVED,
    FINDING_STUCK_COMMAND,
    FINDING_REPEATED_REJECTION,
    FINDING_MANUAL_OVERRIDDEN,
    FINDING_HELD_CLAIM,
    FINDING_DEFERRED_STREAK,
    FINDING_EMPTY_SOURCE,
    FINDING_DEAD_BATCH,
    FINDING_SESSION_FAILED,
    FINDING_KINDS,
} finding_id;

enum {
    THRESHOLDS_MAX = 3,
    MEDIUM_HARM = 30,
    HIGH_HARM = 300,
};

typedef struct {
    const char *name;
    const shape *shape;
    int64_t fallback; /* as the shape holds it, so seconds are in microseconds */
} finding_threshold;

struct finding_search;

typedef struct {
    const char *name;
    status (*detect)(struct finding_search *search, error *error);
    const char *fields; /* of `unit`, `target`, `batch`, `command` and `reason`: those it fills */
    /* What a record must have for it to be raised. A count is its first threshold, and a time its
     * `seconds`. */
    enum {
        NEEDS_NOTHING,
        NEEDS_TICKS,
        NEEDS_EVALUATIONS,
        NEEDS_TIME,
        NEEDS_EVALUATED_TIME, /* from an evaluation on */
        NEEDS_WHOLE_SESSION,  /* the same, of a session whose name began within the record */
    } needs;
    double most_harm; /* that a row gains in a second; 0 if that has no bound */
    finding_threshold thresholds[THRESHOLDS_MAX + 1];
    const char *hint;
    const char *reasons; /* all that it gives; NULL if a game may give any */
} finding_kind;

extern const finding_kind finding_kinds[FINDING_KINDS];
extern const shape finding_kind_shape, finding_severity_shape;

/* Thresholds in place of the defaults, by kind and position. The rest are NULL. */
typedef struct {
    cell given[FINDING_KINDS][THRESHOLDS_MAX];
} finding_thresholds;

/* What to look for. Filters are NULL, or 0, for any. */
typedef struct {
    int64_t world, session_id;
    const char *kind, *severity, *session, *unit, *target, *batch, *command, *reason;
    int64_t from, to; /* a row must overlap these ticks */
    const finding_thresholds *thresholds;
    int64_t judge_from;   /* the world is judged as if it had no ticks before this */
    bool unexcused;       /* a fork is judged as if the game had heard all its orders */
    int64_t judge_before; /* unless 0, it is judged as if it had no ticks from this on */
} finding_request;

enum {
    FINDING_COLUMNS = 19
};

typedef struct {
    int64_t rank[3];             /* rows are in the order of this */
    cell cells[FINDING_COLUMNS]; /* the fields of finding_reply */
    int64_t start_tick, end_tick;
} finding_row;
typedef LIST(finding_row) finding_rows;

/* A world's findings through its recorded_tick, most harmful first. They live in `home`. The cost
 * is linear in the world's length. */
status findings_read(database *db, const finding_request *request, arena *home, finding_rows *out,
                     error *error);

/* For a request that found nothing: whether the record could have shown what it looked for. If not,
 * `*lack` says why. If only in part, `*caveat` says what wasn't judged. Both are JSON texts, or
 * NULL. */
status findings_weigh_evidence(database *db, const finding_request *request, json_t **lack,
                               json_t **caveat, error *error);
