/* Points and the scales of Muster's whole numbers (N1, N2). */
#pragma once

#include "base/codec.h"
#include "base/hash.h"
#include "muster_plugin.h"

#include <math.h>

enum {
    LENGTH_SCALE = MUSTER_LENGTH_SCALE, /* lengths are thousandths of the world's unit */
    AMOUNT_SCALE = MUSTER_AMOUNT_SCALE, /* attributes, weights and scores are ten-thousandths */
    TIME_SCALE = MUSTER_TIME_SCALE,     /* times are microseconds */
    LENGTH_MAX = 1000000000,
    SCORE_MAX = 100000000,
};

/* It holds any 32-bit integer, and its 15 digits survive a double. */
#define AMOUNT_MAX (INT64_C(10000000000) * AMOUNT_SCALE)

typedef muster_point point;

static inline bool point_equal(point a, point b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool point_in_range(point at) {
    return MIN(at.x, MIN(at.y, at.z)) >= -LENGTH_MAX && MAX(at.x, MAX(at.y, at.z)) <= LENGTH_MAX;
}

static inline double point_distance(point a, point b) {
    double dx = (double)a.x - b.x, dy = (double)a.y - b.y, dz = (double)a.z - b.z;
    return sqrt(dx * dx + dy * dy + dz * dz);
}

/* Rounds halves away from zero. The value must fit. */
static inline int64_t round_whole(double value) {
    double size = value < 0 ? -value : value, whole = floor(size);
    int64_t rounded = (int64_t)whole + (size - whole >= 0.5);
    return value < 0 ? -rounded : rounded;
}

static inline int64_t clamp_within(int64_t value, int64_t limit) {
    return MAX(-limit, MIN(value, limit));
}

static inline point point_raised(point at, int64_t height) {
    return (point){at.x, at.y, (int32_t)clamp_within(at.z + height, LENGTH_MAX)};
}

static inline uint64_t point_hash(uint64_t hash, point at) {
    return hash_add(hash_add(hash, (uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.y),
                    (uint32_t)at.z);
}

static inline void put_point(buffer *out, point at) {
    put_signed(out, at.x);
    put_signed(out, at.y);
    put_signed(out, at.z);
}

static inline point get_point(decoder *in) {
    point at;
    at.x = (int32_t)get_signed(in);
    at.y = (int32_t)get_signed(in);
    at.z = (int32_t)get_signed(in);
    return at;
}
