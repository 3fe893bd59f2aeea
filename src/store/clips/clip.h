/* A clip: a store of one finished world, as one zstd frame with a checksum. While it is open, the
 * store is a temporary file. One thread at a time may use a clip. */
#pragma once

#include "store/sqlite/database.h"

#include <stdio.h>

#define CLIP_MAX_BYTES (INT64_C(2) << 30) /* packed or not */

typedef struct clip clip;

typedef struct {
    int64_t world, from, to;
} clip_range;

/* Copies recorded ticks. It holds no transaction on `source`, whose world may be live. */
status clip_create(database *source, clip_range range, clip **out, error *error);
/* Appends more of its file, which may be nothing yet; or sets `*ended`. */
status clip_pack(clip *clip, buffer *out, bool *ended, error *error);

/* Reads a file to its end, as untrusted input. Whatever is wrong with it is STATUS_BAD_INPUT or
 * STATUS_TOO_LARGE. It is then safe to query, though its blobs may not decode. */
status clip_open(FILE *file, clip **out, error *error);
void clip_close(clip *clip);

/* The clip's store, with no views, and what it holds. Ids are those that it was recorded with. */
database *clip_database(const clip *clip);
clip_range clip_contents(const clip *clip);

status clip_refuse_size(error *error);
