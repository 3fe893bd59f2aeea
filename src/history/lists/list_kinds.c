#include "engine/world/facts.h"
#include "history/lists/list.h"

static const char *const world_status_words[] = {"live", "finished", NULL};
static const shape world_status = {WORD_OF(world_status_words)};
static const shape session_status_shape = {WORD_OF(session_status_words)};
static const shape update_result_shape = {WORD_OF(update_result_words)};
static const shape verdict_shape = {WORD_OF(verdict_words)};
static const shape outcome_shape = {WORD_OF(commit_outcome_words)};
static const shape command_result_shape = {WORD_OF(command_result_words)};
static const shape request_result_shape = {WORD_OF(request_result_words)};
static const shape origin_shape = {WORD_OF(request_origin_words)};
static const char *const end_reason_words[] = {
    "succeeded", "failed", "canceled", "reassigned", "stale", "session_ended", NULL};
static const shape end_reason_shape = {WORD_OF(end_reason_words)};
/* A command's result, or how a session or a use ended. */
static const char *const event_result_words[] = {"succeeded", "failed", "canceled",
                                                 "stopped",   "done",   NULL};
static const shape event_result_shape = {WORD_OF(event_result_words)};
static const char *const claim_kind_words[] = {"cover", "slot", NULL};
static const shape claim_kind_shape = {WORD_OF(claim_kind_words)};
static const shape claim_end_shape = {WORD_OF(claim_end_words + CLAIM_RELEASED)};
static const shape asker_shape = {WORD_OF(asker_words)};
static const shape run_result_shape = {WORD_OF(run_result_words)};
static const shape intent_shape = {WORD_OF(squad_intent_words)};

// clang-format off
#define SESSION {"session_id", &whole_shape}, {"session", &name_shape}
#define REQUEST                                                                                    \
    {"unit", &name_shape}, {"command", &name_shape}, {"variant", &whole_shape},                    \
    {"target", &name_shape}
#define BATCH {"batch", &name_shape}
#define REASON {"reason", &text_shape}
#define EXECUTION {"execution", &whole_shape}

const list_kind list_kinds[] = {
    {"worlds", "list_worlds", "Worlds", LIST_OF_WORLDS,
     {{"id", &whole_shape}, {"uuid", &text_shape}, {"name", &name_shape}, {"status", &world_status},
      {"pinned", &flag_shape}, {"running", &flag_shape}, {"rules_version", &whole_shape},
      {"search", &text_shape}}},
    {"sessions", "list_sessions", "Sessions, those that failed to start too", LIST_OF_SPANS,
     {{"id", &whole_shape}, {"name", &name_shape}, {"context", &name_shape},
      {"controller", &name_shape}, {"squad", &name_shape}, {"status", &session_status_shape},
      REASON, {"last_update", &update_result_shape}}},
    {"evaluations", "list_evaluations", "Evaluations, with their totals", LIST_OF_MOMENTS,
     {SESSION, {"result", &update_result_shape}, {"context", &name_shape}}},
    {"candidates", "list_candidates", "Every pair, with its verdict and score", LIST_OF_PAIRS,
     {SESSION, BATCH, REQUEST, {"source_tag", &tag_shape}, {"verdict", &verdict_shape}, REASON,
      {"selected", &flag_shape}},
     .worded = true},
    {"commits", "list_commits", "What came of each selection", LIST_OF_MOMENTS,
     {SESSION, BATCH, REQUEST, {"outcome", &outcome_shape}, REASON}, .worded = true},
    {"assignments", "list_assignments", "Assignments, and why each ended", LIST_OF_SPANS,
     {{"id", &whole_shape}, SESSION, BATCH, REQUEST, EXECUTION, {"end_reason", &end_reason_shape}},
     "earliest_assignment", .worded = true},
    {"executions", "list_executions", "Commands that ran, and their results", LIST_OF_SPANS,
     {EXECUTION, SESSION, REQUEST, {"result", &command_result_shape}, REASON},
     "earliest_execution", .worded = true},
    {"requests", "list_requests", "Requests of units, and rejected ops", LIST_OF_MOMENTS,
     {{"origin", &origin_shape}, {"op", &op_shape}, SESSION, REQUEST,
      {"result", &request_result_shape}, REASON, EXECUTION},
     .worded = true},
    {"claims", "list_claims", "Claims on cover and slots, and why each ended", LIST_OF_SPANS,
     {{"id", &whole_shape}, {"unit", &name_shape}, {"kind", &claim_kind_shape},
      {"cover", &whole_shape}, {"generation", &whole_shape}, {"object", &name_shape},
      {"slot", &whole_shape}, {"origin", &asker_shape}, SESSION, {"run", &whole_shape},
      {"end_reason", &claim_end_shape}},
     "earliest_claim"},
    {"query_runs", "list_query_runs", "Runs of position queries", LIST_OF_MOMENTS,
     {{"id", &whole_shape}, {"origin", &asker_shape}, {"asked_by", &name_shape},
      {"query", &name_shape}, {"unit", &name_shape}, SESSION, EXECUTION, {"threat", &name_shape},
      {"generator", &name_shape}, {"result", &run_result_shape}, {"target", &name_shape}}},
    {"events", "list_events", "Events", LIST_OF_MOMENTS,
     {{"type", &event_shape}, SESSION, REQUEST, EXECUTION, {"assignment", &whole_shape}, BATCH,
      {"result", &event_result_shape}, REASON, {"team", &name_shape}, {"name", &name_shape},
      {"state", &name_shape}, {"squad", &name_shape}, {"claim", &whole_shape},
      {"object", &name_shape}, {"intent", &intent_shape}},
     .worded = true},
    {"refusals", "list_refusals", "Each world's last 100 refused ticks", LIST_OF_REFUSALS,
     {{"code", &name_shape}}},
    {"findings", NULL, "Trouble found in the record, most harmful first", LIST_OF_FINDINGS,
     {{"kind", &finding_kind_shape}, {"severity", &finding_severity_shape}, SESSION,
      {"unit", &name_shape}, {"target", &name_shape}, BATCH, {"command", &name_shape}, REASON}},
    {0},
};
// clang-format on

const list_kind *list_find(const char *name) {
    for (const list_kind *kind = list_kinds; kind->name; kind++)
        if (strcmp(kind->name, name) == 0)
            return kind;
    return NULL;
}
