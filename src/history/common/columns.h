/* Query results as JSON. A column's name is its field's name, and says whether SQLite's text is
 * really JSON and its integer really a flag. */
#pragma once

#include "format/json_packed.h"
#include "store/sqlite/database.h"

/* A value as SQLite holds it. A blob is its hex digits. */
json_t *columns_plain(cell value);
json_t *columns_value(const char *column, cell value);

/* The current row, from column `first` on. */
json_t *columns_object(const rows *found, int first);
/* All of a query's rows, as a new array under `key`. */
status columns_put_all(json_t *object, const char *key, database *db, const char *query,
                       cells parameters, error *error);
/* The same, for a table that may be long: its rows may be packed. */
status columns_put_rows(json_t *object, const char *key, database *db, const char *query,
                        cells parameters, error *error);
/* A query's first row, or NULL if it has none. */
status columns_first(database *db, const char *query, cells parameters, json_t **out, error *error);
