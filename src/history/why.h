/* Why a unit did, or didn't do, something: one sentence and its evidence, from the record. */
#pragma once

#include "history/history.h"

typedef struct {
    int64_t world;
    int64_t tick; /* or LATEST_TICK */
    const char *unit;
    const char *target; /* an actor's id, or NULL */
} why_question;

/* Gives `{code, summary, setting, ...evidence}`, from each running session's last evaluation at or
 * before the tick. Of several sessions and batches, it tells of the one where the unit got
 * furthest. */
status history_why(database *db, why_question question, json_t **out, error *error);

/* history_evaluation, where each entry of a batch's `capacity` also has `holders`: the assignments
 * of other sessions that its `held` counts, as `{unit, session, session_id}`. */
status history_evaluation_with_holders(database *db, int64_t session_id, int64_t tick, json_t **out,
                                       error *error);
