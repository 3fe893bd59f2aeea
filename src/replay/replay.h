/* Replay: plays a world's journal through the engine again, from a checkpoint, and compares every
 * hash and every fact with the record. It only reads, and holds no transaction for long. */
#pragma once

#include "format/json_text.h"
#include "schema/shape.h"
#include "store/sqlite/database.h"

typedef struct {
    int64_t world, session_id; /* one of them; the other is 0 */
    int64_t from, to;          /* -1 for the start and the end */
    /* Called now and then, if set. Returning false gives up, as STATUS_BUSY. */
    bool (*progress)(void *context, int64_t done, int64_t total);
    void *context;
    const extensions *extensions; /* the loaded plug-ins, or NULL */
    int helpers;                  /* further threads that it may start, each with a connection */
} replay_request;

extern const shape replay_range_shape;

/* Reads `{from?, to?}`. */
status replay_read_range(const json_t *json, replay_request *into, error *error);

/* Sets `world`, and narrows `from` and `to` to recorded ticks. Naming a tick before the world's
 * first is STATUS_GONE. */
status replay_find_range(database *db, replay_request *request, error *error);

/* Gives `{verdict, world_id, from, to, hash, divergence}`. Divergence is a verdict, not a failure.
 */
status replay_run(database *db, const replay_request *request, json_t **out, error *error);
