#include "http/api/replies.h"

#include "engine/assign/capacity.h"
#include "engine/assign/source.h"
#include "engine/state/facts.h"
#include "engine/tick/ops.h"
#include "history/common/finding.h"
#include "schema/reply.h"

// clang-format off
#define AT_TICK {"world_id", WHOLE}, {"tick", WHOLE}
#define RANGE {"from", WHOLE}, {"to", WHOLE}
#define PRUNED {"pruned", &cuts_reply, MAYBE}
#define EVIDENCE(name) {name, DETAILS, OR_NULL, MAYBE}
#define SETUP                                                                                      \
    {"plan_name", NAME, OR_NULL}, {"plan", &plan_shape, OR_NULL},                                  \
    {"unit_sources", MANY(&source_shape), OR_NULL},                                                \
    {"target_sources", MANY(&source_shape), OR_NULL}, {"setup_tick", WHOLE, OR_NULL}

const shape document_reply = {MAP_OF(name_shape, any_shape)};

const shape problem_reply = {REPLY("Problem", "An error, as RFC 9457 has it.",
    {"type", TEXT}, {"title", TEXT}, {"status", WHOLE}, {"code", TEXT}, {"detail", TEXT},
    {"pointer", TEXT, OR_NULL, MAYBE}, {"next_tick", WHOLE, MAYBE},
    {"offset", WHOLE, MAYBE})};

static const shape cut_reply = {REPLY("Cut", "A world that lacks ticks that were asked for.",
    {"world_id", WHOLE}, {"first_tick", WHOLE}, {"pruned_at", TEXT, OR_NULL},
    {"pruned_by", TEXT, OR_NULL})};
const shape cuts_reply = {LIST_OF(cut_reply)};

static const shape group_reply = {REPLY("Group",
    "A count by the fields of `group_by`, which it has too.", {"count", WHOLE})};
const shape groups_reply = {REPLY("Groups", "A list's rows, counted.",
    {"items", MANY(&group_reply)}, {"next", TEXT, OR_NULL}, PRUNED)};

const shape table_reply = {REPLY("Table", "One `part` of a document.",
    {"items", MANY(DETAILS)}, {"next", TEXT, OR_NULL})};

const shape sql_reply = {REPLY("SqlRows", "Every row of a query, by its columns' names.",
    {"items", MANY((&(const shape){SHAPE_MAP, .key = TEXT, .item = ANY}))},
    {"columns", MANY(TEXT)}, PRUNED)};

const shape new_world_reply = {.item = &world_reply,
    REPLY("NewWorld", "A world, with the events of its tick 0.", {"events", MANY(&event_shape)})};

const shape imported_reply = {.item = &world_reply,
    REPLY("ImportedWorld",
    "A world; whether its tape lacked its end; and the world that the same file made before.",
    {"cut_short", FLAG}, {"duplicate_of", WHOLE, OR_NULL})};

const shape tape_receipt_reply = {REPLY("TapeReceipt",
    "How much of a tape is stored: all before `offset`. It has no world before its first tick.",
    {"world_id", WHOLE, OR_NULL}, {"offset", WHOLE}, {"tick", WHOLE, OR_NULL}, {"ended", FLAG})};

const shape played_reply = {REPLY("TickReply", "What a tick did. It has one result for each op.",
    {"tick", WHOLE}, {"time", REAL}, {"hash", TEXT}, {"results", &op_results_shape},
    {"events", MANY(&event_shape)})};

const shape recorded_tick_reply = {.item = &played_reply,
    REPLY("RecordedTick", "A tick's input and reply.",
    {"dt", REAL}, {"ops", &ops_shape}, {"finish", FLAG, MAYBE}, {"baked", MANY(DETAILS), MAYBE},
    {"defined", &ops_shape, MAYBE})};

const shape state_reply = {REPLY("State",
    "A world at the end of a tick, less the parts in `omit`.",
    AT_TICK, {"time", REAL}, {"actors", MANY(&actor_reply), MAYBE},
    {"sessions", MANY(&session_reply), MAYBE}, {"directors", MANY(&director_reply), MAYBE},
    {"assignments", MANY(&assignment_reply), MAYBE},
    {"reservations", MANY(&reservation_reply), MAYBE}, {"claims", MANY(&claim_reply), MAYBE},
    {"squads", MANY(&squad_reply), MAYBE}, {"smart_objects", MANY(&smart_object_reply), MAYBE},
    {"obstacles", MANY(&obstacle_reply), MAYBE}, {"cover", MANY(&cover_point_reply), MAYBE})};

const shape level_reply = {REPLY("RecordedLevel", "A level, as it stood.",
    AT_TICK, {"sectors", MANY(DETAILS)}, {"obstacles", MANY(&obstacle_reply)},
    {"cover", MANY(&cover_point_reply)})};

const shape definitions_reply = {REPLY("Definitions",
    "What was defined, and how each session was set up, as the ops to give it.",
    AT_TICK, {"ops", &ops_shape})};

const shape session_detail_reply = {.item = &session_reply,
    REPLY("SessionDetail", "A session, with its latest plan and sources.", SETUP, PRUNED)};

const shape evaluation_detail_reply = {.item = &evaluation_reply,
    REPLY("EvaluationDetail", "An evaluation, whole. Its pairs are in /candidates.",
    {"units", MANY(NAME)}, {"unit_source_numbers", MANY(WHOLE)},
    {"sources", MANY(&source_count_reply)}, {"targets", MANY(&pool_target_reply)},
    {"dropped", MANY(&drop_reply)}, {"batches", MANY(&batch_reply)},
    {"commits", MANY(&commit_reply)}, SETUP)};

static const shape test_reply = {REPLY("RecordedQueryTest", "One of a query's tests.",
    {"number", WHOLE}, {"type", TEXT}, {"use", TEXT}, {"context", TEXT, OR_NULL},
    {"weight", REAL, OR_NULL}, {"min", REAL, OR_NULL}, {"max", REAL, OR_NULL}, {"removed", WHOLE})};
static const shape real_or_null = {BOX_OF(real_shape)};
static const shape point_reply = {REPLY("QueryPoint", "A point that a query tested.",
    REPLY_AIM, REPLY_SPOT, {"holder", NAME, OR_NULL}, {"quality", TEXT, OR_NULL},
    {"facing", POINT, OR_NULL}, {"raw", MANY(&real_or_null)}, {"scores", MANY(&real_or_null)},
    {"outcome", WORD(point_outcome_words)}, {"rank", WHOLE, OR_NULL}, {"score", REAL, OR_NULL},
    {"removed_by", WHOLE, OR_NULL}, {"removed_by_type", TEXT, OR_NULL}, {"why", TEXT})};

const shape query_run_detail_reply = {.item = &query_run_reply,
    REPLY("QueryRunDetail", "A query run, with why each point lost.",
    {"tests", MANY(&test_reply)}, {"points", MANY(&point_reply)})};

static const shape lead_reply = {REPLY("Lead",
    "By how much the chosen pair beat the one that was asked about, in all and by term.",
    {"score", REAL, OR_NULL}, {"terms", BY_NAME(REAL)})};

const shape why_reply = {REPLY("Why",
    "Why a unit did, or didn't do, something. Its evidence depends on its code.",
    {"code", TEXT}, {"summary", TEXT}, {"setting", TEXT, OR_NULL}, AT_TICK, {"unit", NAME},
    {"target", NAME, OR_NULL}, REPLY_SESSION, {"evaluation_tick", WHOLE, OR_NULL},
    {"batch", NAME, OR_NULL}, {"location", MANY(REAL), OR_NULL}, REPLY_SPOT,
    {"reason", TEXT, OR_NULL, MAYBE}, {"lead", &lead_reply, OR_NULL, MAYBE},
    {"deciding", MANY(TEXT), OR_NULL, MAYBE}, {"deciding_together", MANY(TEXT), MAYBE},
    {"next_evaluation_tick", WHOLE, OR_NULL, MAYBE}, {"evaluated", BY_NAME(TEXT), MAYBE},
    {"last_completed_tick", WHOLE, OR_NULL, MAYBE}, {"limit", &limit_shape, MAYBE},
    {"holders", MANY(DETAILS), MAYBE}, EVIDENCE("without"), EVIDENCE("denied"), EVIDENCE("query"),
    EVIDENCE("nearest"), EVIDENCE("manual"), EVIDENCE("queued"), EVIDENCE("dropped_order"),
    EVIDENCE("pair"), EVIDENCE("chosen"), EVIDENCE("ended"), EVIDENCE("ended_session"),
    EVIDENCE("claimed_by"), EVIDENCE("filter"), EVIDENCE("budget"))};

const shape timeline_reply = {REPLY("Timeline", "A unit's spans.",
    {"world_id", WHOLE}, {"unit", NAME}, RANGE, {"next", WHOLE, OR_NULL},
    {"previous_command_tick", WHOLE, OR_NULL}, {"next_command_tick", WHOLE, OR_NULL},
    {"items", MANY(&span_reply)}, PRUNED)};

static const shape track_reply = {REPLY("Track", "An actor's lanes.",
    {"actor", WHOLE}, {"id", NAME}, {"first", WHOLE}, {"frames", WHOLE}, {"x", MANY(WHOLE)},
    {"y", MANY(WHOLE)}, {"z", MANY(WHOLE)}, {"health", MANY(WHOLE), MAYBE},
    {"max_health", MANY(WHOLE), MAYBE})};
static const shape frame_table_reply = {REPLY("FrameTable", "Spans, as rows.",
    {"columns", MANY(TEXT)}, {"rows", MANY(MANY(ANY))})};

static const shape first_team_reply = {REPLY("FirstTeam", "A team, and the tick on which it came.",
    {"name", NAME}, {"tick", WHOLE})};

const shape frames_reply = {REPLY("Frames",
    "Ticks for playback. A lane has its first value, and then each change.",
    {"world_id", WHOLE}, RANGE, {"step", WHOLE}, {"next", WHOLE, OR_NULL}, {"time_us", MANY(WHOLE)},
    {"wall_ms", MANY(WHOLE)}, {"level_tick", MANY(WHOLE)}, {"tracks", MANY(&track_reply)},
    {"teams", MANY(&first_team_reply)}, {"spans", BY_NAME(&frame_table_reply)})};

static const shape outlines_reply = {REPLY("Outlines", "A sector's outlines.",
    {"number", WHOLE}, {"floors", MANY(MANY(WHOLE))}, {"walkable", MANY(MANY(WHOLE))},
    {"walls", MANY(MANY(WHOLE))}, {"low_walls", MANY(MANY(WHOLE))},
    {"heights", BY_NAME(MANY(WHOLE))})};
static const shape cover_group_reply = {REPLY("CoverGroup", "Cover points, five numbers each.",
    {"number", WHOLE}, {"authored_id", NAME, OR_NULL}, {"points", MANY(WHOLE)},
    {"heights", MANY(WHOLE)})};

const shape scenery_reply = {REPLY("Scenery", "A piece of a level, from above.",
    AT_TICK, {"units_per_metre", REAL}, {"sectors", MANY(&outlines_reply)},
    {"cover", MANY(&cover_group_reply)}, {"next", TEXT, OR_NULL})};

const shape trends_reply = {REPLY("Trends", "A world's activity, in buckets of ticks.",
    RANGE, {"bucket_ticks", WHOLE}, {"items", MANY(&trend_reply)}, PRUNED)};

static const shape sighting_reply = {REPLY("Sighting", "When a problem was seen.", AT_TICK)};

static const shape cause_reply = {REPLY("FindingProblem", "The findings that have one cause.",
    {"key", NAME}, {"severity", &finding_severity_shape}, {"harm", REAL},
    {"kind", &finding_kind_shape}, {"reason", NAME, OR_NULL}, {"session", NAME, OR_NULL},
    {"batch", NAME, OR_NULL}, {"command", NAME, OR_NULL}, {"setting", TEXT, OR_NULL},
    {"summary", TEXT}, {"hint", TEXT, OR_NULL}, {"findings", WHOLE}, {"episodes", WHOLE},
    {"unit_count", WHOLE}, {"units", MANY(NAME)}, {"world_count", WHOLE}, {"worlds", MANY(WHOLE)},
    {"first_seen", &sighting_reply}, {"last_seen", &sighting_reply},
    {"worst", MANY(&finding_reply)})};

static const shape unread_reply = {REPLY("Unread", "Ticks that haven't been read for findings.",
    {"world_id", WHOLE}, {"from", WHOLE}, {"to", WHOLE})};

const shape problems_reply = {REPLY("Problems", "Problems, most harmful first.",
    {"items", MANY(&cause_reply)}, {"count", WHOLE}, {"unread", MANY(&unread_reply)}, PRUNED)};

static const shape unjudged_reply = {REPLY("UnjudgedKind",
    "A kind of finding that the record couldn't have raised.", {"kind", TEXT}, {"why", TEXT})};

static const shape tally_reply = {REPLY("FindingTally", "A world's findings, counted.",
    {"count", WHOLE, OR_NULL}, {"by_kind", BY_NAME(WHOLE), MAYBE},
    {"by_severity", BY_NAME(WHOLE), MAYBE}, {"worst", MANY(&finding_reply)},
    {"problems", &problems_reply, MAYBE}, {"first_tick", WHOLE, MAYBE}, {"tick", WHOLE, MAYBE},
    {"unread", FLAG, MAYBE}, {"unjudged", MANY(&unjudged_reply), MAYBE})};

const shape digest_reply = {REPLY("Digest",
    "A world, summed up. Until its trends are ready, its `tick` is null.",
    {"status", TEXT}, {"world_id", WHOLE}, {"tick", WHOLE, OR_NULL}, {"findings", &tally_reply},
    {"version", TEXT, MAYBE}, {"first_tick", WHOLE, MAYBE}, {"recording", DETAILS, MAYBE},
    {"bookmarks", DETAILS, MAYBE}, {"trends", &trends_reply, MAYBE}, {"stale", FLAG, MAYBE},
    {"format", WHOLE, MAYBE}, {"error", DETAILS, MAYBE})};

static const shape divergence_reply = {REPLY("Divergence", "The first difference.",
    {"tick", WHOLE}, REPLY_SESSION, {"stage", TEXT}, {"batch", NAME, OR_NULL},
    {"unit", NAME, OR_NULL}, {"target", NAME, OR_NULL}, {"field", TEXT}, {"recorded", ANY},
    {"replayed", ANY})};

const shape verdict_reply = {REPLY("ReplayVerdict", "Whether the record replays.",
    {"verdict", TEXT}, {"world_id", WHOLE}, RANGE, {"hash", TEXT, OR_NULL},
    {"divergence", &divergence_reply, OR_NULL}, {"unavailable", TEXT, MAYBE})};

static const shape replaced_reply = {REPLY("ReplacedEdit",
    "An edit that the recording itself replaced.", {"tick", WHOLE}, {"what", TEXT})};

const shape fork_reply = {.item = &world_reply,
    REPLY("Fork", "A world that was played again with a patch.",
    {"origin_id", WHOLE}, {"game_driven", FLAG}, {"note", TEXT, OR_NULL},
    {"completions", DETAILS, OR_NULL}, {"first_difference", DETAILS, OR_NULL},
    {"replaced", MANY(&replaced_reply)}, {"scenario", DETAILS, OR_NULL})};

static const shape outcomes_reply = {REPLY("Outcomes", "One side of a comparison.",
    {"world_id", WHOLE}, {"to", WHOLE}, {"evaluations", WHOLE}, {"deferred", WHOLE},
    {"outcomes", BY_NAME(WHOLE)}, {"end_reasons", BY_NAME(WHOLE)}, {"idle_share", REAL, OR_NULL},
    {"switches", WHOLE}, {"claims", WHOLE}, {"intent_changes", WHOLE})};

const shape comparison_reply = {REPLY("Comparison", "How two worlds differ.",
    {"from", WHOLE}, {"first_difference", DETAILS, OR_NULL}, {"game_driven", FLAG},
    {"note", TEXT, OR_NULL}, {"a", &outcomes_reply}, {"b", &outcomes_reply},
    {"findings", BY_NAME(MANY(&finding_reply))})};

const shape job_reply = {REPLY("Job",
    "A replay, a fork or a comparison that runs in the background.",
    {"id", WHOLE}, {"kind", TEXT}, {"world_id", WHOLE}, {"session_id", WHOLE, OR_NULL},
    {"request", DETAILS, OR_NULL}, {"status", TEXT}, {"done", WHOLE}, {"total", WHOLE},
    {"result", DETAILS, OR_NULL}, {"error", DETAILS, OR_NULL})};

static const shape trouble_reply = {REPLY("Trouble", "Something that is wrong with storage.",
    {"code", TEXT}, {"detail", TEXT})};

const shape health_reply = {REPLY("Health",
    "Whether the store can be written. `status` is `ok`, `degraded` or `failing`.",
    {"status", TEXT}, {"version", TEXT}, {"format_version", WHOLE}, {"rules_version", WHOLE},
    {"problems", MANY(&trouble_reply)}, {"store_bytes", WHOLE}, {"free_bytes", WHOLE})};
// clang-format on
