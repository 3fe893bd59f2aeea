#include "history/common/row_replies.h"

#include "engine/assign/capacity.h"
#include "engine/assign/session.h"
#include "engine/state/facts.h"
#include "engine/state/team.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/query_run.h"
#include "engine/tactics/squad.h"
#include "history/common/finding.h"
#include "schema/reply.h"

static const char *const world_status_words[] = {"live", "finished", NULL};
static const char *const end_reason_words[] = {
    "succeeded", "failed", "canceled", "reassigned", "stale", "session_ended", NULL};
/* A command's result, or how a session or a use ended. */
static const char *const event_result_words[] = {"succeeded", "failed", "canceled",
                                                 "stopped",   "done",   NULL};
static const char *const claim_kind_words[] = {"cover", "slot", NULL};

// clang-format off
#define IN_SESSION {"world_id", WHOLE}, {"session_id", WHOLE}, {"session", NAME}
#define COMMAND {"command", NAME}, {"variant", WHOLE}, REPLY_AIM
#define REASON {"reason", TEXT, OR_NULL}
#define LIFE {"start_tick", WHOLE}, {"end_tick", WHOLE, OR_NULL}
#define PAIR_COUNTS {"pairs", WHOLE}, {"candidates", WHOLE}, {"selected", WHOLE}

const shape world_reply = {REPLY("World", "One recorded game, or one run of a scenario.",
    {"id", WHOLE}, {"uuid", TEXT}, {"name", NAME, OR_NULL}, {"labels", BY_NAME(TEXT)},
    {"status", WORD(world_status_words)}, {"tick", WHOLE}, {"first_tick", WHOLE},
    {"recorded_tick", WHOLE}, {"time", REAL}, {"hash", TEXT}, {"created_at", TEXT},
    {"last_tick_at", TEXT}, {"rules_version", WHOLE}, {"plugins", BY_NAME(TEXT)}, {"seed", WHOLE},
    {"pinned", FLAG}, {"running", FLAG}, {"origin_uuid", TEXT, OR_NULL},
    {"fork_tick", WHOLE, OR_NULL}, {"pruned_at", TEXT, OR_NULL}, {"pruned_by", TEXT, OR_NULL},
    {"set_aside", TEXT, OR_NULL}, {"set_aside_detail", TEXT, OR_NULL})};

const shape session_reply = {REPLY("RecordedSession",
    "A plan that is kept running over pools of units and targets.",
    {"id", WHOLE}, {"world_id", WHOLE}, {"number", WHOLE}, {"name", NAME},
    {"context", NAME, OR_NULL}, {"controller", NAME, OR_NULL}, {"squad", NAME, OR_NULL},
    {"status", WORD(session_status_words)}, REASON, LIFE,
    {"last_update", WORD(update_result_words), OR_NULL}, {"replan_count", WHOLE},
    {"assignment_count", WHOLE})};

const shape evaluation_reply = {REPLY("Evaluation", "One run of a session's plan.",
    IN_SESSION, {"tick", WHOLE}, {"seq", WHOLE}, {"time", REAL},
    {"result", WORD(update_result_words)}, {"context", NAME, OR_NULL}, {"replan_count", WHOLE},
    {"unit_count", WHOLE}, {"target_count", WHOLE}, PAIR_COUNTS)};

const shape candidate_reply = {REPLY("Candidate",
    "A pair of a unit and a target, with its verdict and score.",
    IN_SESSION, {"tick", WHOLE}, {"batch", NAME}, {"unit", NAME}, REPLY_AIM,
    {"source_tag", &tag_shape, OR_NULL}, {"command", NAME, OR_NULL}, {"variant", WHOLE, OR_NULL},
    {"verdict", WORD(verdict_words)}, REASON, {"score", REAL, OR_NULL},
    {"terms", BY_NAME(REAL), OR_NULL}, {"selected", FLAG}, {"target_position", WHOLE, OR_NULL})};

const shape commit_reply = {REPLY("Commit", "What came of a selection.",
    IN_SESSION, {"tick", WHOLE}, {"seq", WHOLE}, {"rank", WHOLE}, {"batch", NAME},
    {"unit", NAME, OR_NULL}, REPLY_REQUEST, {"outcome", WORD(commit_outcome_words)}, REASON)};

const shape assignment_reply = {REPLY("Assignment", "A session's hold on a unit.",
    {"id", WHOLE}, IN_SESSION, {"batch", NAME}, {"unit", NAME}, COMMAND, {"execution", WHOLE},
    {"score", REAL}, LIFE, {"end_reason", WORD(end_reason_words), OR_NULL})};

const shape execution_reply = {REPLY("Execution", "A command that ran.",
    {"world_id", WHOLE}, {"execution", WHOLE}, {"unit", NAME}, COMMAND, REPLY_SESSION, LIFE,
    {"result", WORD(command_result_words), OR_NULL}, REASON)};

const shape request_reply = {REPLY("RecordedRequest",
    "A request of a unit, or an op that was rejected or skipped items.",
    {"world_id", WHOLE}, {"tick", WHOLE}, {"seq", WHOLE}, {"origin", WORD(request_origin_words)},
    {"op", TEXT, OR_NULL}, {"position", WHOLE, OR_NULL}, REPLY_SESSION, {"unit", NAME, OR_NULL},
    REPLY_REQUEST, {"result", WORD(request_result_words)}, REASON, {"execution", WHOLE, OR_NULL},
    {"skipped", &skipped_shape, OR_NULL})};

const shape claim_reply = {REPLY("Claim", "A hold on cover, or on a slot.",
    {"id", WHOLE}, {"world_id", WHOLE}, {"unit", NAME}, {"kind", WORD(claim_kind_words)},
    REPLY_SPOT, {"location", POINT}, {"origin", WORD(asker_words)}, REPLY_SESSION,
    {"run", WHOLE, OR_NULL}, LIFE,
    {"end_reason", WORD(claim_end_words + CLAIM_RELEASED), OR_NULL})};

const shape query_run_reply = {REPLY("QueryRun", "One run of a position query.",
    {"id", WHOLE}, {"world_id", WHOLE}, {"tick", WHOLE}, {"origin", WORD(asker_words)},
    {"asked_by", NAME, OR_NULL}, {"query", NAME, OR_NULL}, {"unit", NAME, OR_NULL}, REPLY_SESSION,
    {"execution", WHOLE, OR_NULL}, {"position", POINT, OR_NULL}, {"threat", NAME, OR_NULL},
    {"threat_position", POINT, OR_NULL}, {"generator", NAME, OR_NULL},
    {"result", WORD(run_result_words)}, {"generated", WHOLE}, {"candidates", WHOLE},
    {"passed", WHOLE}, {"result_count", WHOLE}, REPLY_AIM, {"score", REAL, OR_NULL})};

const shape event_reply = {REPLY("EventRow", "An event, with null for the fields of other types.",
    {"world_id", WHOLE}, {"tick", WHOLE}, {"seq", WHOLE}, {"type", TEXT}, REPLY_SESSION,
    {"unit", NAME, OR_NULL}, REPLY_REQUEST, {"execution", WHOLE, OR_NULL},
    {"assignment", WHOLE, OR_NULL}, {"batch", NAME, OR_NULL},
    {"result", WORD(event_result_words), OR_NULL}, REASON, {"waiting", WHOLE, OR_NULL},
    {"team", NAME, OR_NULL}, {"name", NAME, OR_NULL}, {"text", TEXT, OR_NULL},
    {"state", NAME, OR_NULL}, {"previous", NAME, OR_NULL}, {"transition", WHOLE, OR_NULL},
    {"claim", WHOLE, OR_NULL}, REPLY_SPOT, {"handled", FLAG, OR_NULL}, {"squad", NAME, OR_NULL},
    {"intent", WORD(squad_intent_words), OR_NULL}, {"confidence", REAL, OR_NULL},
    {"rank", REAL, OR_NULL}, {"sectors", WHOLE, OR_NULL})};

const shape refusal_reply = {REPLY("Refusal", "A tick that was refused.",
    {"world_id", WHOLE}, {"tick", WHOLE}, {"seq", WHOLE}, {"refused_at", TEXT}, {"code", NAME},
    {"message", TEXT}, {"pointer", TEXT, OR_NULL})};

const shape finding_reply = {REPLY("Finding", "Trouble found in the record.",
    {"world_id", WHOLE}, {"kind", &finding_kind_shape}, {"severity", &finding_severity_shape},
    {"harm", REAL}, {"summary", TEXT}, {"hint", TEXT, OR_NULL}, REPLY_SESSION,
    {"unit", NAME, OR_NULL}, {"target", NAME, OR_NULL}, {"batch", NAME, OR_NULL},
    {"command", NAME, OR_NULL}, REASON, {"count", WHOLE}, {"episodes", WHOLE},
    {"start_tick", WHOLE}, {"end_tick", WHOLE}, {"worst_tick", WHOLE},
    {"worst_at", TEXT, OR_NULL}, {"setting", TEXT, OR_NULL}, {"evidence", DETAILS, OR_NULL},
    {"problem", NAME, OR_NULL})};

const shape outcome_reply = {REPLY("RecordedOutcome", "A number for a whole match, or why there is none.",
    {"world_id", WHOLE}, {"name", NAME}, {"value", REAL, OR_NULL}, {"better", TEXT, OR_NULL},
    {"tick", WHOLE, OR_NULL}, {"missing", TEXT, OR_NULL})};

static const shape current_reply = {REPLY("CurrentCommand", "What a unit is doing.",
    {"execution", WHOLE}, COMMAND)};
static const shape waiting_reply = {REPLY("WaitingCommand", "A request in a unit's queue.",
    COMMAND, {"replacement", FLAG})};
static const shape last_reply = {REPLY("LastResult", "How a unit's last command ended.",
    {"execution", WHOLE}, {"command", NAME}, {"result", WORD(command_result_words)}, REASON)};
static const shape use_reply = {REPLY("Use", "An actor's present or last use of a smart object.",
    {"status", WORD(use_status_words)}, {"object", NAME, OR_NULL}, {"slot", WHOLE, OR_NULL}, REASON,
    {"start_time", REAL})};

const shape actor_reply = {REPLY("RecordedActor", "An actor, as it stood.",
    {"id", NAME}, {"team", NAME, OR_NULL}, {"team_source", WORD(team_source_words)},
    {"squad", NAME, OR_NULL}, {"role", NAME, OR_NULL}, {"tags", MANY(TEXT)}, {"commandable", FLAG},
    {"authority", FLAG}, {"controller", NAME, OR_NULL}, {"pawn", NAME, OR_NULL},
    {"desired_location", POINT, OR_NULL}, {"position", POINT}, {"attributes", BY_NAME(REAL)},
    {"current", &current_reply, OR_NULL}, {"queue", MANY(&waiting_reply)},
    {"last", &last_reply, OR_NULL}, {"claim", &claim_reply, OR_NULL}, {"use", &use_reply, OR_NULL},
    {"token", FLAG})};

const shape director_reply = {REPLY("RecordedDirector", "A director's state.",
    {"name", NAME}, {"state", NAME}, {"entered_tick", WHOLE})};

const shape reservation_reply = {REPLY("Reservation", "A bucket of capacity, and who holds it.",
    {"target", NAME, OR_NULL}, {"team", NAME, OR_NULL}, {"cell", MANY(WHOLE), OR_NULL}, REPLY_SPOT,
    {"limit", &limit_shape}, {"units", MANY(NAME)})};

const shape member_reply = {REPLY("Member", "One of a squad.",
    {"unit", NAME}, {"token", FLAG}, {"moving", FLAG}, {"target", NAME, OR_NULL},
    {"confidence", REAL}, {"exposed", FLAG})};

const shape squad_reply = {REPLY("Squad", "A squad, as it stood.",
    {"name", NAME}, {"intent", WORD(squad_intent_words)}, {"intent_tick", WHOLE}, {"size", WHOLE},
    {"peak", WHOLE}, REPLY_AIM, {"tokens", MANY(NAME)}, {"members", MANY(&member_reply)})};

static const shape slot_reply = {REPLY("RecordedSlot", "A place at a smart object.",
    {"slot", WHOLE}, {"location", POINT}, {"facing", POINT}, {"holder", NAME, OR_NULL})};

const shape smart_object_reply = {REPLY("RecordedSmartObject", "Something that units can use.",
    {"id", NAME}, {"type", NAME, OR_NULL}, {"position", POINT}, {"use_range", REAL},
    {"use_duration", REAL}, {"handled", FLAG}, {"user_entries", BY_NAME(REAL)},
    {"slots", MANY(&slot_reply)}, {"added_tick", WHOLE})};

const shape obstacle_reply = {REPLY("Obstacle", "A box that was added to the level.",
    {"id", NAME}, {"min", POINT}, {"max", POINT}, {"layer", NAME, OR_NULL}, {"walkable", FLAG},
    {"added_tick", WHOLE})};

const shape cover_point_reply = {REPLY("CoverPoint", "A place in cover.",
    {"cover", WHOLE}, {"generation", WHOLE}, {"location", POINT}, {"facing", POINT, OR_NULL},
    {"quality", WORD(cover_quality_words), OR_NULL}, {"height", REAL},
    {"authored_id", NAME, OR_NULL}, {"holder", NAME, OR_NULL})};

const shape source_count_reply = {REPLY("SourceCount", "What a source gave.",
    {"kind", WORD(side_words)}, {"number", WHOLE}, {"type", TEXT}, {"emitted", WHOLE},
    {"kept", WHOLE})};

const shape pool_target_reply = {REPLY("PoolTarget", "A target in a pool.",
    REPLY_AIM, {"source_tag", TEXT, OR_NULL}, {"source", WHOLE}, {"tags", MANY(TEXT)}, REPLY_SPOT)};

const shape drop_reply = {REPLY("Drop", "An item that didn't join a pool.",
    {"kind", WORD(side_words)}, {"source", WHOLE}, {"actor", NAME, OR_NULL},
    {"location", POINT, OR_NULL}, {"source_tag", TEXT, OR_NULL}, REASON)};

const shape filter_count_reply = {REPLY("FilterCount",
    "What a filter dropped, as positions in its pool.",
    {"kind", WORD(side_words)}, {"number", WHOLE}, {"type", TEXT}, {"before", WHOLE},
    {"after", WHOLE}, {"dropped", MANY(WHOLE)})};

static const shape holder_reply = {REPLY("Holder", "Another session's unit, which holds a share.",
    {"unit", NAME}, {"session", NAME}, {"session_id", WHOLE})};
static const shape room_reply = {REPLY("RecordedCapacity", "A target's room, as a batch saw it.",
    {"position", WHOLE, OR_NULL}, REPLY_AIM, {"limit", &limit_shape}, {"held", WHOLE},
    {"taken", WHOLE}, {"holders", MANY(&holder_reply)}, {"need", REAL, MAYBE},
    {"given", REAL, MAYBE})};

const shape batch_reply = {REPLY("RecordedBatch",
    "One batch's funnel. `claimed` has positions in `units`.",
    {"name", NAME}, {"intent", NAME, OR_NULL}, {"allocator", TEXT}, {"claimed", MANY(WHOLE)},
    {"units_before", WHOLE}, {"units_after", WHOLE}, {"targets_before", WHOLE},
    {"targets_after", WHOLE}, PAIR_COUNTS, {"result", WORD(batch_result_words)},
    {"filters", MANY(&filter_count_reply)}, {"capacity", MANY(&room_reply)})};

const shape span_reply = {REPLY("Span",
    "An assignment, a command, a claim, or a time idle or dead.",
    {"kind", TEXT}, LIFE, {"clipped", FLAG}, REPLY_SESSION, {"batch", NAME, OR_NULL},
    {"execution", WHOLE, OR_NULL}, REPLY_REQUEST, REPLY_SPOT, {"run", WHOLE, OR_NULL},
    {"score", REAL, OR_NULL}, {"result", TEXT, OR_NULL}, REASON)};

const shape trend_reply = {REPLY("Trend", "One bucket.",
    {"from", WHOLE}, {"to", WHOLE}, {"time", REAL}, {"played_at", TEXT}, {"assignments", REAL},
    {"idle_units", REAL}, {"switches", WHOLE}, {"succeeded", WHOLE}, {"failed", WHOLE},
    {"canceled", WHOLE}, {"peak_assignments", WHOLE}, {"peak_idle_units", WHOLE})};
// clang-format on
