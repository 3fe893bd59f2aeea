#include "format/csv.h"

static void put_quoted(buffer *out, bytes text) {
    array_push(*out, '"');
    if (text.size && strchr("=+-@\t\r", text.data[0]))
        array_push(*out, '\'');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            array_push(*out, '"');
        array_push(*out, text.data[i]);
    }
    array_push(*out, '"');
}

static void put_value(buffer *out, const json_t *value) {
    if (json_is_string(value)) {
        put_quoted(out,
                   (bytes){(const uint8_t *)json_string_value(value), json_string_length(value)});
    } else if (json_is_array(value) || json_is_object(value)) {
        buffer text = {0};
        json_print(&text, value, false);
        put_quoted(out, buffer_bytes(&text));
        array_free(text);
    } else if (value && !json_is_null(value)) {
        json_print(out, value, false);
    }
}

void csv_put_row(buffer *out, const json_t *columns, const json_t *row) {
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        if (i)
            array_push(*out, ',');
        if (row)
            put_value(out, json_object_get(row, json_string_value(column)));
        else
            put_raw(out, json_string_value(column), json_string_length(column));
    }
    put_raw(out, "\r\n", 2);
}

void line_put_row(buffer *out, bool csv, const json_t *columns, const json_t *row) {
    if (csv) {
        csv_put_row(out, columns, row);
        return;
    }
    json_print(out, row, false);
    array_push(*out, '\n');
}
