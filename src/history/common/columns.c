#include "history/common/columns.h"

#include <stdio.h>

static json_t *hex_digits(bytes blob) {
    char *digits = memory_take(blob.size * 2 + 1, 1);
    for (size_t i = 0; i < blob.size; i++)
        snprintf(digits + 2 * i, 3, "%02x", blob.data[i]);
    json_t *text = json_string_nocheck(digits);
    free(digits);
    return text;
}

json_t *columns_plain(cell value) {
    json_t *made = value.kind == CELL_INTEGER ? json_integer(value.integer)
                   : value.kind == CELL_REAL  ? json_real(value.real)
                   : value.kind == CELL_TEXT  ? json_stringn(value.text, value.size)
                                              : NULL;
    if (made)
        return made;
    return value.kind >= CELL_TEXT ? hex_digits(cell_bytes(value)) : json_null();
}

json_t *columns_value(const shape *shape, cell value) {
    if (!shape)
        return columns_plain(value);
    if (value.kind == CELL_INTEGER && shape->kind == SHAPE_FLAG)
        return json_boolean(value.integer);
    if (value.kind == CELL_INTEGER && shape->scale > 1)
        return json_scaled(value.integer, shape->scale);
    json_t *parsed = value.kind == CELL_TEXT && shape->kind >= SHAPE_POINT
                         ? json_loadb(value.text, value.size, 0, NULL)
                         : NULL;
    return parsed ? parsed : columns_plain(value);
}

json_t *columns_field(const shape *row, const char *column, cell value) {
    const field *declared = value.kind ? shape_field(row, column) : NULL;
    return columns_value(declared ? declared->shape : NULL, value);
}

json_t *columns_object(const rows *found, const shape *row) {
    json_t *object = json_object();
    for (int i = 0; i < sqlite3_column_count(found->statement); i++) {
        const char *column = sqlite3_column_name(found->statement, i);
        if (strncmp(column, "key_", 4) != 0)
            json_put(object, column, columns_field(row, column, rows_cell_at(found, i)));
    }
    return object;
}

json_t *columns_of_cells(const cell *values, const shape *row) {
    json_t *object = json_object();
    for (const field *column = row->fields; column->name; column++)
        json_put(object, column->name, columns_value(column->shape, *values++));
    return object;
}

json_t *columns_names(const shape *row) {
    json_t *names = json_array();
    for (const field *column = row->fields; column->name; column++)
        json_array_append_new(names, json_string(column->name));
    return names;
}

static void append(json_t *all, json_t *row) {
    json_array_append_new(all, row);
}

static status put_table(json_t *object, const char *key, rows found, const shape *row,
                        void add(json_t *, json_t *), error *error) {
    json_t *all = json_array();
    json_put(object, key, all);
    while (rows_next(&found))
        add(all, columns_object(&found, row));
    return rows_end(&found, error);
}

status columns_put_all(json_t *object, const char *key, database *db, const char *query,
                       cells parameters, const shape *row, error *error) {
    return put_table(object, key, database_rows(db, query, parameters), row, append, error);
}

status columns_put_rows(json_t *object, const char *key, database *db, const char *query,
                        cells parameters, const shape *row, error *error) {
    return put_table(object, key, database_rows(db, query, parameters), row, json_add_row, error);
}

status columns_first(database *db, const char *query, cells parameters, const shape *row,
                     json_t **out, error *error) {
    rows found = database_rows(db, query, parameters);
    *out = rows_next(&found) ? columns_object(&found, row) : NULL;
    return rows_end(&found, error);
}
