/* A range of ticks, compactly, for playback. docs/api.md has the reply. */
#pragma once

#include "history/common/history.h"

enum {
    FRAMES_BYTES = 250000
};

typedef struct {
    int64_t world;
    int64_t from; /* or LATEST_TICK */
    int64_t to;   /* LATEST_TICK, or any tick past the record, means its end */
    int64_t step; /* from 1 */
    size_t bytes; /* the reply ends about here, or a quarter beyond a first frame that is larger */
} frames_request;

/* Gives at least one frame. Its cost is bounded however long the range is. */
status history_frames(database *db, frames_request request, json_t **out, error *error);

/* About how many bytes a number takes in a JSON array. */
size_t frames_number_size(int64_t value);
