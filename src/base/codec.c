#include "base/codec.h"

void put_bytes(buffer *out, bytes value) {
    put_unsigned(out, value.size);
    put_raw(out, value.data, value.size);
}

void put_text(buffer *out, const char *text) {
    size_t length = text ? strlen(text) : 0;
    put_unsigned(out, text ? length + 1 : 0);
    put_raw(out, text, length);
}

void put_name(buffer *out, const name *name) {
    put_unsigned(out, name ? name->length + 1 : 0);
    if (name)
        put_raw(out, name->text, name->length);
}

void decoder_fail(decoder *in) {
    in->failed = true;
    in->rest.size = 0;
}

uint64_t get_unsigned(decoder *in) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && in->rest.size; shift += 7) {
        uint8_t byte = *in->rest.data++;
        in->rest.size--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    decoder_fail(in);
    return 0;
}

int64_t get_signed(decoder *in) {
    uint64_t value = get_unsigned(in);
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

uint32_t get_below(decoder *in, uint32_t limit) {
    uint64_t value = get_unsigned(in);
    if (value < limit)
        return (uint32_t)value;
    decoder_fail(in);
    return 0;
}

uint32_t get_count(decoder *in) {
    return get_below(in, (uint32_t)MIN(in->rest.size + 1, UINT32_MAX));
}

bytes get_raw(decoder *in, size_t size) {
    if (size > in->rest.size)
        decoder_fail(in);
    if (in->failed || !size)
        return (bytes){(const uint8_t *)"", 0};
    bytes taken = {in->rest.data, size};
    in->rest = (bytes){in->rest.data + size, in->rest.size - size};
    return taken;
}

bytes get_bytes(decoder *in) {
    return get_raw(in, get_unsigned(in));
}

static const name *get_interned(decoder *in, size_t longest,
                                const name *add(names *, const char *, size_t)) {
    uint64_t size = get_unsigned(in);
    if (!size)
        return NULL;
    if (size - 1 > longest)
        decoder_fail(in);
    bytes text = get_raw(in, size - 1);
    return in->failed ? NULL : add(in->names, (const char *)text.data, text.size);
}

const name *get_name(decoder *in) {
    return get_interned(in, in->rest.size, names_add);
}

/* Each of a tag's parents is kept too, so its memory grows as the square of its length. */
const name *get_tag(decoder *in) {
    return get_interned(in, NAME_MAX_BYTES, names_add_tag);
}
