/* Copying a run of one world's ticks from one store to another: into a clip, or out of one. */
#pragma once

#include "store/clips/clip.h"

typedef struct {
    database *db; /* in a transaction */
    int64_t world;
    bool imports; /* the copy gets its own uuid and session ids */
    /* Called between small pieces of work, until the rows that make the world visible. It may
     * commit and begin again. */
    status (*pause)(void *context, error *error);
    void *context;
} clip_sink;

status clip_copy(database *source, clip_range range, const clip_sink *sink, error *error);
