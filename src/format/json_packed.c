/* A packed value is a jansson string that begins with a NUL, which no other string of ours has. */
#include "format/json_packed.h"

enum {
    PLAIN_ROWS = 256
};

static const char mark[] = {'\0', 'p'};

buffer json_packing_begin(void) {
    buffer text = {0};
    put_raw(&text, mark, sizeof mark);
    return text;
}

json_t *json_packing_end(buffer *text) {
    json_t *packed = json_stringn_nocheck((const char *)text->items, text->count);
    array_free(*text);
    return packed;
}

json_t *json_packed(json_t *value) {
    buffer text = json_packing_begin();
    json_print(&text, value, false);
    json_decref(value);
    return json_packing_end(&text);
}

bytes json_packed_text(const json_t *value) {
    size_t size = json_string_length(value);
    const uint8_t *text = (const uint8_t *)json_string_value(value);
    return size > sizeof mark && memcmp(text, mark, sizeof mark) == 0
               ? (bytes){text + sizeof mark, size - sizeof mark}
               : (bytes){0};
}

json_t *json_unpacked(const json_t *value) {
    bytes text = json_packed_text(value);
    return text.data ? json_loadb((const char *)text.data, text.size, JSON_DECODE_ANY, NULL)
                     : json_incref((json_t *)value);
}

void json_add_row(json_t *table, json_t *row) {
    bool stays = json_array_size(table) < PLAIN_ROWS || json_packed_text(row).data;
    json_array_append_new(table, stays ? row : json_packed(row));
}
