#include "store/list_text.h"

static void begin_item(buffer *out) {
    if (out->count && *array_last(*out) != '[')
        array_push(*out, ',');
}

void list_open(buffer *out) {
    begin_item(out);
    array_push(*out, '[');
}

void list_close(buffer *out) {
    array_push(*out, ']');
}

void list_integer(buffer *out, int64_t value) {
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + size % 10);
    while (size /= 10);
    if (value < 0)
        *--first = '-';
    begin_item(out);
    put_raw(out, first, (size_t)(end - first));
}

void list_string(buffer *out, const char *text) {
    begin_item(out);
    if (!text) {
        put_raw(out, "null", 4);
        return;
    }
    array_reserve(*out, out->count + 6 * strlen(text) + 2);
    uint8_t *next = out->items + out->count;
    *next++ = '"';
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        if (*at < ' ') {
            const uint8_t escape[] = {'\\',
                                      'u',
                                      '0',
                                      '0',
                                      (uint8_t)('0' + (*at >> 4)),
                                      (uint8_t) "0123456789abcdef"[*at & 15]};
            next = (uint8_t *)memcpy(next, escape, sizeof escape) + sizeof escape;
            continue;
        }
        if (*at == '"' || *at == '\\')
            *next++ = '\\';
        *next++ = *at;
    }
    *next++ = '"';
    out->count = (uint32_t)(next - out->items);
}

void list_point(buffer *out, bool present, point at) {
    const int32_t parts[] = {at.x, at.y, at.z};
    for (int axis = 0; axis < 3; axis++) {
        if (present)
            list_integer(out, parts[axis]);
        else
            list_string(out, NULL);
    }
}
