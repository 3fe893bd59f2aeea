#include "store/list_text.h"

static inline void begin_item(buffer *out) {
    if (out->count && *array_last(*out) != '[' && *array_last(*out) != ':')
        array_push(*out, ',');
}

void list_open(buffer *out) {
    begin_item(out);
    array_push(*out, '[');
}

void list_close(buffer *out) {
    array_push(*out, ']');
}

void list_digits(buffer *out, int64_t value) {
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + size % 10);
    while (size /= 10);
    if (value < 0)
        *--first = '-';
    put_raw(out, first, (size_t)(end - first));
}

void list_integer(buffer *out, int64_t value) {
    begin_item(out);
    list_digits(out, value);
}

void list_quote(buffer *out, bytes text) {
    array_reserve(*out, out->count + 6 * text.size + 2);
    uint8_t *next = out->items + out->count;
    *next++ = '"';
    for (const uint8_t *at = text.data; at < text.data + text.size; at++) {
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

void list_unquote(buffer *out, bytes quoted) {
    for (const uint8_t *at = quoted.data + 1; at < quoted.data + quoted.size - 1; at++) {
        if (*at == '\\' && *++at == 'u') {
            at += 4;
            array_push(*out,
                       (uint8_t)((at[-1] - '0') << 4 | (*at <= '9' ? *at - '0' : *at - 'a' + 10)));
        } else {
            array_push(*out, *at);
        }
    }
}

void list_string(buffer *out, const char *text) {
    begin_item(out);
    if (text)
        list_quote(out, cell_bytes(text_cell(text)));
    else
        put_raw(out, "null", 4);
}

void list_field(buffer *out, const char *key) {
    put_raw(out, out->count ? ",\"" : "{\"", 2);
    put_raw(out, key, strlen(key));
    put_raw(out, "\":", 2);
}

void list_close_fields(buffer *out) {
    if (out->count)
        array_push(*out, '}');
}

void list_object(buffer *out, const char *const *keys, cells values) {
    for (uint32_t i = 0; i < values.count; i++) {
        if (values.items[i].kind == CELL_NULL)
            continue;
        list_field(out, keys[i]);
        if (values.items[i].kind == CELL_INTEGER)
            list_digits(out, values.items[i].integer);
        else
            list_quote(out, cell_bytes(values.items[i]));
    }
    list_close_fields(out);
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
