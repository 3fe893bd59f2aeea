/* A pair chunk that is still open. It borrows the world's names. */
#pragma once

#include "engine/assign/evaluation.h"
#include "store/codecs/blob.h"

typedef struct pair_writer pair_writer;

pair_writer *pair_writer_create(void);
void pair_writer_destroy(pair_writer *writer);

/* Whether a completed evaluation can join: it has the same batches, and the chunk isn't full. */
bool pair_writer_takes(const pair_writer *writer, const evaluation *evaluation);
void pair_writer_add(pair_writer *writer, int64_t tick, const evaluation *evaluation);

/* The memory that it holds. */
size_t pair_writer_size(const pair_writer *writer);
/* Appends the chunk as it stands, with at least one evaluation. More may be added afterwards. */
void pair_writer_encode(const pair_writer *writer, packer *packer, buffer *out);
