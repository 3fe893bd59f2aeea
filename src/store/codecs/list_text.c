#include "store/codecs/list_text.h"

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

void list_integer(buffer *out, int64_t value) {
    begin_item(out);
    token_integer(out, value);
}

void list_string(buffer *out, const char *text) {
    begin_item(out);
    if (text)
        token_string(out, cell_bytes(text_cell(text)));
    else
        put_raw(out, "null", 4);
}

void put_marked_id(buffer *out, bytes id) {
    array_push(*out, '\t');
    token_string(out, id);
    array_push(*out, '\t');
}

void list_id(buffer *out, const name *id) {
    begin_item(out);
    put_marked_id(out, cell_bytes(name_cell(id)));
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
            token_integer(out, values.items[i].integer);
        else
            token_string(out, cell_bytes(values.items[i]));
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
