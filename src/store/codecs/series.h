/* The codec for numbers that change over time: a matrix of frames by lanes, frame after frame.
 *
 * The first frame is written out. The rest become differences over time, zigzagged and split into
 * byte planes, of which only those with a bit set are kept. It is lossless, and it leaves long runs
 * of zero for zstd. */
#pragma once

#include "base/codec.h"

typedef enum {
    SERIES_STEADY, /* for values that seldom change: differences */
    SERIES_MOVING, /* for values that change smoothly: differences of differences */
} series_motion;

typedef struct {
    uint32_t frames, lanes;
    series_motion motion;
} series_layout;

/* `values` may be NULL, for all zero. It is used up. */
void series_put(buffer *out, series_layout layout, int32_t *values);

/* Reads one frame at a time, and stays where it has got to. */
typedef struct {
    series_layout layout;
    uint32_t frame;
    const uint8_t *planes[4];  /* each borrowed from the input, or NULL */
    uint32_t *values, *speeds; /* of that frame; NULL if every value is zero */
} series_reader;

/* Leaves it at the first frame, unless `in` has failed. */
series_reader series_open(decoder *in, series_layout layout, arena *arena);
/* It takes as long as the way there, in either direction. */
void series_seek(series_reader *reader, uint32_t frame);

static inline int32_t series_at(const series_reader *reader, size_t lane) {
    return reader->values ? (int32_t)reader->values[lane] : 0;
}
