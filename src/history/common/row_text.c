#include "history/common/row_text.h"

#include "base/json_tokens.h"

buffer row_text_begin(void) {
    buffer text = json_packing_begin();
    array_reserve(text, 192);
    array_push(text, '{');
    return text;
}

json_t *row_text_end(buffer *text) {
    array_push(*text, '}');
    return json_packing_end(text);
}

static bool is_ascii(bytes text) {
    uint8_t bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i];
    return bits < 0x80;
}

static void put_any(buffer *text, const shape *shape, cell value) {
    json_t *made = columns_value(shape, value);
    json_print(text, made, false);
    json_decref(made);
}

static void put_text_cell(buffer *text, const shape *shape, cell value) {
    if (!is_ascii(cell_bytes(value)))
        put_any(text, shape, value);
    else if (shape && shape->kind >= SHAPE_POINT && value.size && strchr("[{", *value.text))
        put_raw(text, value.text, value.size);
    else
        token_string(text, cell_bytes(value));
}

void row_text_key(buffer *text, bytes key) {
    if (*array_last(*text) != '{')
        array_push(*text, ',');
    put_text_cell(text, NULL,
                  (cell){CELL_TEXT, (uint32_t)key.size, .text = (const char *)key.data});
    array_push(*text, ':');
}

void row_text_scaled(buffer *text, int64_t value, int64_t scale) {
    int64_t whole = value / scale, part = llabs(value % scale);
    put_raw(text, "-", value < 0 && !whole);
    token_integer(text, whole);
    array_push(*text, '.');
    do {
        scale /= 10;
        array_push(*text, (uint8_t)('0' + part / scale));
    } while (part %= scale);
}

void row_text_value(buffer *text, const shape *shape, cell value) {
    if (value.kind == CELL_NULL)
        put_raw(text, "null", 4);
    else if (value.kind == CELL_TEXT)
        put_text_cell(text, shape, value);
    else if (value.kind != CELL_INTEGER)
        put_any(text, shape, value);
    else if (shape && shape->kind == SHAPE_FLAG)
        put_raw(text, value.integer ? "true" : "false", value.integer ? 4 : 5);
    else if (shape && shape->scale > 1)
        row_text_scaled(text, value.integer, shape->scale);
    else
        token_integer(text, value.integer);
}

void row_text_member(buffer *text, const char *key, const shape *shape, cell value) {
    row_text_key(text, cell_bytes(text_cell(key)));
    row_text_value(text, shape, value);
}

void row_text_columns(buffer *text, const rows *found, const shape *row) {
    for (int i = 0; i < sqlite3_column_count(found->statement); i++) {
        const char *column = sqlite3_column_name(found->statement, i);
        if (strncmp(column, "key_", 4) == 0)
            continue;
        cell value = rows_cell_at(found, i);
        const field *declared = value.kind ? shape_field(row, column) : NULL;
        row_text_member(text, column, declared ? declared->shape : NULL, value);
    }
}
