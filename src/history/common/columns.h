/* Query results as JSON. SQLite has no flags and holds JSON as text, so each function takes the
 * shape of the `row`, which says what its columns are. A column that the shape lacks is given as
 * SQLite holds it, and so is every column if the shape is NULL. */
#pragma once

#include "format/json_packed.h"
#include "history/common/row_replies.h"
#include "store/sqlite/database.h"

/* A value as SQLite holds it. A blob is its hex digits. */
json_t *columns_plain(cell value);
/* A value of that shape, which may be NULL; and a value in that column of a row. */
json_t *columns_value(const shape *shape, cell value);
json_t *columns_field(const shape *row, const char *column, cell value);

/* The current row, without the columns whose names begin with `key_`. */
json_t *columns_object(const rows *found, const shape *row);
/* A row, from a value for each of its fields. */
json_t *columns_of_cells(const cell *values, const shape *row);
json_t *columns_names(const shape *row);

/* All of a query's rows, as a new array under `key`. */
status columns_put_all(json_t *object, const char *key, database *db, const char *query,
                       cells parameters, const shape *row, error *error);
/* The same, for a table that may be long: its rows may be packed. */
status columns_put_rows(json_t *object, const char *key, database *db, const char *query,
                        cells parameters, const shape *row, error *error);
/* A query's first row, or NULL if it has none. */
status columns_first(database *db, const char *query, cells parameters, const shape *row,
                     json_t **out, error *error);
