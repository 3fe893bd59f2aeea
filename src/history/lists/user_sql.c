#include "history/lists/user_sql.h"

#include "history/common/columns.h"
#include "history/lists/pruned.h"
#include "history/lists/virtual_tables.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum {
    PATTERN_MAX_BYTES = 1000
};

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
    if (code == SQLITE_AUTH)
        error_set(error, STATUS_BAD_INPUT, "bad_sql", "only reading the record is allowed");
    else if (offset >= 0)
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
    return user_sql_prepare(db, sql, out, error);
}

status user_sql_prepare(database *db, const char *sql, rows *out, error *error) {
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

json_t *user_sql_columns(const rows *found) {
    json_t *columns = json_array(), *taken = json_object();
    for (int i = 0; i < sqlite3_column_count(found->statement); i++) {
        json_t *column = json_text(sqlite3_column_name(found->statement, i));
        while (json_object_get(taken, json_string_value(column))) {
            json_t *renamed = json_sprintf("%s:%d", json_string_value(column), i + 1);
            json_decref(column);
            column = renamed;
        }
        json_put(taken, json_string_value(column), json_true());
        json_array_append_new(columns, column);
    }
    json_decref(taken);
    return columns;
}

json_t *user_sql_row(const rows *found, const json_t *columns) {
    json_t *row = json_object();
    for (size_t i = 0; i < json_array_size(columns); i++) {
        cell value = rows_cell_at(found, (int)i);
        if (value.kind == CELL_REAL && isinf(value.real))
            value = text_cell(value.real > 0 ? "Infinity" : "-Infinity");
        if (value.kind == CELL_TEXT && value.size && !value.text[0])
            value.kind = CELL_BLOB; /* or it could pass for a packed value (json_packed.h) */
        json_put(row, json_string_value(json_array_get(columns, i)), columns_plain(value));
    }
    return row;
}

status user_sql_cuts(database *db, json_t **out, error *error) {
    list_query everything;
    list_query_start(&everything, list_find("events"));
    return pruned_ahead(db, &everything, out, error);
}

static const char select_head[] = "SELECT * FROM (";

static status refuse_select(database *db, size_t length, error *error) {
    sqlite3 *handle = database_handle(db);
    int64_t offset = sqlite3_error_offset(handle) - (int64_t)(sizeof select_head - 1);
    if (offset >= 0 && offset < (int64_t)length)
        return REFUSE(error, "bad_sql", "at byte %" PRId64 " of the query: %s", offset + 1,
                      sqlite3_errmsg(handle));
    return REFUSE(error, "bad_select", "%s", sqlite3_errmsg(handle));
}

static status check_parameters(sqlite3_stmt *statement, const char *allowed, error *error) {
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *given = sqlite3_bind_parameter_name(statement, i);
        if (!given || !(text_lists(allowed, given) || text_equal(given, ":whole")))
            return REFUSE(error, "bad_sql", "expected only the parameters %s, got %.64s", allowed,
                          given ? given : "?");
    }
    if (!sqlite3_bind_parameter_index(statement, ":whole"))
        return REFUSE(error, "bad_sql", "it has a comment that isn't closed");
    return sqlite3_bind_parameter_index(statement, ":world")
               ? STATUS_OK
               : REFUSE(error, "bad_sql",
                        "it would read every world: narrow it with `world_id = :world`");
}

size_t user_sql_length(const char *sql) {
    size_t length = strlen(sql);
    while (length && (sql[length - 1] == ';' || isspace((unsigned char)sql[length - 1])))
        length--;
    return length;
}

/* The line break ends a comment. */
status user_sql_prepare_select(database *db, const char *sql, const char *clause,
                               const char *parameters, rows *out, error *error) {
    size_t length = user_sql_length(sql);
    TRY(virtual_tables_add(db, error));
    char *whole =
        memory_checked(sqlite3_mprintf("%s%.*s\n) %s", select_head, (int)length, sql, clause));
    const char *rest = "";
    *out = (rows){db, .owned = true};
    int code = sqlite3_prepare_v2(database_handle(db), whole, -1, &out->statement, &rest);
    status status = code == SQLITE_ERROR || code == SQLITE_TOOBIG ? refuse_select(db, length, error)
                    : code                                        ? database_fail(db, code, error)
                    : *rest ? REFUSE(error, "bad_sql", "expected one statement, and there are more")
                            : check_parameters(out->statement, parameters, error);
    sqlite3_free(whole);
    if (status)
        sqlite3_finalize(out->statement);
    return status;
}

void user_sql_bind(rows *found, const char *parameter, cell value) {
    rows_bind(found, sqlite3_bind_parameter_index(found->statement, parameter), value);
}

user_sql_limits user_sql_confine(database *db, int64_t work_deadline_us) {
    sqlite3 *handle = database_handle(db);
    database_set_work_deadline(db, work_deadline_us);
    return (user_sql_limits){
        sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, USER_VALUE_MAX_BYTES),
        sqlite3_limit(handle, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, PATTERN_MAX_BYTES)};
}

void user_sql_release(database *db, user_sql_limits usual) {
    sqlite3_limit(database_handle(db), SQLITE_LIMIT_LENGTH, usual.longest);
    sqlite3_limit(database_handle(db), SQLITE_LIMIT_LIKE_PATTERN_LENGTH, usual.pattern);
    database_set_work_deadline(db, 0);
}
