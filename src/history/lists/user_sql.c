#include "history/lists/user_sql.h"

#include "history/lists/virtual_tables.h"

/* A read-only connection can still ATTACH, and write a file with VACUUM INTO, which attaches it. */
static int authorize(void *unused, int action, const char *a, const char *b, const char *schema,
                     const char *view) {
    (void)unused, (void)a, (void)b, (void)schema, (void)view;
    return action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

status user_sql_end(rows *rows, error *error) {
    int code = rows->code;
    if (code != SQLITE_ERROR && code != SQLITE_AUTH && code != SQLITE_READONLY &&
        code != SQLITE_TOOBIG && code != SQLITE_MISMATCH)
        return rows_end(rows, error);
    sqlite3 *handle = database_handle(rows->db);
    int offset = sqlite3_error_offset(handle);
    if (offset >= 0)
        error_set(error, STATUS_BAD_INPUT, "bad_sql", "at byte %d of the query: %s", offset + 1,
                  sqlite3_errmsg(handle));
    else
        error_set(error, STATUS_BAD_INPUT, "bad_sql", "in the query: %s", sqlite3_errmsg(handle));
    rows->code = SQLITE_DONE;
    rows_end(rows, error);
    return STATUS_BAD_INPUT;
}

static bool holds_a_statement(database *db, const char *sql) {
    sqlite3_stmt *statement = NULL;
    int code = sqlite3_prepare_v2(database_handle(db), sql, -1, &statement, NULL);
    sqlite3_finalize(statement);
    return code || statement;
}

status user_sql_start(database *db, const char *sql, rows *out, error *error) {
    TRY(virtual_tables_add(db, error));
    sqlite3_set_authorizer(database_handle(db), authorize, NULL);
    const char *rest = "";
    *out = (rows){db, .owned = true};
    out->code = sqlite3_prepare_v2(database_handle(db), sql, -1, &out->statement, &rest);
    if (out->code)
        return user_sql_end(out, error);
    const char *fault = !out->statement ? "the query is empty"
                        : !sqlite3_stmt_readonly(out->statement)
                            ? "the query would write, and only reading is allowed"
                        : holds_a_statement(db, rest) ? "expected one statement, and there are more"
                                                      : NULL;
    if (!fault)
        return STATUS_OK;
    rows_end(out, error);
    return REFUSE(error, "bad_sql", "%s", fault);
}
