/* Reads one world's pairs back from the record, keeping each session's latest chunk at hand. */
#pragma once

#include "engine/assign/pair_table.h"
#include "store/codecs/track_reader.h"

typedef struct pair_chunk pair_chunk;
typedef LIST(pair_table) pair_tables;

/* NULL if its head is damaged. */
pair_chunk *pair_chunk_open(bytes stored);
void pair_chunk_close(pair_chunk *chunk);

typedef struct {
    int64_t tick;               /* of an evaluation that the chunk has */
    const char *unit;           /* the only one to have pairs, or NULL for all; "" gives none any */
    const track_reader *tracks; /* which has that tick loaded */
    arena *arena;
    /* Pairs' inputs may be left 0, and the scores and terms of a unit that got an actor unset. */
    bool brief;
} pair_request;

/* Gives a table for each batch, with names that belong to the chunk or the tracks. False if the
 * chunk is damaged. */
bool pair_chunk_read(pair_chunk *chunk, const pair_request *request, pair_tables *out);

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
    bool brief; /* as in a pair_request */
} pair_reader;

/* The tables of a completed evaluation, valid until the next call. `unit` is as in a
 * pair_request. An evaluation with no chunk is STATUS_DAMAGED. */
status pair_reader_get(pair_reader *reader, int64_t session, int64_t tick, const char *unit,
                       pair_tables *out, error *error);
/* Releases its memory. It can be used again. */
void pair_reader_free(pair_reader *reader);
