#include "engine/state/facts.h"
#include "engine/tick/ops.h"
#include "history/common/row_replies.h"
#include "history/lists/list.h"

// clang-format off
#define SESSION {"session_id"}, {"session"}
#define REQUEST {"unit"}, {"command"}, {"variant"}, {"target"}

const list_kind list_kinds[] = {
    {"worlds", "list_worlds", &world_reply, "Worlds", LIST_OF_WORLDS,
     {{"id"}, {"uuid"}, {"name"}, {"status"}, {"pinned"}, {"running"}, {"rules_version"},
      {"search", &text_shape}}},
    {"sessions", "list_sessions", &session_reply, "Sessions, those that failed to start too",
     LIST_OF_SPANS,
     {{"id"}, {"name"}, {"context"}, {"controller"}, {"squad"}, {"status"}, {"reason"},
      {"last_update"}}},
    {"evaluations", "list_evaluations", &evaluation_reply, "Evaluations, with their totals",
     LIST_OF_MOMENTS, {SESSION, {"result"}, {"context"}}},
    {"candidates", "list_candidates", &candidate_reply, "Every pair, with its verdict and score",
     LIST_OF_PAIRS,
     {SESSION, {"batch"}, REQUEST, {"source_tag"}, {"verdict"}, {"reason"}, {"selected"}},
     .worded = true},
    {"commits", "list_commits", &commit_reply, "What came of each selection", LIST_OF_MOMENTS,
     {SESSION, {"batch"}, REQUEST, {"outcome"}, {"reason"}}, .worded = true},
    {"assignments", "list_assignments", &assignment_reply, "Assignments, and why each ended",
     LIST_OF_SPANS, {{"id"}, SESSION, {"batch"}, REQUEST, {"execution"}, {"end_reason"}},
     "earliest_assignment", .worded = true},
    {"executions", "list_executions", &execution_reply, "Commands that ran, and their results",
     LIST_OF_SPANS, {{"execution"}, SESSION, REQUEST, {"result"}, {"reason"}},
     "earliest_execution", .worded = true},
    {"requests", "list_requests", &request_reply, "Requests of units, and rejected ops",
     LIST_OF_MOMENTS,
     {{"origin"}, {"op", &op_shape}, SESSION, REQUEST, {"result"}, {"reason"}, {"execution"}},
     .worded = true},
    {"claims", "list_claims", &claim_reply, "Claims on cover and slots, and why each ended",
     LIST_OF_SPANS,
     {{"id"}, {"unit"}, {"kind"}, {"cover"}, {"generation"}, {"object"}, {"slot"}, {"origin"},
      SESSION, {"run"}, {"end_reason"}},
     "earliest_claim"},
    {"query_runs", "list_query_runs", &query_run_reply, "Runs of position queries", LIST_OF_MOMENTS,
     {{"id"}, {"origin"}, {"asked_by"}, {"query"}, {"unit"}, SESSION, {"execution"}, {"threat"},
      {"generator"}, {"result"}, {"target"}}},
    {"events", "list_events", &event_reply, "Events", LIST_OF_MOMENTS,
     {{"type", &event_shape}, SESSION, REQUEST, {"execution"}, {"assignment"}, {"batch"},
      {"result"}, {"reason"}, {"team"}, {"name"}, {"state"}, {"squad"}, {"claim"}, {"object"},
      {"intent"}},
     .worded = true},
    {"refusals", "list_refusals", &refusal_reply, "Each world's last 100 refused ticks",
     LIST_OF_REFUSALS, {{"code"}}},
    {"findings", NULL, &finding_reply, "Trouble found in the record, most harmful first",
     LIST_OF_FINDINGS,
     {{"kind"}, {"severity"}, SESSION, {"unit"}, {"target"}, {"batch"}, {"command"}, {"reason"},
      {"problem"}}},
    {"outcomes", NULL, &outcome_reply, "Each match's outcomes, reported or measured",
     LIST_OF_OUTCOMES, {{"name"}}},
    {0},
};
// clang-format on

const shape *list_filter_shape(const list_kind *kind, const list_filter *filter) {
    return filter->own_shape ? filter->own_shape : shape_field(kind->row, filter->name)->shape;
}

const list_kind *list_find(const char *name) {
    for (const list_kind *kind = list_kinds; kind->name; kind++)
        if (strcmp(kind->name, name) == 0)
            return kind;
    return NULL;
}
