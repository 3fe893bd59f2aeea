#include "store/facts/fact_tables.h"

#define COLUMNS(...)                                                                               \
    .columns = {(const fact_column[]){__VA_ARGS__}, COUNT_OF(((const fact_column[]){__VA_ARGS__}))}
#define SPAN(its_key) LIFE_SPAN, .closing = 1, .key = (its_key)
#define SESSION_SPAN(its_key) LIFE_SESSION_SPAN, .closing = 1, .key = (its_key)

// clang-format off
#define WORD(name) {name, STORED_AS_WORD}
#define ID(name) {name, STORED_AS_ID}
#define FLAG(name) {name, .shape = &flag_shape}
#define LENGTH(name) {name, .shape = &length_shape}
#define AMOUNT(name) {name, .shape = &amount_shape}
#define JSON(name) {name, .shape = &any_shape}
#define POINT(prefix) LENGTH(prefix "x"), LENGTH(prefix "y"), LENGTH(prefix "z")
#define PACKED(name, ...) {name, __VA_ARGS__, .packed = PACKED_NUMBER}
#define P_NUMBER(name) PACKED(name, STORED_PLAIN)
#define P_WORD(name) PACKED(name, STORED_AS_WORD)
#define P_ID(name) PACKED(name, STORED_AS_ID)
#define P_FLAG(name) PACKED(name, .shape = &flag_shape)

/* Objects, of whose fields a replay names the one that differs. */
static const field rest_fields[] = {
    {"x", &length_shape}, {"y", &length_shape}, {"z", &length_shape}, {"handled", &flag_shape},
    {"confidence", &amount_shape}, {"rank", &amount_shape}, {0}};
static const shape rest_shape = {SHAPE_OBJECT, .fields = rest_fields};
static const shape funnel_shape = {SHAPE_OBJECT, .fields = no_fields};

const fact_table fact_tables[TABLES] = {
    [TABLE_DEFINITIONS] = {
        "definition_rows", "definitions", LIFE_STANDING,
        .own = {.lasting = "get_lasting_definitions", .prune = "prune_definitions"},
        COLUMNS({"kind"}, {"name"}, FLAG("at_once"), {"codec"}, {"data"})},
    [TABLE_OBSTACLES] = {
        "obstacle_spans", "obstacles", SPAN(1),
        COLUMNS({"number"}, {"id"}, POINT("min_"), POINT("max_"), {"layer"}, FLAG("walkable"),
                {"added_tick"}, {"until"})},
    [TABLE_SECTORS] = {
        "sector_rows", "sectors", LIFE_STANDING,
        COLUMNS({"number"}, {"codec"}, {"data"})},
    [TABLE_COVER] = {
        "cover_rows", "cover", LIFE_STANDING,
        COLUMNS({"number"}, {"codec"}, {"data"})},
    [TABLE_OBJECTS] = {
        "object_spans", "smart_objects", SPAN(1),
        COLUMNS({"number"}, {"id"}, {"type"}, POINT(""), LENGTH("use_range"), {"use_us"},
                FLAG("handled"), JSON("user_entries"), JSON("slots"), {"added_tick"}, {"until"})},
    [TABLE_ACTORS] = {
        "actor_spans", "actors", SPAN(1),
        COLUMNS({"actor"}, {"unit"}, {"team"}, {"team_source"}, {"squad"}, {"role"}, JSON("tags"),
                FLAG("commandable"), FLAG("authority"), {"controller"}, {"pawn"}, POINT(""),
                {"until"})},
    [TABLE_MEMBERS] = {
        "member_spans", "members", SPAN(2), .pack_ticks = 1,
        COLUMNS(P_NUMBER("squad"), P_NUMBER("actor"), P_ID("unit"), P_FLAG("token"),
                P_FLAG("moving"), P_ID("target"), PACKED("confidence", .shape = &amount_shape),
                P_FLAG("exposed"), {"until"})},
    [TABLE_SQUADS] = {
        "squad_spans", "squads", SPAN(1),
        COLUMNS({"number"}, {"name"}, {"intent"}, {"intent_tick"}, {"size"}, {"peak"}, {"target"},
                POINT(""), {"until"})},
    [TABLE_DIRECTORS] = {
        "director_spans", "directors", SPAN(1),
        COLUMNS({"number"}, {"name"}, {"state"}, {"entered_tick"}, {"until"})},
    [TABLE_SESSIONS] = {
        "session_rows", "sessions", LIFE_WITH_WORLD, .closing = 3,
        .own = {.put = "put_session_rows", .get = "get_session_rows"},
        COLUMNS({"name"}, {"context"}, {"controller"}, {"squad"}, {"end_tick"}, {"status"},
                {"reason"})},
    [TABLE_SETUPS] = {
        "setup_rows", "plans", LIFE_STANDING,
        COLUMNS({"session"}, {"codec"}, {"setup"})},
    [TABLE_RUN_DETAILS] = {
        "run_detail_rows", "query_points", LIFE_MOMENT, .shared = true,
        COLUMNS({"codec"}, {"data"})},
    [TABLE_RUNS] = {
        "run_rows", "query_runs", LIFE_MOMENT,
        COLUMNS({"origin"}, {"query"}, {"unit"}, {"asked_by"}, {"session"}, {"execution"},
                POINT("unit_"), {"threat"}, POINT("threat_"), {"generator"}, {"result"},
                {"generated"}, {"candidates"}, {"passed"}, {"results"}, {"target"}, POINT(""),
                AMOUNT("score"), {"detail_age"}, {"detail"})},
    [TABLE_POOLS] = {
        "pool_spans", "pools", SESSION_SPAN(2),
        COLUMNS({"session"}, WORD("kind"), {"sources", STORED_AS_WORD, &any_shape},
                {"members", STORED_AS_MEMBERS, &any_shape}, JSON("dropped"), JSON("spots"),
                {"until"})},
    [TABLE_BATCHES] = {
        "batch_spans", "batches", SESSION_SPAN(2), .pack_ticks = 8,
        COLUMNS({"session"}, P_NUMBER("number"), P_WORD("batch"),
                PACKED("funnel", STORED_AS_WORD, &funnel_shape), {"marks", .packed = PACKED_TEXT},
                P_NUMBER("pairs"), P_NUMBER("candidates"), P_NUMBER("selected"), P_WORD("result"),
                {"until"})},
    [TABLE_EVALUATIONS] = {
        "evaluation_rows", "evaluations", LIFE_MOMENT, .dense = true,
        COLUMNS({"session"}, {"age"}, {"deferred"}, ID("context"), {"replan_count"}, {"units"},
                {"targets"}, {"pairs"}, {"candidates"}, {"selected"}, {"pool_age"}, {"batch_age"},
                {"commit_age"})},
    [TABLE_COMMITS] = {
        "commit_spans", "commits", SESSION_SPAN(2), .pack_ticks = 8,
        COLUMNS({"session"}, P_NUMBER("rank"), P_WORD("batch"), P_ID("unit"), P_WORD("command"),
                P_NUMBER("variant"), P_ID("target"), POINT(""), P_WORD("outcome"), P_WORD("reason"),
                {"until"})},
    [TABLE_ASSIGNMENTS] = {
        "assignment_rows", "assignments", LIFE_OWN, .closing = 2, .dense = true,
        COLUMNS({"session"}, {"batch"}, {"unit"}, {"command"}, {"variant"}, {"target"}, POINT(""),
                {"execution"}, AMOUNT("score"), {"end_tick"}, {"end_reason"})},
    [TABLE_CLAIMS] = {
        "claim_rows", "claims", LIFE_OWN, .closing = 2,
        COLUMNS({"session"}, {"unit"}, {"cover"}, {"generation"}, {"object"}, {"slot"}, POINT(""),
                {"origin"}, {"run"}, {"end_tick"}, {"end_reason"})},
    [TABLE_REQUESTS] = {
        "request_rows", "requests", LIFE_MOMENT, .pack_ticks = 1,
        COLUMNS(WORD("origin"), WORD("op"), P_NUMBER("position"), P_NUMBER("session"),
                P_WORD("session_name"), P_ID("unit"), P_WORD("command"), P_NUMBER("variant"),
                P_ID("target"), POINT(""), P_WORD("result"), P_WORD("reason"),
                P_NUMBER("execution"), JSON("skipped"))},
    [TABLE_EXECUTIONS] = {
        "execution_rows", "executions", LIFE_OWN, .closing = 3, .dense = true,
        COLUMNS({"session"}, {"unit"}, {"command"}, {"variant"}, {"target"}, POINT(""),
                {"end_tick"}, {"result"}, {"reason"})},
    /* A prune keeps those that were held as its first tick began, which explain evaluations. */
    [TABLE_HOLDINGS] = {
        "holding_spans", "reservations", SPAN(1), .pack_ticks = 1,
        .own = {.prune = "prune_ended_facts"},
        COLUMNS(P_NUMBER("actor"), P_ID("unit"), P_NUMBER("session"), P_NUMBER("start_tick"),
                P_NUMBER("assignment"), P_ID("target"), P_WORD("team"), {"cell_x"}, {"cell_y"},
                {"cell_z"}, {"cover"}, {"generation"}, {"object"}, {"slot"}, P_NUMBER("capacity"),
                {"until"})},
    [TABLE_ORDERS] = {
        "order_spans", "commands", SPAN(1), .pack_ticks = 1,
        COLUMNS(P_NUMBER("actor"), P_ID("unit"), P_WORD("command"), P_NUMBER("variant"),
                P_ID("target"), POINT(""), P_NUMBER("execution"), JSON("queue"),
                P_NUMBER("last_execution"), P_WORD("last_command"), P_WORD("last_result"),
                P_WORD("last_reason"), {"until"})},
    [TABLE_AGENTS] = {
        "agent_spans", "agents", SPAN(1),
        COLUMNS({"actor"}, {"unit"}, {"claim_tick"}, {"claim"}, {"use"}, {"object"}, {"slot"},
                {"reason"}, {"started_us"}, {"until"})},
    [TABLE_EVENTS] = {
        "event_rows", "events", LIFE_MOMENT, .pack_ticks = 1,
        COLUMNS(P_WORD("type"), P_NUMBER("session"), P_ID("unit"), P_WORD("command"),
                P_NUMBER("variant"), P_ID("target"), P_NUMBER("execution"), P_NUMBER("assignment"),
                P_WORD("batch"), P_WORD("result"), P_WORD("reason"),
                {"rest", .shape = &rest_shape, .packed = PACKED_TEXT})},
    [TABLE_OUTCOMES] = {
        "outcome_rows", "outcomes", LIFE_STANDING,
        COLUMNS({"name"}, AMOUNT("value"))},
};
// clang-format on
