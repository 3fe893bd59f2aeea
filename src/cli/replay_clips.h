/* Replaying clips and tapes, as many at a time as there are processors. */
#pragma once

#include "replay/replay.h"

typedef struct {
    const char *path;
    json_t *reply; /* as replay_run gives it, for the caller to drop; or NULL, with `failure` */
    error failure;
} clip_replay;

/* Fills in each, given its path. Only the request's `from`, `to` and `extensions` count, and its
 * `progress` if there is one clip. */
void replay_clips(clip_replay *clips, size_t count, const replay_request *request);
