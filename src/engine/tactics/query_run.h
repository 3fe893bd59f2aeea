/* Running a query, and the facts of one run: every candidate, and what became of it. */
#pragma once

#include "engine/state/agent.h"
#include "engine/state/handles.h"
#include "engine/tactics/query.h"

typedef enum {
    RUN_FOUND,
    RUN_NO_CANDIDATES,
    RUN_ALL_REMOVED,
    RUN_NO_THREAT, /* it measures from a threat, and there is none */
    RUN_UNKNOWN_QUERY,
    RUN_UNKNOWN_ACTOR, /* its querier */
    RUN_OVER_BUDGET,   /* the tick's earlier runs left too little work for it */
} run_result;

extern const char *const run_result_words[];

typedef enum {
    POINT_RESULT,
    POINT_OUTSCORED, /* it passed, and isn't among the best `results` */
    POINT_REMOVED,   /* by the test `removed_by` */
    POINT_OFF_NAVMESH,
} point_outcome;
/* result, outscored, removed, off_navmesh */
extern const char *const point_outcome_words[];

/* Raw values are ten-thousandths: of the world's unit, of a degree, or of 1 for yes. */
#define NOT_MEASURED INT64_MIN /* the point was removed before this test's turn */
#define NO_PATH INT64_MAX      /* a path length, where there is no path */

/* A test as it was run. One that filters passes raw values from `low` to `high`. */
typedef struct {
    const char *type;
    test_use use;
    query_context context;
    bool has_context;
    int64_t weight;
    int64_t low, high; /* INT64_MIN and INT64_MAX are no bound; NO_PATH passes no test */
} test_fact;

typedef struct query_point {
    point position;
    const name *actor; /* from the `actors` generator */
    spot spot;
    const name *holder;    /* who had claimed its spot, if anyone had */
    cover_quality quality; /* COVER_NONE unless it is a cover point */
    heading facing;
    point_outcome outcome;
    uint32_t removed_by; /* a test's position */
    uint32_t rank;       /* from 0 for the best, among those that passed */
    int32_t score;       /* of those that passed: the weighted mean, from 0 to 1 */
    int64_t *raw;        /* by test */
    int32_t *scores;     /* by test, after its curve; 0 unless it was measured and scores */
} query_point;

typedef struct query_run {
    int64_t number; /* from 1 across the world */
    asker origin;
    const name *query;      /* the preset or defined query that it names, or NULL */
    const name *unit;       /* the querier */
    const name *asked_by;   /* the probe's, session's, director's or squad's name, or NULL */
    int64_t session_number; /* or 0 */
    int64_t execution;      /* or 0 */
    const name *threat;
    point position, threat_position; /* of the querier and the threat */
    bool has_position, has_threat;
    const char *generator; /* NULL if it never came to generating */
    run_result result;
    uint32_t generated;       /* before the cut to `candidates`; those cut aren't among `points` */
    LIST(test_fact) tests;    /* as written, a preset's first */
    LIST(query_point) points; /* as generated: nearest first, for cover, slots, actors and grids */
    LIST(const query_point *) results; /* best first */
} query_run;

typedef struct {
    const query *query;
    const name *unit;
    threat threat; /* if it gives nothing, the querier's own */
    asker origin;
    const name *asked_by;
    int64_t session_number, execution;
    LIST(const actor *const) owners; /* whose claims count as free, if not the querier's alone */
} query_request;

/* Runs a query, and adds it to the tick's facts. The run is valid until the next tick. */
const query_run *query_perform(world *world, const query_request *request);
/* Claims the best result that can be. Gives it, or NULL. */
const query_point *query_claim_best(world *world, actor *unit, const query_run *run);
