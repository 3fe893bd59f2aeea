#include "store/sqlite/database.h"

#include "base/embedded.h"
#include "os/clock.h"
#include "os/priority.h"
#include "store/sqlite/frozen_store.h"
#include "store/sqlite/heap_budget.h"
#include "store/sqlite/schema.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    FREEZE_RETRY_MS = 10,
    STEPS_A_LOOK = 10000, /* of SQLite's, between calls of database_must_stop */
    STEPS_A_CLOSE_LOOK = 20,
    IDLE_STATEMENTS_MAX = 24,
};

typedef struct {
    const char *query;
    const void *subject;
    sqlite3_stmt *statement;
    const char **asked;
} prepared;

struct database {
    sqlite3 *handle;
    ARRAY(prepared) cache;
    ARRAY(prepared) idle; /* made of text, and the last used last */
    int64_t deadline_us, work_deadline_us;
    int64_t work_may_end_us; /* by the steady clock, which is much cheaper to read */
    bool (*watch)(void *);
    void *watch_context;
    open_reads *open_reads; /* or NULL */
    bool in_read, repeatable, guest, gave_way;
    frozen_store *frozen; /* or NULL */
    bool owns_frozen;
};

/* This comes before main, and so before SQLite's first use. */
__attribute__((constructor)) static void check_sqlite_memory(void) {
    heap_budget_install();
}

/* A failed COMMIT doesn't pass the system's error on to the connection, but the log keeps it. */
static int system_cause(database *db) {
    int last = errno, cause = 0, code = sqlite3_extended_errcode(db->handle);
    sqlite3_file *log = NULL;
    if ((code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_FSYNC) &&
        !sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log) && log &&
        log->pMethods)
        log->pMethods->xFileControl(log, SQLITE_FCNTL_LAST_ERRNO, &cause);
    if (code == SQLITE_IOERR_FSYNC && !cause)
        sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    if (code == SQLITE_IOERR_FSYNC && !cause) /* a new store's journal, which is closed by now */
        cause = last;
    return cause ? cause : sqlite3_system_errno(db->handle);
}

status database_check_moment(database *db, error *error) {
    return db->frozen ? frozen_store_check(db->frozen, error) : STATUS_OK;
}

status database_fail(database *db, int code, error *error) {
    TRY(database_check_moment(db, error));
    int cause = system_cause(db), family = code & 0xff;
    const char *message =
        sqlite3_errcode(db->handle) == family ? sqlite3_errmsg(db->handle) : sqlite3_errstr(code);
    if (family == SQLITE_FULL ||
        (family == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)))
        return FAIL(error, STATUS_NO_SPACE, "out_of_space", "the store's disk is full");
    if (family == SQLITE_INTERRUPT && db->gave_way)
        return FAIL(error, STATUS_BUSY, "gave_way",
                    "the query ran so long that it gave way to writing; narrow it, or try again");
    if (family == SQLITE_INTERRUPT)
        return FAIL(error, STATUS_BUSY, "too_slow", "the query ran past its deadline; narrow it");
    if (family == SQLITE_BUSY || family == SQLITE_LOCKED)
        return FAIL(error, STATUS_BUSY, "busy", "another program is holding the store: %s",
                    message);
    if (family == SQLITE_CORRUPT)
        return FAIL(error, STATUS_DAMAGED, "damaged", "the store is damaged: %s", message);
    if (family == SQLITE_NOTADB)
        return REFUSE(error, "foreign_store", "it isn't a Muster store, nor any SQLite database");
    return FAIL(error, STATUS_FAILED, "storage_failed", "storage failed: %s%s%s", message,
                cause && family != SQLITE_ERROR ? ": " : "",
                cause && family != SQLITE_ERROR ? strerror(cause) : "");
}

static bool is_recalled(database *db) {
    return db->gave_way = db->in_read && db->open_reads->recall >=
                                             (db->repeatable ? RECALL_REPEATABLE : RECALL_ALL);
}

int database_must_stop(void *context) {
    database *db = context;
    priority_give_way();
    return is_recalled(db) || (db->watch && db->watch(db->watch_context)) ||
           (db->deadline_us && clock_steady_us() > db->deadline_us) ||
           (db->work_deadline_us && clock_steady_us() > db->work_may_end_us &&
            clock_read_us(CLOCK_THREAD_CPUTIME_ID) > db->work_deadline_us);
}

void database_count_reads(database *db, open_reads *open_reads) {
    db->open_reads = open_reads;
}

void database_set_repeatable(database *db, bool repeatable) {
    db->repeatable = repeatable;
}

void database_make_guest(database *db) {
    db->guest = db->repeatable = true;
}

void database_set_watch(database *db, bool gives_up(void *), void *context) {
    db->watch = gives_up;
    db->watch_context = context;
}

void database_set_deadline(database *db, int64_t deadline_us) {
    db->deadline_us = deadline_us;
}

void database_set_work_deadline(database *db, int64_t deadline_us) {
    db->work_deadline_us = deadline_us;
    db->work_may_end_us = clock_steady_us() + deadline_us - clock_read_us(CLOCK_THREAD_CPUTIME_ID);
    sqlite3_progress_handler(db->handle, deadline_us ? STEPS_A_CLOSE_LOOK : STEPS_A_LOOK,
                             database_must_stop, db);
}

void database_set_patient(database *db, bool patient) {
    sqlite3_busy_timeout(db->handle, patient ? DATABASE_BUSY_MS : 0);
}

static status connect_to(database *db, const char *path, bool writer, error *error) {
    struct stat about; /* SQLite takes a file of one byte to be empty, and would write over it */
    if (stat(path, &about) == 0 && about.st_size == 1)
        return REFUSE(error, "foreign_store", "it isn't a Muster store, nor any SQLite database");
    /* A name such as ":memory:" or "file:x" means a file too. */
    char *file = memory_checked(sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path));
    int flags =
        writer || db->frozen ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    int code = sqlite3_open_v2(file, &db->handle, flags | SQLITE_OPEN_NOMUTEX,
                               db->frozen ? frozen_store_vfs(db->frozen) : NULL);
    sqlite3_free(file);
    int cause = sqlite3_system_errno(db->handle);
    if (code == SQLITE_CANTOPEN && (cause == ENOENT || cause == EISDIR))
        return REFUSE(error, "no_store", "%s", strerror(cause));
    if (code)
        return database_fail(db, code, error);
    database_set_patient(db, true);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    if (!writer)
        sqlite3_progress_handler(db->handle, STEPS_A_LOOK, database_must_stop, db);
    if (!db->frozen)
        return STATUS_OK;
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return database_run(db, "prepare_frozen", NO_CELLS, error);
}

static status give(status status, database *db, const char *path, database **out, error *error) {
    if (status) {
        database_close(db);
        return FAIL(error, status, error->code, "%s: %s", path, error->message);
    }
    *out = db;
    return STATUS_OK;
}

status database_open(const char *path, bool writer, database **out, int *format, error *error) {
    database *db = NEW(database);
    status status = connect_to(db, path, writer, error);
    if (!status)
        status = schema_identify(db, writer, format, error);
    return give(status, db, path, out, error);
}

/* To add a column to a strict table, later SQLites would first check every row of it. */
static int skip_row_checks(void *unused, int action, const char *name, const char *argument,
                           const char *schema, const char *view) {
    (void)unused, (void)argument, (void)schema, (void)view;
    return action == SQLITE_PRAGMA && text_equal(name, "quick_check") ? SQLITE_IGNORE : SQLITE_OK;
}

static status upgrade_frozen(database *db, int format, error *error) {
    sqlite3_set_authorizer(db->handle, skip_row_checks, NULL);
    TRY(database_run(db, "begin_frozen_change", NO_CELLS, error));
    TRY(schema_migrate(db, format, error));
    sqlite3_set_authorizer(db->handle, NULL, NULL);
    return database_run(db, "end_frozen_change", NO_CELLS, error);
}

static status freeze(database *db, const char *path, frozen_format shown, error *error) {
    int format;
    db->owns_frozen = true;
    TRY(frozen_store_open(path, &db->frozen, error));
    TRY(connect_to(db, path, false, error));
    TRY(schema_identify(db, false, &format, error));
    frozen_store_seal(db->frozen);
    return shown == FORMAT_UPGRADED && format < FORMAT_VERSION ? upgrade_frozen(db, format, error)
                                                               : STATUS_OK;
}

status database_open_frozen(const char *path, frozen_format shown, database **out, error *error) {
    for (int waited_ms = 0;; waited_ms += FREEZE_RETRY_MS) {
        database *db = NEW(database);
        status status = give(freeze(db, path, shown, error), db, path, out, error);
        if (!status || !text_equal(error->code, "store_changed") || waited_ms >= DATABASE_BUSY_MS)
            return status;
        sqlite3_sleep(FREEZE_RETRY_MS); /* no moment can be taken during a checkpoint */
    }
}

status database_open_again(database *first, database **out, error *error) {
    const char *path = sqlite3_db_filename(first->handle, "main");
    database *db = NEW(database);
    db->frozen = first->frozen;
    return give(connect_to(db, path, false, error), db, path, out, error);
}

status database_open_untrusted(const char *path, database **out, error *error) {
    static const char *modules[] = {"json_each", NULL};
    database *db = NEW(database);
    status status = connect_to(db, path, true, error);
    if (status) {
        database_close(db);
        return status;
    }
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_drop_modules(db->handle, modules);
    *out = db;
    return STATUS_OK;
}

status database_open_empty(database **out, error *error) {
    database *db = NEW(database);
    int code =
        sqlite3_open_v2(":memory:", &db->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (!code)
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    return give(code ? database_fail(db, code, error) : schema_migrate(db, 0, error), db, "memory",
                out, error);
}

static void leave_read(database *db) {
    if (db->in_read)
        (db->guest ? open_reads_leave_guest : open_reads_leave)(db->open_reads);
    db->in_read = false;
}

static void forget(const prepared *kept) {
    sqlite3_finalize(kept->statement);
    free(kept->asked);
}

void database_close(database *db) {
    if (!db)
        return;
    EACH (kept, db->cache)
        forget(kept);
    array_free(db->cache);
    EACH (kept, db->idle)
        forget(kept);
    array_free(db->idle);
    sqlite3_close(db->handle);
    leave_read(db);
    if (db->owns_frozen)
        frozen_store_close(db->frozen);
    free(db);
}

sqlite3 *database_handle(database *db) {
    return db->handle;
}

bytes database_query_text(const char *query) {
    char heading[96];
    snprintf(heading, sizeof heading, "-- name: %s\n", query);
    for (const embedded_file *file = embedded_files; file->path; file++) {
        const char *start = strncmp(file->path, "sql/queries/", 12) == 0
                                ? strstr((const char *)file->content.data, heading)
                                : NULL;
        if (!start)
            continue;
        start += strlen(heading);
        const char *end = strstr(start, "\n\n");
        size_t size = end ? (size_t)(end - start) : strlen(start);
        while (size && isspace((unsigned char)start[size - 1]))
            size--;
        return (bytes){(const uint8_t *)start, size};
    }
    assert(!"a query that sql/queries/ doesn't have");
    return (bytes){0};
}

void rows_bind(rows *rows, int position, cell value) {
    sqlite3_stmt *statement = rows->statement;
    if (value.kind == CELL_INTEGER)
        sqlite3_bind_int64(statement, position, value.integer);
    else if (value.kind == CELL_REAL)
        sqlite3_bind_double(statement, position, value.real);
    else if (value.kind == CELL_TEXT)
        sqlite3_bind_text(statement, position, value.text, (int)value.size, SQLITE_STATIC);
    else if (value.kind == CELL_BLOB)
        sqlite3_bind_blob(statement, position, value.text, (int)value.size, SQLITE_STATIC);
    else
        sqlite3_bind_null(statement, position);
}

static void bind_all(rows *rows, cells parameters) {
    uint32_t wanted = (uint32_t)sqlite3_bind_parameter_count(rows->statement);
    for (uint32_t i = 0; i < wanted; i++)
        rows_bind(rows, (int)i + 1, i < parameters.count ? parameters.items[i] : NULL_CELL);
}

/* Prepares the first statement of `*sql`, and moves past it. */
static rows prepare(database *db, bytes *sql) {
    rows made = {db, .owned = true};
    const char *start = (const char *)sql->data, *rest = start;
    made.code = sqlite3_prepare_v2(db->handle, start, (int)sql->size, &made.statement, &rest);
    *sql = (bytes){(const uint8_t *)rest, sql->size - (size_t)(rest - start)};
    if (!made.code && !made.statement)
        made.code = SQLITE_DONE; /* only a comment */
    return made;
}

rows database_rows_of_text(database *db, bytes sql) {
    rows made = prepare(db, &sql);
    if (made.statement)
        made.asked = memory_take(COLUMNS_REMEMBERED, sizeof *made.asked);
    return made;
}

rows database_rows_of_usual_text(database *db, bytes sql) {
    rows found = {0};
    for (uint32_t i = db->idle.count; !found.statement && i--;) {
        prepared kept = db->idle.items[i];
        if (bytes_equal(sql, cell_bytes(text_cell(sqlite3_sql(kept.statement))))) {
            found = (rows){db, kept.statement, .asked = kept.asked};
            array_remove(db->idle, i);
        }
    }
    found = found.statement ? found : database_rows_of_text(db, sql);
    found.owned = false;
    found.lent = found.statement;
    return found;
}

static void keep_idle(const rows *rows) {
    database *db = rows->db;
    sqlite3_clear_bindings(rows->statement);
    array_push(db->idle, (prepared){.statement = rows->statement, .asked = rows->asked});
    if (db->idle.count > IDLE_STATEMENTS_MAX) {
        forget(db->idle.items);
        array_remove(db->idle, 0);
    }
}

static const prepared *find_prepared(const database *db, const char *query, const void *subject) {
    EACH (kept, db->cache)
        if (kept->query == query && kept->subject == subject)
            return kept;
    return NULL;
}

static rows prepare_named(database *db, const char *query, query_subject about) {
    bytes text = database_query_text(query);
    buffer sql = {0};
    for (const uint8_t *at = text.data, *end = at + text.size; at < end; at++) {
        const uint8_t *close =
            about.subject && *at == '{' ? memchr(at, '}', (size_t)(end - at)) : NULL;
        if (close) {
            about.fill(about.subject, (bytes){at + 1, (size_t)(close - at - 1)}, &sql);
            at = close;
        } else {
            array_push(sql, *at);
        }
    }
    rows made = database_rows_of_text(db, buffer_bytes(&sql));
    array_free(sql);
    return made;
}

rows database_rows_about(database *db, const char *query, query_subject about, cells parameters) {
    const prepared *kept = find_prepared(db, query, about.subject);
    rows found =
        kept ? (rows){db, kept->statement, .asked = kept->asked} : prepare_named(db, query, about);
    found.owned = false;
    if (!kept && found.statement)
        array_push(db->cache, (prepared){query, about.subject, found.statement, found.asked});
    bind_all(&found, parameters);
    return found;
}

rows database_rows(database *db, const char *query, cells parameters) {
    return database_rows_about(db, query, (query_subject){0}, parameters);
}

/* Any statement with columns may begin a read. Those without, such as ROLLBACK, always run. */
static void join_read(rows *rows) {
    database *db = rows->db;
    if (!db->open_reads || !sqlite3_column_count(rows->statement))
        return;
    if (!db->in_read)
        (db->guest ? open_reads_enter_guest : open_reads_enter)(db->open_reads);
    db->in_read = true;
    if (is_recalled(db))
        rows->code = SQLITE_INTERRUPT;
}

static void note_read_end(database *db) {
    if (db && db->in_read && sqlite3_txn_state(db->handle, "main") == SQLITE_TXN_NONE)
        leave_read(db);
}

bool rows_next(rows *rows) {
    priority_give_way();
    if (rows->code == SQLITE_OK)
        join_read(rows);
    if (rows->code == SQLITE_OK || rows->code == SQLITE_ROW)
        rows->code = sqlite3_step(rows->statement);
    return rows->code == SQLITE_ROW;
}

status rows_end(rows *rows, error *error) {
    bool fine = rows->code == SQLITE_OK || rows->code == SQLITE_ROW || rows->code == SQLITE_DONE;
    status status = fine ? STATUS_OK : database_fail(rows->db, rows->code, error);
    if (rows->owned) {
        sqlite3_finalize(rows->statement);
        free(rows->asked);
    } else {
        sqlite3_reset(rows->statement);
    }
    if (rows->lent)
        keep_idle(rows);
    note_read_end(rows->db);
    *rows = (struct rows){.code = SQLITE_DONE};
    return status;
}

static status run_to_end(rows *rows, error *error) {
    while (rows_next(rows))
        continue;
    return rows_end(rows, error);
}

status database_run_text(database *db, bytes sql, cells parameters, error *error) {
    while (sql.size) {
        rows statement = prepare(db, &sql);
        bind_all(&statement, parameters);
        TRY(run_to_end(&statement, error));
    }
    return STATUS_OK;
}

status database_run(database *db, const char *query, cells parameters, error *error) {
    if (!find_prepared(db, query, NULL)) {
        bytes sql = database_query_text(query);
        if (memchr(sql.data, ';', sql.size - 1)) /* several statements, which aren't kept */
            return database_run_text(db, sql, parameters, error);
    }
    rows statement = database_rows(db, query, parameters);
    return run_to_end(&statement, error);
}

status database_integer(database *db, const char *query, cells parameters, int64_t *out,
                        error *error) {
    rows found = database_rows(db, query, parameters);
    if (rows_next(&found))
        *out = sqlite3_column_int64(found.statement, 0);
    return rows_end(&found, error);
}
