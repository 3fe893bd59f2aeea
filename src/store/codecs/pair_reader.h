/* Reads one world's pairs back from the record, keeping each session's latest chunk at hand. */
#pragma once

#include "store/codecs/pair_chunk.h"
#include "store/sqlite/database.h"

typedef struct {
    int64_t session;
    pair_chunk *chunk;
} held_chunk;

/* Set `db` and `world`, and leave the rest zero. */
typedef struct {
    database *db;
    int64_t world;
    ARRAY(held_chunk) held;
    hash_index index;
    arena arena;
    track_reader tracks;
} pair_reader;

/* The tables of a completed evaluation, valid until the next call. `unit` is as in a
 * pair_request. An evaluation with no chunk is STATUS_DAMAGED. */
status pair_reader_get(pair_reader *reader, int64_t session, int64_t tick, const char *unit,
                       pair_tables *out, error *error);
/* Releases its memory. It can be used again. */
void pair_reader_free(pair_reader *reader);
