/* Points that lie near each other, each stored as its step from the one before. */
#pragma once

#include "engine/level/cover.h"

static inline void put_point_step(buffer *out, point *last, point at) {
    put_signed(out, (int64_t)at.x - last->x);
    put_signed(out, (int64_t)at.y - last->y);
    put_signed(out, (int64_t)at.z - last->z);
    *last = at;
}

static inline point get_point_step(decoder *in, point *last) {
    int32_t *axes[] = {&last->x, &last->y, &last->z};
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        *axes[i] = (int32_t)((uint32_t)*axes[i] + (uint32_t)get_signed(in));
    return *last;
}

static inline void put_heading(buffer *out, heading facing) {
    put_signed(out, facing.x);
    put_signed(out, facing.y);
}

static inline heading get_heading(decoder *in) {
    heading facing;
    facing.x = (int32_t)get_signed(in);
    facing.y = (int32_t)get_signed(in);
    return facing;
}
