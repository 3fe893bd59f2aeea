/* Cohorts: the worlds that share a label's value, compared with a baseline. docs/cohorts.md
 * describes the answer. */
#pragma once

#include "history/cohorts/cohort_query.h"

extern const shape cohorts_reply;

/* Call it outside a transaction. */
status cohorts_read(database *db, const cohort_query *query, json_t **out, error *error);
/* cohort_query_parse and cohorts_read in one. */
status cohorts_get(database *db, parameter_list parameters, int64_t deadline_us, json_t **out,
                   error *error);
