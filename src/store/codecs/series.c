/* Arithmetic is unsigned, so that differences wrap and come back exactly. */
#include "store/codecs/series.h"

#include "base/vector.h"

enum {
    HAS_VALUES = 1 << 4, /* beside a bit for each byte plane */
    BLOCK_LANES = 512,
};

static void subtract(uint32_t *restrict later, const uint32_t *restrict earlier, size_t lanes) {
    for (size_t i = 0; i < lanes; i++)
        later[i] -= earlier[i];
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

series_reader series_open(decoder *in, series_layout layout, arena *arena) {
    series_reader reader = {layout};
    unsigned mask = get_below(in, 2 * HAS_VALUES);
    if (mask && layout.lanes > in->rest.size)
        decoder_fail(in);
    if (!mask || in->failed)
        return reader;
    reader.values = TAKE_RAW(arena, uint32_t, layout.lanes);
    reader.speeds = TAKE(arena, uint32_t, layout.lanes);
    for (size_t i = 0; i < layout.lanes; i++)
        reader.values[i] = (uint32_t)get_signed(in);
    for (unsigned plane = 0; plane < 4; plane++)
        if (mask >> plane & 1)
            reader.planes[plane] = get_raw(in, (size_t)(layout.frames - 1) * layout.lanes).data;
    return reader;
}

/* Moves some lanes over the step that leads to `frame`, or back over it. */
VECTORISED static void step(series_reader *reader, uint32_t frame, bool back, size_t first,
                            size_t count) {
    uint32_t changes[BLOCK_LANES], *restrict values = reader->values + first,
                                             *restrict speeds = reader->speeds + first;
    memset(changes, 0, count * sizeof *changes);
    for (unsigned plane = 0; plane < 4; plane++) {
        if (!reader->planes[plane])
            continue;
        const uint8_t *digits =
            reader->planes[plane] + (size_t)(frame - 1) * reader->layout.lanes + first;
        for (size_t i = 0; i < count; i++)
            changes[i] |= (uint32_t)digits[i] << (8 * plane);
    }
    for (size_t i = 0; i < count; i++)
        changes[i] = (changes[i] >> 1) ^ (0 - (changes[i] & 1));
    if (reader->layout.motion == SERIES_STEADY) {
        for (size_t i = 0; i < count; i++)
            values[i] += back ? 0 - changes[i] : changes[i];
    } else if (back) {
        subtract(values, speeds, count);
        subtract(speeds, changes, count);
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] += speeds[i] += changes[i];
    }
}

void series_seek(series_reader *reader, uint32_t frame) {
    size_t lanes = reader->layout.lanes;
    while (reader->values && reader->frame != frame) {
        bool back = frame < reader->frame;
        uint32_t later = back ? reader->frame-- : ++reader->frame;
        for (size_t first = 0; first < lanes; first += BLOCK_LANES)
            step(reader, later, back, first, MIN(lanes - first, BLOCK_LANES));
    }
}
