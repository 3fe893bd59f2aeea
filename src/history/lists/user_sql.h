/* A user's own SQL over the record: one statement, which can only read. */
#pragma once

#include "format/json_text.h"
#include "store/sqlite/database.h"

enum {
    USER_VALUE_MAX_BYTES = 256 << 10 /* when confined, as a function's call can't be interrupted */
};

/* Adds the virtual tables to a read-only connection that serves nothing else afterwards, and
 * prepares the statement. On success, the caller reads the rows and ends them with user_sql_end. */
status user_sql_start(database *db, const char *sql, rows *out, error *error);
/* The same, where the caller has added the tables and an authorizer of its own. */
status user_sql_prepare(database *db, const char *sql, rows *out, error *error);
/* A fault of the query's own is STATUS_BAD_INPUT. */
status user_sql_end(rows *rows, error *error);

/* An array of the columns' names. One that is repeated, as in a join, gets its position: "id:3". */
json_t *user_sql_columns(const rows *found);
/* The current row, as an object. A blob, or text that isn't UTF-8 or begins with NUL, is its hex
 * digits, and an infinity is "Infinity" or "-Infinity". */
json_t *user_sql_row(const rows *found, const json_t *columns);
/* Every world that lacks its earliest ticks (pruned.h), as any query may have wanted them. */
status user_sql_cuts(database *db, json_t **out, error *error);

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
