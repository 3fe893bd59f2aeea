/* The beginning of a world that comes from a tape: its row, what stood before its first tick, and
 * that tick. */
#pragma once

#include "host/live.h"
#include "store/clips/tape_file.h"

/* A tape as far as its first tick. It starts as {0}. */
typedef struct {
    buffer snapshot; /* empty if that is tick 0 */
    tape_entry first;
    bool whole; /* the file went that far */
} tape_opening;

/* Reads it. `first` lasts until the tape is read again. Free `snapshot` whatever the outcome. */
status tape_read_opening(tape_file *tape, tape_opening *out, error *error);

/* Appends a reader's place as tape_rows holds it. */
void tape_place_make(const tape_reader *reader, buffer *out);

/* Adds the world. With `uuid`, it is one that a game is sending, and if another has that uuid by
 * now it is found instead. Without, it is half-made until `end_tape_import` is run. */
status tape_start(host *host, const tape_reader *reader, const tape_opening *opening,
                  const char *uuid, int64_t *world, error *error);
