/* A stored pair chunk, being read. Tiles are unpacked when they are first needed. */
#pragma once

#include "engine/assign/pair_table.h"

typedef struct pair_chunk pair_chunk;
typedef LIST(pair_table) pair_tables;

/* NULL if its head is damaged. The bytes are copied. */
pair_chunk *pair_chunk_open(bytes stored);
void pair_chunk_close(pair_chunk *chunk);

/* Whether it holds the evaluation of that tick. */
bool pair_chunk_has(const pair_chunk *chunk, int64_t tick);
int64_t pair_chunk_last_tick(const pair_chunk *chunk);

/* Gives a table for each batch of an evaluation that it has, in `arena`, with names that belong to
 * the chunk. With `unit`, only that unit has pairs; "" gives none any. False if it is damaged. */
bool pair_chunk_read(pair_chunk *chunk, int64_t tick, const char *unit, arena *arena,
                     pair_tables *out);
