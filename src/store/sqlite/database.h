/* One SQLite connection, and the named queries of sql/queries/. One thread at a time may use it. */
#pragma once

#include "base/error.h"
#include "base/point.h"
#include "store/sqlite/cell.h"
#include "store/sqlite/open_reads.h"

#include <sqlite3.h>
#include <stdatomic.h>

enum {
    DATABASE_BUSY_MS = 5000, /* that it waits for another program's lock */
    COLUMNS_REMEMBERED = 40,
};

typedef struct database database;

/* Opens the file, and refuses one that is foreign or of a newer format without touching it.
 * `*format` is 0 for an empty file, which only a writer may open. Only the writer's process may
 * open a reader this way. */
status database_open(const char *path, bool writer, database **out, int *format, error *error);

typedef enum {
    FORMAT_AS_STORED,
    FORMAT_UPGRADED, /* by the migrations, whose changes stay in memory */
} frozen_format;

/* Opens a reader in any other process. It sees the store as it stands now for as long as it is
 * open, changes no file, and holds up no writer. See frozen_store.h. */
status database_open_frozen(const char *path, frozen_format shown, database **out, error *error);
/* Fails as "store_changed" if it is frozen, and that moment can be read no more. */
status database_check_moment(database *db, error *error);
/* Another reader of the same store, and if that is frozen, the same moment. Close it first. */
status database_open_again(database *first, database **out, error *error);

/* Opens a file that anyone may have written, without reading it. No view, trigger or virtual table
 * of its own can run. */
status database_open_untrusted(const char *path, database **out, error *error);
/* A store of this format with nothing in it, in memory: something to prepare SQL against. */
status database_open_empty(database **out, error *error);
void database_close(database *db);
sqlite3 *database_handle(database *db);

/* Queries fail as STATUS_BUSY once the steady clock passes this. 0 is no deadline. */
void database_set_deadline(database *db, int64_t deadline_us);
/* The same, by the processor time of the thread that runs them. */
void database_set_work_deadline(database *db, int64_t deadline_us);
/* Whether it waits a few seconds for another connection's lock, as it does at first. */
void database_set_patient(database *db, bool patient);
/* Likewise once `gives_up`, which is asked now and then as they run, says so. NULL is no watch. */
void database_set_watch(database *db, bool gives_up(void *), void *context);

/* From now on, a reader's open reads are counted there. A recalled query fails as "gave_way". */
void database_count_reads(database *db, open_reads *open_reads);
/* Whether the reader's work can be done again, and so is the first to be recalled. */
void database_set_repeatable(database *db, bool repeatable);
/* Between reads: from now on its reads are repeatable, and are a guest's (open_reads.h). */
void database_make_guest(database *db);
/* Whether a deadline, the watch or a recall is stopping that database's queries. */
int database_must_stop(void *context);

/* The error for an SQLite result code. */
status database_fail(database *db, int code, error *error);

/* The text of a named query. */
bytes database_query_text(const char *query);

/* Runs each statement of a text or of a named query to its end, with these parameters. */
status database_run_text(database *db, bytes sql, cells parameters, error *error);
status database_run(database *db, const char *query, cells parameters, error *error);

/* Rows being read. Text parameters are borrowed until rows_end, which every `rows` must reach:
 *
 *     rows found = database_rows(db, "query", CELLS(int_cell(id)));
 *     while (rows_next(&found)) ...;
 *     TRY(rows_end(&found, error));
 */
typedef struct rows {
    database *db;
    sqlite3_stmt *statement;
    int code;
    bool owned;         /* not from the connection's cache */
    bool lent;          /* its statement goes back among the connection's idle ones */
    const char **asked; /* by what string each column was last asked for */
} rows;

/* `query` must be a string that lives as long as the connection. */
rows database_rows(database *db, const char *query, cells parameters);

/* What a query with blanks, such as {table}, is about. `fill` appends the SQL for one of them. */
typedef struct {
    const void *subject; /* which lives as long as the connection; or NULL if it has no blanks */
    void (*fill)(const void *subject, bytes blank, buffer *out);
} query_subject;

rows database_rows_about(database *db, const char *query, query_subject about, cells parameters);
/* A statement that isn't kept, with nothing bound. */
rows database_rows_of_text(database *db, bytes sql);
/* The same for one that is likely to come again, which must end with its semicolon. */
rows database_rows_of_usual_text(database *db, bytes sql);
void rows_bind(rows *rows, int position, cell value);
bool rows_next(rows *rows);
status rows_end(rows *rows, error *error);

/* rows_end for a loop that may have failed already. That failure, and its message, come first. */
static inline status rows_end_after(rows *rows, status so_far, error *cause) {
    status status = rows_end(rows, so_far ? &(error){0} : cause);
    return so_far ? so_far : status;
}

/* A column of the current row, valid until the next row. Text is followed by a NUL. The query must
 * have the column, and its name must be a string that never changes, such as a literal. */
cell rows_cell(const rows *rows, const char *column);
int64_t rows_integer(const rows *rows, const char *column);
const char *rows_text(const rows *rows, const char *column);
/* The columns x, y and z. */
point rows_point(const rows *rows);
/* For code that takes every column, whatever they are: one of them, or all. */
cell rows_cell_at(const rows *rows, int position);
cells rows_cells(const rows *rows, cell *values);

/* The first column of a query's first row. With no row, `*out` is left as it was. */
status database_integer(database *db, const char *query, cells parameters, int64_t *out,
                        error *error);
