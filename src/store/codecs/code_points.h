/* Small numbers as the characters of a text. SQL can read those, with unicode() and substr(), and
 * they take a byte up to 127, two up to 2,047, and at most four. */
#pragma once

#include "base/codec.h"

enum {
    SURROGATE_FIRST = 0xd800,
    SURROGATE_LAST = 0xdfff,
    CODE_POINT_LAST = 0x10ffff,
};

/* Whether unicode() gives that number back. */
static inline bool code_point_is_usable(uint64_t value) {
    return value && value <= CODE_POINT_LAST &&
           (value < SURROGATE_FIRST || value > SURROGATE_LAST) && (value | 1) != 0xffff;
}

static inline void put_code_point(buffer *out, uint32_t value) {
    array_reserve(*out, out->count + 4);
    int more = (value >= 0x80) + (value >= 0x800) + (value >= 0x10000);
    out->items[out->count++] = (uint8_t)(more ? 0xff80 >> more | value >> 6 * more : value);
    while (more--)
        out->items[out->count++] = (uint8_t)(0x80 | (value >> 6 * more & 0x3f));
}

/* Gives 0, which is never usable, for anything that put_code_point didn't write. */
static inline uint32_t take_code_point(bytes *text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t value = text->size ? *text->data : 0x80;
    size_t more = (value >= 0xc0) + (value >= 0xe0) + (value >= 0xf0);
    if (more >= text->size || (value & 0xc0) == 0x80)
        return 0;
    value &= 0x7fu >> more;
    for (size_t i = 1; i <= more; i++) {
        if ((text->data[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (text->data[i] & 0x3f);
    }
    *text = (bytes){text->data + more + 1, text->size - more - 1};
    return value >= least[more] && code_point_is_usable(value) ? value : 0;
}
