/* The codec for numbers that change over time: a matrix of frames by lanes, frame after frame.
 *
 * The first frame is written out. The rest become differences over time, zigzagged and split into
 * byte planes, of which only those with a bit set are kept. It is lossless, and it leaves long runs
 * of zero for zstd. */
#pragma once

#include "base/codec.h"

typedef enum {
    LANES_STEADY, /* for values that seldom change: differences */
    LANES_MOVING, /* for values that change smoothly: differences of differences */
} lanes_motion;

typedef struct {
    uint32_t frames, lanes;
    lanes_motion motion;
} lanes_layout;

/* `values` may be NULL, for all zero. It is used up. */
void lanes_put(buffer *out, lanes_layout layout, int32_t *values);
/* NULL if every value is zero, or if `in` has failed. */
int32_t *lanes_get(decoder *in, lanes_layout layout, arena *arena);

static inline int32_t lanes_at(const int32_t *values, size_t at) {
    return values ? values[at] : 0;
}
