/* The API's routes for worlds, ticks, sessions and replay. */
#include "engine/tick/scenario.h"
#include "fork/fork.h"
#include "format/shape_json.h"
#include "history/cohorts/cohorts.h"
#include "history/state/definitions.h"
#include "history/state/state.h"
#include "history/why/why.h"
#include "host/health.h"
#include "host/prune.h"
#include "http/api/api_playback.h"
#include "http/api/api_tables.h"
#include "http/api/openapi.h"
#include "http/api/replies.h"
#include "http/common/route.h"
#include "os/clock.h"

/* Ends a read, and answers with what it found. */
static status answer(exchange *exchange, database *db, status outcome, json_t *const *found) {
    if (!outcome)
        exchange_json(exchange, 200, *found);
    return exchange_read_end(exchange, db, outcome);
}

static status get_world(exchange *exchange, error *error) {
    database *db;
    json_t *row;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    return answer(exchange, db, history_world(db, exchange->numbers[0], &row, error), &row);
}

static status describe_new_world(database *db, int64_t world, json_t **out, error *error) {
    json_t *first;
    TRY(history_reply(db, world, 0, &first, error));
    status status = history_world(db, world, out, error);
    if (!status)
        json_object_set(*out, "events", json_object_get(first, "events"));
    json_decref(first);
    return status;
}

static status post_world(exchange *exchange, error *error) {
    json_t *scenario, *row;
    int64_t world;
    database *db;
    TRY(exchange_body(exchange, false, &scenario, error));
    status status = host_create_world(exchange->host, scenario, &world, error);
    json_decref(scenario);
    TRY(status);
    TRY(exchange_read(exchange, world, &db, error));
    if (!(status = describe_new_world(db, world, &row, error)))
        exchange_created(exchange, 201, "worlds", row);
    return exchange_read_end(exchange, db, status);
}

static void record_posted(exchange *exchange) {
    host_record_posted(exchange->host, exchange->numbers[0]);
}

/* A refusal's `next_tick` acknowledges the ticks before it. */
static status sync_ticks(exchange *exchange, status refused, int64_t *next_tick, error *cause) {
    store *store = host_store(exchange->host);
    status unsynced = refused ? store_sync(store, &(error){0}) : store_sync_posted(store, cause);
    exchange->synced = true;
    if (unsynced)
        *next_tick = -1;
    return refused ? refused : unsynced;
}

static status post_ticks(exchange *exchange, error *error) {
    int64_t next_tick, start_us = clock_steady_us();
    status status = host_post_ticks(exchange->host, exchange->numbers[0], exchange->body,
                                    &exchange->spool, &next_tick, error);
    status = sync_ticks(exchange, status, &next_tick, error);
    meters_count_posting(host_meters(exchange->host), clock_steady_us() - start_us);
    if (status && next_tick >= 0)
        exchange->problem = json_pack("{sI}", "next_tick", (json_int_t)next_tick);
    exchange->afterwards = record_posted;
    TRY(status);
    array_push(exchange->content, '\n');
    exchange->code = 200;
    exchange->content_type = "application/json";
    return STATUS_OK;
}

/* Changes a world as the body says, and answers with its row. */
static status change_world(exchange *exchange,
                           status change(host *, int64_t, const json_t *, error *), error *error) {
    json_t *body;
    TRY(exchange_body(exchange, true, &body, error));
    json_t *opened = json_opened(body);
    status status = change(exchange->host, exchange->numbers[0], opened, error);
    json_decref(opened);
    json_decref(body);
    return status ? status : get_world(exchange, error);
}

static status expect_nothing(const json_t *body, error *error) {
    static const shape nothing = {OBJECT("this request", char, no_fields)};
    char value;
    return shape_read(body, (shape_home){0}, &nothing, &value, error);
}

static status pause_world(host *host, int64_t world, const json_t *body, error *error) {
    TRY(expect_nothing(body, error));
    return host_set_clock(host, world, NULL, error);
}

static status retry_world(host *host, int64_t world, const json_t *body, error *error) {
    TRY(expect_nothing(body, error));
    return host_retry_world(host, world, error);
}

static status post_retry(exchange *exchange, error *error) {
    return change_world(exchange, retry_world, error);
}

static status post_run(exchange *exchange, error *error) {
    return change_world(exchange, host_set_clock, error);
}

static status post_pause(exchange *exchange, error *error) {
    return change_world(exchange, pause_world, error);
}

static status post_finish(exchange *exchange, error *error) {
    return change_world(exchange, host_finish_game, error);
}

static status patch_world(exchange *exchange, error *error) {
    return change_world(exchange, host_patch_world, error);
}

static status delete_world(exchange *exchange, error *error) {
    TRY(host_delete_world(exchange->host, exchange->numbers[0], error));
    exchange->code = 204;
    return STATUS_OK;
}

static status get_tick(exchange *exchange, error *error) {
    database *db;
    json_t *tick;
    store *store = host_store(exchange->host);
    exchange->behind =
        store_apply_backlog(store, exchange->numbers[0], error); /* it needs no facts */
    TRY(store_borrow_reader_for(store, NO_WORLD, &db, error));
    status status = database_run(db, "begin_read", NO_CELLS, error);
    if (!status)
        status = history_tick(db, exchange->numbers[0], exchange->numbers[1], &tick, error);
    return answer(exchange, db, status, &tick);
}

static status get_scenario(exchange *exchange, error *error) {
    database *db;
    json_t *scenario;
    TRY(store_borrow_reader_for(host_store(exchange->host), NO_WORLD, &db, error));
    return answer(exchange, db,
                  history_scenario(db, exchange->numbers[0], shape_write_packed, &scenario, error),
                  &scenario);
}

static status read_state(exchange *exchange, database *db, json_t **out, error *error) {
    int64_t tick;
    TRY(exchange_tick(exchange, db, &tick, error));
    state_request request = {exchange->numbers[0], tick, exchange_parameter(exchange, "omit"),
                             exchange_parameter(exchange, "part")};
    return history_state(db, request, out, error);
}

static status get_state(exchange *exchange, error *error) {
    database *db;
    json_t *state = NULL;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    TRY(exchange_read_end(exchange, db, read_state(exchange, db, &state, error)));
    return api_answer_document(exchange, state, state_tables, error);
}

static status read_level(exchange *exchange, database *db, json_t **out, error *error) {
    int64_t tick;
    TRY(exchange_tick(exchange, db, &tick, error));
    return history_level(db, exchange->numbers[0], tick, out, error);
}

static status get_level(exchange *exchange, error *error) {
    database *db;
    json_t *level;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    return answer(exchange, db, read_level(exchange, db, &level, error), &level);
}

static status read_definitions(exchange *exchange, database *db, json_t **out, error *error) {
    int64_t world = exchange->numbers[0], tick;
    json_t *set;
    TRY(exchange_tick(exchange, db, &tick, error));
    TRY(history_resolve_tick(db, world, &tick, error));
    TRY(history_packed_definitions(db, world, tick, host_extensions(exchange->host), &set, error));
    *out = json_pack("{sI sI so}", "world_id", (json_int_t)world, "tick", (json_int_t)tick, "ops",
                     definitions_as_ops(set, false));
    json_decref(set);
    return STATUS_OK;
}

static status get_definitions(exchange *exchange, error *error) {
    database *db;
    json_t *defined;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    return answer(exchange, db, read_definitions(exchange, db, &defined, error), &defined);
}

static status get_query_run(exchange *exchange, error *error) {
    database *db;
    json_t *run;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    TRY(exchange_read_end(
        exchange, db,
        history_query_run(db, exchange->numbers[0], exchange->numbers[1], &run, error)));
    return api_answer_document(exchange, run, query_run_tables, error);
}

static status get_session(exchange *exchange, error *error) {
    database *db;
    json_t *session;
    TRY(exchange_read_session(exchange, exchange->numbers[0], &db, error));
    return answer(
        exchange, db,
        history_session(db, exchange->numbers[0], shape_write_whole_packed, &session, error),
        &session);
}

static status get_evaluation(exchange *exchange, error *error) {
    database *db;
    json_t *whole;
    TRY(exchange_read_session(exchange, exchange->numbers[0], &db, error));
    TRY(exchange_read_end(exchange, db,
                          history_whole_evaluation(db, exchange->numbers[0], exchange->numbers[1],
                                                   exchange_parameter(exchange, "part"), &whole,
                                                   error)));
    return api_answer_document(exchange, whole, evaluation_tables, error);
}

static status get_openapi(exchange *exchange, error *error) {
    (void)error;
    exchange_json(exchange, 200, openapi_document(host_extensions(exchange->host)));
    return STATUS_OK;
}

#define CLIP "application/octet-stream"

// clang-format off
const route api_routes[] = {
    {"POST", "/worlds", post_world, "Create a world from a scenario, and play tick 0",
     NULL, &new_world_reply, &scenario_shape, ROUTE_CREATES},
    {"GET", "/worlds/{id}", get_world, "A world's row", NULL, &world_reply},
    {"PATCH", "/worlds/{id}", patch_world, "Set its labels, or pin it",
     NULL, &world_reply, &world_patch_shape},
    {"DELETE", "/worlds/{id}", delete_world, "Delete it and its history"},
    {"POST", "/worlds/{id}/ticks", post_ticks, "Play one tick, or an array of them",
     NULL, &played_reply, &posted_tick_shape, ROUTE_MANY | ROUTE_TICKS,
     .work = WORK_IN_TURN},
    {"POST", "/worlds/{id}/run", post_run, "Start its clock", NULL, &world_reply, &clock_shape,
     .work = WORK_IN_TURN},
    {"POST", "/worlds/{id}/pause", post_pause, "Stop its clock", NULL, &world_reply,
     .work = WORK_IN_TURN},
    {"POST", "/worlds/{id}/finish", post_finish, "Stop its sessions, and close it",
     NULL, &world_reply, &finish_shape,
     .work = WORK_IN_TURN},
    {"POST", "/worlds/{id}/retry", post_retry, "Try it again, if it is set aside",
     NULL, &world_reply,
     .work = WORK_IN_TURN},
    {"POST", "/worlds/{id}/prune", api_prune, "Delete its history up to a checkpoint",
     NULL, &world_reply, &prune_shape, .work = WORK_LONG},
    {"GET", "/worlds/{id}/scenario", get_scenario, "The scenario that it began from",
     NULL, &scenario_shape},
    {"GET", "/worlds/{id}/ticks/{tick}", get_tick, "A tick's ops and reply, as recorded",
     NULL, &recorded_tick_reply},
    {"GET", "/worlds/{id}/state", get_state, "The world at the end of a tick",
     "tick at omit part format", &state_reply},
    {"GET", "/worlds/{id}/level", get_level, "Its sectors, cover and obstacles then",
     "tick at", &level_reply},
    {"GET", "/worlds/{id}/definitions", get_definitions, "Its plans, commands and capacity then",
     "tick at", &definitions_reply},
    {"GET", "/worlds/{id}/frames", api_frames, "A range of ticks, for playback",
     "from to step", &frames_reply},
    {"GET", "/worlds/{id}/scenery", api_scenery, "Its level from above, in pieces",
     "tick at base cursor", &scenery_reply},
    {"GET", "/worlds/{id}/moment", api_moment, "A tick's times, or the tick of a time",
     "tick at time_us", &moment_reply},
    {"GET", "/worlds/{id}/lives", api_lives, "When actors were in the world, by part of an id",
     "name tick at", &lives_reply},
    {"GET", "/worlds/{id}/query_runs/{run}", get_query_run,
     "One query run, with why each point lost", "part format", &query_run_detail_reply},
    {"GET", "/worlds/{id}/timeline", api_timeline, "A unit's assignments, commands and idle spans",
     "unit from to limit format", &timeline_reply},
    {"POST", "/worlds/{id}/replay", api_replay_world, "Replay it, and compare with the record",
     NULL, &verdict_reply, &replay_range_shape, ROUTE_JOB, .work = WORK_LONG},
    {"GET", "/worlds/{id}/stream", api_stream, "Its events, live, as server-sent events",
     "from", .traits = ROUTE_ENDS, .media = "text/event-stream"},
    {"GET", "/worlds/{id}/why", api_why, "Why a unit did, or didn't do, something",
     WHY_SUBJECTS " tick at", &why_reply},
    {"GET", "/worlds/{id}/digest", api_digest, "Its findings, trends and bookmarks, summed up",
     NULL, &digest_reply},
    {"GET", "/worlds/{id}/trends", api_trends, "Assignments, idleness and results over time",
     "from to buckets format", &trends_reply, .work = WORK_LONG},
    {"POST", "/worlds/{id}/fork", api_fork, "Play it again with a patch, as a new world",
     NULL, &fork_reply, &fork_patch_shape, ROUTE_CREATES | ROUTE_JOB, .work = WORK_LONG},
    {"GET", "/problems", api_problems, "Findings, grouped by their cause, most harmful first",
     "*", &problems_reply},
    {"GET", "/cohorts", api_cohorts, "The worlds of each value of a label, compared",
     "*", &cohorts_reply, .work = WORK_LONG},
    {"GET", "/sql", api_sql, "Read the record with one SQL query",
     "q format timeout_ms *", &sql_reply, .work = WORK_LONG},
    {"GET", "/compare", api_compare, "Compare two worlds", "a b format", &comparison_reply,
     NULL, ROUTE_JOB, .work = WORK_LONG},
    {"GET", "/worlds/{id}/clip", api_get_clip, "A clip of some of its ticks",
     "from to since until", .media = CLIP, .work = WORK_LONG},
    {"GET", "/sessions/{id}/clip", api_get_session_clip, "A clip of a session's ticks",
     .media = CLIP, .work = WORK_LONG},
    {"POST", "/clips", api_post_clip, "Import a clip or a tape as a new world",
     NULL, &imported_reply, NULL, ROUTE_CREATES | ROUTE_UPLOAD, .work = WORK_LONG},
    {"GET", "/worlds/{id}/tape", api_get_tape, "A tape of all its ticks",
     .media = CLIP, .work = WORK_LONG},
    {"POST", "/tapes/{uuid}", api_post_tape, "Take a piece of a running game's tape",
     "offset", &tape_receipt_reply, NULL, ROUTE_UPLOAD | ROUTE_TICKS | ROUTE_CROSS_ORIGIN,
     .work = WORK_IN_TURN},
    {"OPTIONS", "/tapes/{uuid}", api_ask_tape, "What a browser asks before it sends one",
     "offset", .traits = ROUTE_CROSS_ORIGIN, .work = WORK_BRIEF},
    {"GET", "/sessions/{id}", get_session, "A session's row, plan and sources",
     NULL, &session_detail_reply},
    {"GET", "/sessions/{id}/evaluations/{tick}", get_evaluation, "One evaluation, whole",
     "part format", &evaluation_detail_reply},
    {"POST", "/sessions/{id}/replay", api_replay_session,
     "Replay its world over the session's ticks", NULL, &verdict_reply, &replay_range_shape,
     ROUTE_JOB, .work = WORK_LONG},
    {"GET", "/jobs/{id}", api_get_job, "How far a job has come",
     NULL, &job_reply, .work = WORK_BRIEF},
    {"DELETE", "/jobs/{id}", api_cancel_job, "Cancel it", NULL, &job_reply},
    {"GET", "/health", api_health, "Whether the store can be written",
     NULL, &health_reply, NULL, ROUTE_HEALTH, .work = WORK_BRIEF},
    {"GET", "/openapi.json", get_openapi, "This API, as an OpenAPI 3.1 document",
     NULL, &document_reply},
    {0},
};
// clang-format on
