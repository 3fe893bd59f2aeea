#include "history/common/row_text.h"

#include "base/json_tokens.h"

enum {
    USUAL_ROW_BYTES = 768
};

buffer row_text_begin(void) {
    buffer text = json_packing_begin();
    array_reserve(text, USUAL_ROW_BYTES);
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
        json_print_scaled(text, value.integer, shape->scale);
    else
        token_integer(text, value.integer);
}

void row_text_member(buffer *text, const char *key, const shape *shape, cell value) {
    row_text_key(text, cell_bytes(text_cell(key)));
    row_text_value(text, shape, value);
}

/* Leaves to jansson whatever it might refuse, or spell another way. */
static void put_checked(buffer *text, const shape *shape, cell value) {
    bool usual = value.kind == CELL_TEXT ? (!shape || shape->kind < SHAPE_POINT) &&
                                               json_needs_no_escapes(cell_bytes(value))
                                         : !value.kind || !shape || shape->scale <= 1;
    (usual ? row_text_value : put_any)(text, shape, value);
}

static void lay_out(row_layout *layout, const rows *found) {
    for (int i = 0; i < sqlite3_column_count(found->statement); i++) {
        const char *column = sqlite3_column_name(found->statement, i);
        if (strncmp(column, "key_", 4) == 0)
            continue;
        const field *declared = shape_field(layout->row, column);
        array_push(layout->keys, ',');
        token_string(&layout->keys, cell_bytes(text_cell(column)));
        array_push(layout->keys, ':');
        array_push(layout->columns,
                   (laid_column){i, layout->keys.count, declared ? declared->shape : NULL});
    }
}

void row_text_columns(buffer *text, const rows *found, row_layout *layout) {
    if (!layout->columns.count)
        lay_out(layout, found);
    uint32_t key = *array_last(*text) == '{'; /* which passes over the first comma */
    EACH (column, layout->columns) {
        put_raw(text, layout->keys.items + key, column->key_end - key);
        key = column->key_end;
        (layout->checks ? put_checked : row_text_value)(text, column->shape,
                                                        rows_cell_at(found, column->position));
    }
}

json_t *row_text_of(const rows *found, row_layout *layout) {
    buffer text = row_text_begin();
    row_text_columns(&text, found, layout);
    return row_text_end(&text);
}

void row_layout_free(row_layout *layout) {
    array_free(layout->columns);
    array_free(layout->keys);
}
