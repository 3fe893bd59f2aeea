/* The codec for a long walk over numbers that seldom change. Writer and reader keep the same
 * numbers, and visit them in the same order. For each that changes, the stream has how many were
 * passed over since the last, and its difference. After its end, nothing changes. */
#pragma once

#include "base/codec.h"

/* Differences wrap, so that they come back exactly. */
static inline int32_t wrapped_sum(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

static inline int32_t wrapped_difference(int32_t a, int32_t b) {
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

/* It starts as {0}. */
typedef struct {
    buffer out;
    uint64_t passed;
} change_writer;

static inline void change_put(change_writer *writer, int32_t *kept, int32_t value) {
    if (*kept == value) {
        writer->passed++;
        return;
    }
    put_unsigned(&writer->out, writer->passed);
    put_signed(&writer->out, wrapped_difference(value, *kept));
    writer->passed = 0;
    *kept = value;
}

typedef struct {
    decoder in;
    uint64_t ahead; /* numbers to pass over before the next change */
} change_reader;

static inline void change_look_ahead(change_reader *reader) {
    reader->ahead = reader->in.rest.size ? get_unsigned(&reader->in) : UINT64_MAX;
}

/* Visits a number, and gives it. */
static inline int32_t change_get(change_reader *reader, int32_t *kept) {
    if (reader->ahead) {
        reader->ahead--;
    } else {
        *kept = wrapped_sum(*kept, (int32_t)get_signed(&reader->in));
        change_look_ahead(reader);
    }
    return *kept;
}

/* Passes over at most `count` numbers that don't change, and says how many it did. */
static inline uint32_t change_skip(change_reader *reader, uint32_t count) {
    uint32_t passed = (uint32_t)MIN(reader->ahead, count);
    reader->ahead -= passed;
    return passed;
}
