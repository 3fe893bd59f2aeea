/* The buckets of an evaluation's targets, as each batch saw them. There may be millions, so each is
 * described only when it is wanted. */
#pragma once

#include "history/common/history.h"
#include "history/why/why_cause.h"

typedef struct {
    const json_t *evaluation;
    pair_tables tables; /* by batch. Column 0 of a table is "no target", and has no bucket */
    pair_reader pairs;
    cause_reader causes;
    json_t *seen; /* what other sessions held */
} capacity_reader;

/* `evaluation` is history_evaluation's. Without `with_pairs`, the tables have only their targets.
 * Free the reader whatever the outcome. */
status capacity_reader_open(capacity_reader *reader, database *db, const json_t *evaluation,
                            bool with_pairs, error *error);
void capacity_reader_free(capacity_reader *reader);

/* An entry of a batch's `capacity`. Its `holders` are the assignments of other sessions that its
 * `held` counts, as `{unit, session, session_id}`. */
json_t *capacity_describe(capacity_reader *reader, const pair_table *table,
                          const target_column *column);
