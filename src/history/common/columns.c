#include "history/common/columns.h"

#include <stdio.h>

static const char *const json_columns[] = {"location",
                                           "desired_location",
                                           "labels",
                                           "plugins",
                                           "tags",
                                           "dropped",
                                           "claimed",
                                           "skipped",
                                           "current",
                                           "queue",
                                           "last",
                                           "cell",
                                           "units",
                                           "position",
                                           "threat_position",
                                           "min",
                                           "max",
                                           "slots",
                                           "user_entries",
                                           NULL};
static const char *const flag_columns[] = {"pinned",  "running",  "commandable", "authority",
                                           "handled", "walkable", "token",       "moving",
                                           "exposed", NULL};

static bool listed(const char *const *columns, const char *column) {
    while (*columns && strcmp(*columns, column) != 0)
        columns++;
    return *columns;
}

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

json_t *columns_value(const char *column, cell value) {
    if (value.kind == CELL_INTEGER && listed(flag_columns, column))
        return json_boolean(value.integer);
    json_t *parsed = value.kind == CELL_TEXT && listed(json_columns, column)
                         ? json_loadb(value.text, value.size, 0, NULL)
                         : NULL;
    return parsed ? parsed : columns_plain(value);
}

json_t *columns_object(const rows *found, int first) {
    json_t *object = json_object();
    for (int i = first; i < sqlite3_column_count(found->statement); i++) {
        const char *column = sqlite3_column_name(found->statement, i);
        json_put(object, column, columns_value(column, rows_cell(found, i)));
    }
    return object;
}

static void append(json_t *all, json_t *row) {
    json_array_append_new(all, row);
}

static status put_table(json_t *object, const char *key, rows found, void add(json_t *, json_t *),
                        error *error) {
    json_t *all = json_array();
    json_put(object, key, all);
    while (rows_next(&found))
        add(all, columns_object(&found, 0));
    return rows_end(&found, error);
}

status columns_put_all(json_t *object, const char *key, database *db, const char *query,
                       cells parameters, error *error) {
    return put_table(object, key, database_rows(db, query, parameters), append, error);
}

status columns_put_rows(json_t *object, const char *key, database *db, const char *query,
                        cells parameters, error *error) {
    return put_table(object, key, database_rows(db, query, parameters), json_add_row, error);
}

status columns_first(database *db, const char *query, cells parameters, json_t **out,
                     error *error) {
    rows found = database_rows(db, query, parameters);
    *out = rows_next(&found) ? columns_object(&found, 0) : NULL;
    return rows_end(&found, error);
}
