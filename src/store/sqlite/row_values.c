/* Reading the current row of a query. A statement remembers the address of each name that it was
 * asked for, so that a loop over many rows compares no text after its first. */
#include "store/sqlite/database.h"

#include <assert.h>

static int position_of(const rows *rows, const char *column) {
    for (int i = 0; i < COLUMNS_REMEMBERED; i++)
        if (rows->asked[i] == column)
            return i;
    int at = 0, count = sqlite3_column_count(rows->statement);
    while (at < count && strcmp(sqlite3_column_name(rows->statement, at), column) != 0)
        at++;
    assert(at < count);
    if (at < COLUMNS_REMEMBERED)
        rows->asked[at] = column;
    return at;
}

cell rows_cell_at(const rows *rows, int position) {
    sqlite3_stmt *statement = rows->statement;
    switch (sqlite3_column_type(statement, position)) {
    case SQLITE_INTEGER:
        return int_cell(sqlite3_column_int64(statement, position));
    case SQLITE_FLOAT:
        return real_cell(sqlite3_column_double(statement, position));
    case SQLITE_TEXT: {
        const char *text = memory_checked((void *)sqlite3_column_text(statement, position));
        return (cell){CELL_TEXT, (uint32_t)sqlite3_column_bytes(statement, position), .text = text};
    }
    case SQLITE_BLOB: {
        const uint8_t *data = sqlite3_column_blob(statement, position);
        return blob_cell((bytes){data, (size_t)sqlite3_column_bytes(statement, position)});
    }
    default:
        return NULL_CELL;
    }
}

cells rows_cells(const rows *rows, cell *values) {
    int count = sqlite3_column_count(rows->statement);
    for (int i = 0; i < count; i++)
        values[i] = rows_cell_at(rows, i);
    return (cells){values, (uint32_t)count};
}

cell rows_cell(const rows *rows, const char *column) {
    return rows_cell_at(rows, position_of(rows, column));
}

int64_t rows_integer(const rows *rows, const char *column) {
    return sqlite3_column_int64(rows->statement, position_of(rows, column));
}

const char *rows_text(const rows *rows, const char *column) {
    return (const char *)sqlite3_column_text(rows->statement, position_of(rows, column));
}

point rows_point(const rows *rows) {
    return (point){(int32_t)rows_integer(rows, "x"), (int32_t)rows_integer(rows, "y"),
                   (int32_t)rows_integer(rows, "z")};
}
