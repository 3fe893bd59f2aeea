/* Shaped values as bytes: what journals and snapshots hold, and what ticks hash. Equal values give
 * equal bytes. */
#pragma once

#include "schema/shape.h"

/* Where a read value is put. */
typedef struct {
    arena *arena;
    names *names;
    const extensions *extensions; /* as a decoder's */
} shape_home;

void shape_encode(buffer *out, const shape *shape, const void *value);
/* The same, less the fields that are only for people. */
void shape_encode_for_hash(buffer *out, const shape *shape, const void *value);

/* Reads one value, with every check that JSON gets. Any failure but a missing plug-in is
 * STATUS_DAMAGED. */
status shape_decode(decoder *in, arena *arena, const shape *shape, void *value, error *error);
/* Reads a value that is the whole of `encoded`. */
status shape_decode_all(bytes encoded, shape_home home, const shape *shape, void *value,
                        error *error);

/* A deep copy in `arena`, which shares the original's names. */
void *shape_copy(arena *arena, const shape *shape, const void *value);

/* How many bytes shape_encode_for_hash gives, which is the same on every platform. */
int64_t shape_encoded_size(const shape *shape, const void *value);
