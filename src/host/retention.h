/* Keeping a store within `--max-size` and `--keep`. Without one of them nothing here runs. */
#pragma once

#include "host/host.h"

/* It starts as {0}, which keeps everything. */
typedef struct {
    int64_t max_bytes, keep_ms; /* 0 for no limit */
    int64_t spared_from; /* the id from which no world is removed, even once finished; or 0 */
    bool spared_whole;   /* nor are those pruned */
    bool no_games;       /* nothing listens, so no game can come back to its world */
} retention_limits;

typedef struct {
    int64_t world, heard_ms;
} refused_game;

/* The world's game sent a tick that the daemon couldn't take, so it is still there. */
void retention_note_refused(host *host, int64_t world);

/* Starts the thread that applies the limits until the host closes. Call it at most once. */
status retention_start(host *host, retention_limits limits, error *error);
/* Applies them one last time, and returns once there is nothing more to take. */
status retention_finish(host *host, error *error);
