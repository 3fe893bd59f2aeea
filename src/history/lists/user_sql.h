/* A user's own SQL over the record: one statement, which can only read. */
#pragma once

#include "store/sqlite/database.h"

/* Adds the virtual tables to a read-only connection, and prepares the statement. On success, the
 * caller reads the rows and ends them with user_sql_end. */
status user_sql_start(database *db, const char *sql, rows *out, error *error);
status user_sql_end(rows *rows, error *error);
