/* Arithmetic is unsigned, so that differences wrap and come back exactly. */
#include "store/codecs/series.h"

enum {
    HAS_VALUES = 1 << 4
}; /* beside a bit for each byte plane */

static void subtract(uint32_t *restrict later, const uint32_t *restrict earlier, size_t lanes) {
    for (size_t i = 0; i < lanes; i++)
        later[i] -= earlier[i];
}

static void add(uint32_t *restrict later, const uint32_t *restrict earlier, size_t lanes) {
    for (size_t i = 0; i < lanes; i++)
        later[i] += earlier[i];
}

void series_put(buffer *out, series_layout layout, int32_t *values) {
    size_t lanes = layout.lanes, count = values ? (layout.frames - 1) * lanes : 0;
    if (!values || !lanes) {
        put_unsigned(out, 0);
        return;
    }
    uint32_t *all = (uint32_t *)values, *rest = all + lanes, bits = 0, first_bits = 0;
    for (uint32_t pass = 1; pass <= layout.motion + 1; pass++)
        for (size_t frame = layout.frames - 1; frame >= pass; frame--)
            subtract(all + frame * lanes, all + (frame - 1) * lanes, lanes);
    for (size_t i = 0; i < count; i++)
        bits |= rest[i] = (rest[i] << 1) ^ (0 - (rest[i] >> 31));
    for (size_t i = 0; i < lanes; i++)
        first_bits |= all[i];

    unsigned mask = bits || first_bits ? HAS_VALUES : 0;
    for (unsigned plane = 0; plane < 4; plane++)
        mask |= (unsigned)((bits >> (8 * plane) & 0xff) != 0) << plane;
    put_unsigned(out, mask);
    for (size_t i = 0; mask && i < lanes; i++)
        put_signed(out, values[i]);
    for (unsigned plane = 0; plane < 4; plane++) {
        if (!(mask >> plane & 1))
            continue;
        array_reserve(*out, out->count + count);
        uint8_t *restrict next = out->items + out->count;
        for (size_t i = 0; i < count; i++)
            next[i] = (uint8_t)(rest[i] >> (8 * plane));
        out->count += (uint32_t)count;
    }
}

int32_t *series_get(decoder *in, series_layout layout, arena *arena) {
    size_t lanes = layout.lanes, count = (layout.frames - 1) * lanes;
    unsigned mask = get_below(in, 2 * HAS_VALUES);
    if (mask && lanes > in->rest.size)
        decoder_fail(in);
    if (!mask || in->failed)
        return NULL;
    uint32_t *all = TAKE(arena, uint32_t, count + lanes), *rest = all + lanes;
    for (size_t i = 0; i < lanes; i++)
        all[i] = (uint32_t)get_signed(in);
    for (unsigned plane = 0; plane < 4; plane++) {
        bytes next = mask >> plane & 1 ? get_raw(in, count) : (bytes){0};
        for (size_t i = 0; i < next.size; i++)
            rest[i] |= (uint32_t)next.data[i] << (8 * plane);
    }
    for (size_t i = 0; i < count; i++)
        rest[i] = (rest[i] >> 1) ^ (0 - (rest[i] & 1));
    for (uint32_t pass = layout.motion + 1; pass; pass--)
        for (size_t frame = pass; frame < layout.frames; frame++)
            add(all + frame * lanes, all + (frame - 1) * lanes, lanes);
    return in->failed ? NULL : (int32_t *)all;
}
