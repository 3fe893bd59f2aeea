/* Findings: trouble that is read from one world's record. docs/findings.md defines each kind. To
 * add one, give it a row in inspection/finding_kinds.c, and a detector in detectors/. */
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
    FINDING_STARVED_BATCH,
    FINDING_WAITING_ORDER,
    FINDING_DEAD_TARGET,
    FINDING_OVERKILL,
    FINDING_STACKED_UNITS,
    FINDING_UNKNOWN_ATTRIBUTE,
    FINDING_CHECK, /* this and the rest come from no detector */
    FINDING_FAILED_CHECK,
    FINDING_UNREAD,
    FINDING_KINDS,
} finding_id;

enum {
    THRESHOLDS_MAX = 3,
    MEDIUM_HARM = 30,
    HIGH_HARM = 300,
    HARM_SCALE = 1000,
};
#define HARM_MAX INT64_C(1000000000000) /* of one episode, in those parts */

typedef struct {
    const char *name;
    const shape *shape;
    int64_t fallback; /* as the shape holds it, so seconds are in microseconds */
} finding_threshold;

typedef struct {
    const char *name;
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

/* Whether a kind is found in what came of orders, rather than in which were given. */
bool finding_depends_on_results(const char *kind);

/* Thresholds in place of the defaults, by kind and position. The rest are NULL. */
typedef struct {
    cell given[FINDING_KINDS][THRESHOLDS_MAX];
} finding_thresholds;

bool finding_thresholds_given(const finding_thresholds *thresholds);

/* What to look for. Filters are NULL, or 0, for any. */
typedef struct {
    int64_t world, session_id;
    const char *kind, *severity, *session, *unit, *target, *batch, *command, *reason, *problem;
    int64_t from, to;                     /* a row must overlap these ticks */
    const finding_thresholds *thresholds; /* or NULL */
    const struct audit *audit;            /* in place of the scenario's, or NULL */
    int64_t judge_from;  /* the world is judged as if it had no ticks before this */
    bool unexcused;      /* a fork is judged as if the game had heard all its orders */
    int64_t deadline_us; /* by the steady clock, after which ticks are left unread; or 0 */
} finding_request;

enum {
    FINDING_COLUMNS = 22,
    FINDING_COUNT_COLUMN = 13,
};

/* In HARM_SCALE parts of a unit-second. Mild episodes alone never add up to MEDIUM_HARM. */
typedef struct {
    int64_t all, grave;
} finding_harm;

static inline void finding_harm_add(finding_harm *sum, finding_harm more) {
    sum->all = MIN(sum->all + more.all, WHOLE_MAX);
    sum->grave = MIN(sum->grave + more.grave, WHOLE_MAX);
}

int64_t finding_harm_tenths(finding_harm harm);
const char *finding_severity(finding_harm harm);

typedef struct {
    int64_t rank[3];             /* rows are in the order of this */
    cell cells[FINDING_COLUMNS]; /* the fields of finding_reply */
    int64_t start_tick, end_tick;
    finding_harm harm;
    bool unread; /* it only says which ticks haven't been read */
} finding_row;
typedef LIST(finding_row) finding_rows;

/* A world's findings through its recorded_tick, most harmful first. They live in `home`. The cost
 * is that of the ticks that its stored inspection lacks; or with rules of the request's own, of
 * all. */
status findings_read(database *db, const finding_request *request, arena *home, finding_rows *out,
                     error *error);

/* For a request that found nothing: whether the record could have shown what it looked for. If not,
 * `*lack` says why. If only in part, `*caveat` says what wasn't judged. Both are JSON texts, or
 * NULL. */
status findings_weigh_evidence(database *db, const finding_request *request, json_t **lack,
                               json_t **caveat, error *error);
/* The part of that which holds however many were found: whether a check that it covers was stopped.
 */
status findings_find_stopped_check(database *db, const finding_request *request, json_t **lack,
                                   error *error);
