/* A world in a few numbers: its activity, its outcomes and its problems. Questions about many
 * worlds read only these. A finished world's is stored, and any other's is worked out when it is
 * wanted. */
#pragma once

#include "history/inspection/inspection.h"
#include "history/lists/outcomes.h"
#include "history/lists/world_filter.h"

typedef struct {
    int64_t world, seed, first_ms, last_ms;
    const char *labels; /* a JSON object */
    bool finished;      /* and its record goes to the end of its match */
    word name;
    word match; /* the same for two that are one match, or that one seed decided */

    int64_t first_tick;
    int64_t tick, last_tick; /* the last that has been read for findings, and that there is */
    int64_t played_us;       /* from its first tick to `tick` */
    activity activity;
    decoder outcomes; /* summary_next_outcome gives each */
    decoder problems; /* problem_tally_next gives each */
} world_summary;

bool summary_next_outcome(decoder *outcomes, outcome_row *out);

/* Whether a world is wanted, which is asked when only the members above the gap are set;
 * and then its summary, which lasts for the call. */
typedef struct {
    bool (*wants)(void *context, const world_summary *world); /* NULL for all */
    status (*visit)(void *context, const world_summary *summary, error *error);
    void *context;
    bool from_the_start; /* a pruned world is wanted as it was, if that is known */
    int64_t deadline_us; /* as a finding_request's */
} summary_visitor;

/* Each world that the filter takes, by id; or if `only` isn't 0, that one. Call it outside a
 * transaction.
 */
status summaries_visit(database *db, const world_filter *filter, int64_t only,
                       const summary_visitor *visitor, error *error);

/* One that is ready to be stored. It starts as {0}. */
typedef struct {
    int64_t world, first_tick, tick;
    bool lasting; /* its world is finished, and has been read to its end */
    buffer encoded;
    arena home;
    outcome_rows outcomes;
} summary_draft;

status summary_make(database *db, int64_t world, int64_t deadline_us, summary_draft *out,
                    error *error);
/* In the caller's transaction. It does nothing unless the summary is lasting, and its world is
 * there. */
status summary_store(database *writer, const summary_draft *made, error *error);
void summary_draft_free(summary_draft *made);
