/* A stored pair chunk, being read. */
#pragma once

#include "engine/assign/pair_table.h"
#include "store/codecs/track_reader.h"

typedef struct pair_chunk pair_chunk;
typedef LIST(pair_table) pair_tables;

/* NULL if its head is damaged. */
pair_chunk *pair_chunk_open(bytes stored);
void pair_chunk_close(pair_chunk *chunk);

/* Whether it holds the evaluation of that tick. */
bool pair_chunk_has(const pair_chunk *chunk, int64_t tick);
int64_t pair_chunk_last_tick(const pair_chunk *chunk);

typedef struct {
    int64_t tick;               /* of an evaluation that the chunk has */
    const char *unit;           /* the only one to have pairs, or NULL for all; "" gives none any */
    const track_reader *tracks; /* which has that tick loaded */
    arena *arena;
} pair_request;

/* Gives a table for each batch, with names that belong to the chunk or the tracks. False if the
 * chunk is damaged. */
bool pair_chunk_read(pair_chunk *chunk, const pair_request *request, pair_tables *out);
