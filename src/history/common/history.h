/* Reading one thing from the record, as the JSON of its route. Nothing here runs the engine.
 *
 * The caller owns `*out`, which is set only on success. What isn't there is STATUS_NOT_FOUND. Call
 * inside one read transaction to see one moment of a live store. */
#pragma once

#include "format/json_packed.h"
#include "format/shape_json.h"
#include "store/sqlite/database.h"

enum {
    LATEST_TICK = -1
};

/* Makes LATEST_TICK a number, and refuses a tick whose facts the world doesn't have. */
status history_resolve_tick(database *db, int64_t world, int64_t *tick, error *error);

status history_world(database *db, int64_t world, json_t **out, error *error);
/* A tick's reply, exactly as it was first given. Its lists are packed. */
status history_reply(database *db, int64_t world, int64_t tick, json_t **out, error *error);
/* The same, with its `dt` and `ops`. */
status history_tick(database *db, int64_t world, int64_t tick, json_t **out, error *error);
/* `write` is shape_write, or shape_write_packed for what is only to be printed. */
status history_scenario(database *db, int64_t world, shape_writer *write, json_t **out,
                        error *error);
/* One of its members, or NULL. */
status history_scenario_part(database *db, int64_t world, const char *key, json_t **out,
                             error *error);
/* A query run's row, with its tests and what became of each point. */
status history_query_run(database *db, int64_t world, int64_t number, json_t **out, error *error);

/* A session's row, with its plan and sources as they last stood. Here and below, `write` is
 * shape_write_whole or one of its kin, for those. */
status history_session(database *db, int64_t session_id, shape_writer *write, json_t **out,
                       error *error);
/* An evaluation without its `commits` or its batches' `capacity`. The rows of `targets` and
 * `dropped` may be packed. */
status history_evaluation(database *db, int64_t session_id, int64_t tick, json_t **out,
                          error *error);

/* Tables that an evaluation can be read without. Its filters are within its batches. */
enum {
    EVALUATION_UNITS = 1 << 0,
    EVALUATION_TARGETS = 1 << 1,
    EVALUATION_DROPPED = 1 << 2,
    EVALUATION_BATCHES = 1 << 3,
    EVALUATION_FILTERS = 1 << 4,
    EVALUATION_TABLES = (1 << 5) - 1,
};

/* The same, with only some of those. */
status history_evaluation_with(database *db, int64_t session_id, int64_t tick, unsigned tables,
                               json_t **out, error *error);
/* All of it, to be printed: any row may be packed. With `only`, it needs no more than that part. */
status history_whole_evaluation(database *db, int64_t session_id, int64_t tick, const char *only,
                                json_t **out, error *error);

typedef struct {
    int64_t world, number, start_tick;
    int64_t end_tick; /* huge while it runs */
} session_place;

status history_locate_session(database *db, int64_t session_id, session_place *out, error *error);
/* Adds `plan_name`, `plan`, `unit_sources` and `target_sources` as they stood on a tick. */
status history_put_setup(database *db, const session_place *place, int64_t tick,
                         shape_writer *write, json_t *into, error *error);

/* Gives `built` to the caller if all went well, and drops it if not. */
static inline status history_give(status status, json_t *built, json_t **out) {
    if (status)
        json_decref(built);
    else
        *out = built;
    return status;
}
