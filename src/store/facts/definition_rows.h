/* Decodes a row of the table definition_rows, which records a world's definitions, such as its
 * commands and plans, as they change. */
#pragma once

#include "engine/tick/define.h"
#include "store/sqlite/database.h"

typedef struct {
    const field *kind;
    const char *name;  /* valid as long as the row; NULL for a kind of which a world has one */
    const void *value; /* NULL if it was cleared */
} definition_row;

/* Decodes the current row of a query that gives the table's columns. */
status definition_row_read(const rows *found, shape_home home, definition_row *out, error *error);
