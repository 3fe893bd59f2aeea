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
/* NULL if every value is zero, or if `in` has failed. */
int32_t *series_get(decoder *in, series_layout layout, arena *arena);

static inline int32_t series_at(const int32_t *values, size_t at) {
    return values ? values[at] : 0;
}
