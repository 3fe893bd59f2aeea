#include "base/json_tokens.h"

void token_integer(buffer *out, int64_t value) {
    char digits[20], *end = digits + sizeof digits, *first = end;
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + size % 10);
    while (size /= 10);
    if (value < 0)
        *--first = '-';
    put_raw(out, first, (size_t)(end - first));
}

void token_string(buffer *out, bytes text) {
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

void token_unquote(buffer *out, bytes quoted) {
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
