/* A user's own SQL over the record: one statement, which can only read. */
#pragma once

#include "store/sqlite/database.h"

/* Adds the virtual tables to a read-only connection that serves nothing else afterwards, and
 * prepares the statement. On success, the caller reads the rows and ends them with user_sql_end. */
status user_sql_start(database *db, const char *sql, rows *out, error *error);
/* A fault of the query's own is STATUS_BAD_INPUT. */
status user_sql_end(rows *rows, error *error);

/* Prepares `SELECT * FROM (sql) clause`, in which nothing but a SELECT fits, so any reader will do.
 * The clause must use :whole, which shows that no comment ran on over it. The query must use
 * :world, and may use the other `parameters`, which are between spaces. A fault that SQLite can't
 * place in `sql` has the code "bad_select", for the caller to explain. */
status user_sql_prepare_select(database *db, const char *sql, const char *clause,
                               const char *parameters, rows *out, error *error);
/* Without a last semicolon. */
size_t user_sql_length(const char *sql);
/* It does nothing if the statement lacks that parameter. */
void user_sql_bind(rows *found, const char *parameter, cell value);

typedef struct {
    int longest, pattern;
} user_sql_limits;

/* Keeps queries to a deadline, by this thread's processor time, until they are released. */
user_sql_limits user_sql_confine(database *db, int64_t work_deadline_us);
void user_sql_release(database *db, user_sql_limits usual);
