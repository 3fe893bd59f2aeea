/* The API's replies, which are made of the rows of history/common/row_replies.h. They give the
 * OpenAPI document its types, and tests/daemon/test_openapi.py holds real replies to that. */
#pragma once

#include "history/common/row_replies.h"

extern const shape problem_reply, cuts_reply, groups_reply, table_reply, new_world_reply,
    imported_reply, tape_receipt_reply, played_reply, recorded_tick_reply, state_reply, level_reply,
    definitions_reply, session_detail_reply, evaluation_detail_reply, query_run_detail_reply,
    why_reply, timeline_reply, frames_reply, scenery_reply, trends_reply, digest_reply,
    problems_reply, verdict_reply, fork_reply, comparison_reply, job_reply, health_reply,
    document_reply, sql_reply;
