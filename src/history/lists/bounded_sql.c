/* Three things keep a query from changing anything: a read-only connection, an authorizer that
 * allows only what it knows, and SQLite's word that the statement doesn't write. Sorts and other
 * scratch tables stay in memory, where the budget counts them. */
#include "history/lists/bounded_sql.h"

#include "history/lists/user_sql.h"
#include "history/lists/virtual_tables.h"
#include "os/clock.h"
#include "store/sqlite/heap_budget.h"

#include <ctype.h>
#include <inttypes.h>

#define USE_THE_COMMAND "or use `muster sql`, which has no limits"

static bool pragma_only_describes(const char *name, bool has_argument) {
    char lower[32] = {0};
    for (size_t i = 0; name[i] && i + 1 < sizeof lower; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    return text_lists("table_info table_xinfo table_list index_list index_info index_xinfo",
                      lower) ||
           (!has_argument && text_lists("user_version function_list", lower));
}

/* These load code, give out addresses or run SQL of their own. */
static bool function_is_unsafe(const char *name) {
    return text_equal(name, "load_extension") || strncmp(name, "fts", 3) == 0 ||
           strncmp(name, "rtree", 5) == 0;
}

static int authorize(void *unused, int action, const char *a, const char *b, const char *schema,
                     const char *view) {
    (void)unused, (void)schema, (void)view;
    switch (action) {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
        return SQLITE_OK;
    case SQLITE_FUNCTION:
        return function_is_unsafe(b) ? SQLITE_DENY : SQLITE_OK;
    case SQLITE_PRAGMA:
        return pragma_only_describes(a, b != NULL) ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_UPDATE: /* asked as a virtual table is declared, though nothing is written */
        return text_equal(a, "sqlite_master") ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

/* A number that doesn't fit, as a hash may look like, stays text. */
static void bind_value(sqlite3_stmt *statement, int position, const char *text) {
    size_t length = strlen(text);
    bool padded =
        length && (isspace((unsigned char)text[0]) || isspace((unsigned char)text[length - 1]));
    json_t *value = padded || (*text != '"' && *text != '-' && !isdigit((unsigned char)*text))
                        ? NULL
                        : json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_integer(value))
        sqlite3_bind_int64(statement, position, json_integer_value(value));
    else if (json_is_real(value))
        sqlite3_bind_double(statement, position, json_real_value(value));
    else
        sqlite3_bind_text(statement, position, value ? json_string_value(value) : text, -1,
                          SQLITE_TRANSIENT);
    json_decref(value);
}

static status name_parameters(sqlite3_stmt *statement, bounded_query *query, error *error) {
    query->parameters = json_array();
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        if (!name || *name != ':')
            return REFUSE(error, "bad_sql", "expected a parameter such as :name, got %.128s",
                          name ? name : "?");
        if (text_lists(query->reserved, name + 1))
            return REFUSE(error, "bad_sql", "the request itself uses \"%s\"; rename %s", name + 1,
                          name);
        json_array_append_new(query->parameters, json_text(name + 1));
    }
    return STATUS_OK;
}

static status refuse_spare(const bounded_query *query, const char *key, error *error) {
    nearest near = {.given = key};
    for (size_t i = 0; i < json_array_size(query->parameters); i++)
        nearest_offer(&near, json_string_value(json_array_get(query->parameters, i)));
    return REFUSE(error, "unknown_parameter", "the query has no parameter \"%.128s\"%s", key,
                  nearest_hint(&near));
}

static const char *find_value(parameter_list values, const char *key) {
    EACH (given, values)
        if (text_equal(given->key, key))
            return given->value;
    return NULL;
}

static bool uses(sqlite3_stmt *statement, const char *key) {
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++)
        if (text_equal(sqlite3_bind_parameter_name(statement, i) + 1, key))
            return true;
    return false;
}

static status bind_values(sqlite3_stmt *statement, bounded_query *query, error *error) {
    TRY(name_parameters(statement, query, error));
    EACH (given, query->values)
        if (!query->ignores_spare_values && !uses(statement, given->key))
            return refuse_spare(query, given->key, error);
    for (int i = 1; i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i),
                   *value = find_value(query->values, name + 1);
        if (!value)
            return REFUSE(error, "missing_parameter", "the query needs a value for %.128s", name);
        bind_value(statement, i, value);
    }
    return STATUS_OK;
}

static bool step(rows *found) {
    heap_budget_enforce(true);
    bool more = rows_next(found);
    heap_budget_enforce(false);
    return more && !heap_budget_has_refused();
}

/* Before any is copied, and before a zeroblob is given its memory. */
static status check_row_size(const rows *found, size_t size, error *error) {
    for (int i = 0; i < sqlite3_column_count(found->statement); i++) {
        int type = sqlite3_column_type(found->statement, i);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            size += (size_t)sqlite3_column_bytes(found->statement, i);
    }
    return size <= SQL_ROW_MIB << 20
               ? STATUS_OK
               : REFUSE(error, "value_too_large",
                        "a row passed the limit of %d MiB; select fewer columns, " USE_THE_COMMAND,
                        SQL_ROW_MIB);
}

static status read_rows(rows *found, bounded_query *query, error *error) {
    size_t names_size = 0;
    for (int i = 0; i < sqlite3_column_count(found->statement); i++)
        names_size += strlen(sqlite3_column_name(found->statement, i));
    TRY(check_row_size(found, names_size, error));
    query->columns = user_sql_columns(found);
    for (bool enough = false; !enough && step(found);) {
        TRY(check_row_size(found, names_size, error));
        json_t *row = user_sql_row(found, query->columns);
        status status = query->take_row(query->context, row, &enough, error);
        json_decref(row);
        TRY(status);
    }
    if (found->code != SQLITE_TOOBIG)
        return STATUS_OK;
    return REFUSE(error, "value_too_large",
                  "a value that the query reads or makes passed the limit of %d KiB; "
                  "narrow it, " USE_THE_COMMAND,
                  USER_VALUE_MAX_BYTES >> 10);
}

static status run(database *db, bounded_query *query, error *cause) {
    rows found;
    heap_budget_enforce(true);
    status status = user_sql_prepare(db, query->sql, &found, cause);
    heap_budget_enforce(false);
    TRY(status);
    if (!heap_budget_has_refused() && !(status = bind_values(found.statement, query, cause)))
        status = read_rows(&found, query, cause);
    enum status ended = user_sql_end(&found, status ? &(error){0} : cause);
    return status ? status : ended;
}

/* SQLite's own account of a refused allocation is beside the point. */
static status name_limit(database *db, const bounded_query *query, heap_state heap, status outcome,
                         error *error) {
    if (heap == HEAP_SPENT)
        return REFUSE(error, "too_much_memory",
                      "the query passed the limit of %d MiB of memory; sort, group or join fewer "
                      "rows, " USE_THE_COMMAND,
                      SQL_MEMORY_MIB);
    if (heap == HEAP_STOPPED)
        outcome = database_fail(db, SQLITE_INTERRUPT, error);
    if (outcome && text_equal(error->code, "too_slow"))
        return FAIL(error, STATUS_BUSY, "too_slow",
                    "the query passed its limit of %" PRId64 " ms; narrow it by world_id and tick, "
                    "raise timeout_ms, " USE_THE_COMMAND,
                    query->timeout_ms);
    if (outcome && text_equal(error->code, "gave_way"))
        return FAIL(error, STATUS_BUSY, "gave_way",
                    "the query kept giving way to ticks being recorded; narrow it, try again, "
                    "or use `muster sql`, which needn't give way");
    return outcome;
}

status bounded_sql_run(database *db, bounded_query *query, error *error) {
    static const char *modules[] = {"json_each", "json_tree", NULL};
    sqlite3 *handle = database_handle(db);
    int64_t timeout_us = query->timeout_ms * 1000;
    heap_budget budget = {(int64_t)SQL_MEMORY_MIB << 20, database_must_stop, db};
    sqlite3_drop_modules(handle, modules);
    TRY(virtual_tables_add(db, error));
    sqlite3_set_authorizer(handle, authorize, NULL);
    database_set_deadline(db, clock_steady_us() + timeout_us);
    user_sql_limits usual =
        user_sql_confine(db, clock_read_us(CLOCK_THREAD_CPUTIME_ID) + timeout_us);
    heap_budget_use(&budget);
    status status = run(db, query, error);
    heap_budget_use(NULL);
    user_sql_release(db, usual);
    sqlite3_set_authorizer(handle, NULL, NULL);
    return name_limit(db, query, budget.state, status, error);
}
