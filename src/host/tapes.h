/* Tapes, played into a store. Each tick is played here, and recorded only if it gives the tape's
 * hash. */
#pragma once

#include "base/progress.h"
#include "host/host.h"
#include "store/clips/tape_file.h"

/* Adds a surveyed file as a new, finished world. If it fails or is given up, no world is left.
 * `progress` may be NULL. */
status tapes_import(host *host, FILE *file, tape_survey survey, progress_report *progress,
                    void *context, int64_t *world, error *error);

/* How much of a game's tape the store has. */
typedef struct {
    int64_t world;  /* 0 until its first tick has come */
    int64_t offset; /* all the bytes before this */
    int64_t tick;
    bool ended;
} tape_receipt;

/* Takes the whole records of a piece that begins `offset` bytes into a game's tape, but for those
 * that it has. After a failure it still has the ticks before the one that failed, and `*out` says
 * so. */
status tapes_add_piece(host *host, const char *uuid, int64_t offset, FILE *piece, tape_receipt *out,
                       error *error);
