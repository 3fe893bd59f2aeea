/* The rows that are read from the record, as replies show them. A list's row gives the list its
 * columns, in order, and the type of each filter. */
#pragma once

#include "schema/shape.h"

/* Of the lists. */
extern const shape world_reply, outcome_reply, session_reply, evaluation_reply, candidate_reply,
    commit_reply, assignment_reply, execution_reply, request_reply, claim_reply, query_run_reply,
    event_reply, refusal_reply, finding_reply;
/* Of a state. */
extern const shape actor_reply, director_reply, reservation_reply, squad_reply, member_reply,
    smart_object_reply, obstacle_reply, cover_point_reply;
/* Of an evaluation, a timeline and trends. */
extern const shape source_count_reply, pool_target_reply, drop_reply, batch_reply,
    filter_count_reply, span_reply, trend_reply;
