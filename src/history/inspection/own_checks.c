/* A team's own checks: SQL that is run on each window of ticks, and whose rows become episodes. One
 * that fails or is slow is stopped for the rest of its world, and that is a finding. */
#include "history/inspection/audit_rules.h"

#include "history/common/columns.h"
#include "history/inspection/inspector_parts.h"
#include "history/lists/user_sql.h"
#include "os/clock.h"

#include <inttypes.h>

enum {
    ALLOWANCE_US = 2000000, /* of processor time, at once */
    GLANCE_US = 50000,
    REFILL_US = 1000, /* for each tick */
    ROWS_MAX = 50000, /* in one world, shared equally among its checks */
    TEXT_MAX_BYTES = 300,
};

status audit_prepare_check(database *db, const char *sql, rows *out, error *error) {
    status status =
        user_sql_prepare_select(db, sql, "WHERE tick BETWEEN :from AND :to AND :whole IS NULL",
                                ":world :from :to", out, error);
    if (status && text_equal(error->code, "bad_select"))
        return REFUSE(error, "bad_sql", "expected one SELECT that gives a column `tick`: %s",
                      error->message);
    return status;
}

/* Valid UTF-8, of a length that suits a row. */
static const char *short_text(inspector *inspector, cell value) {
    if (value.kind != CELL_TEXT)
        return value.kind == CELL_INTEGER ? inspector_format(inspector, "%" PRId64, value.integer)
                                          : NULL;
    json_t *valid = json_text(inspector_format(inspector, "%.*s", TEXT_MAX_BYTES, value.text));
    const char *text = inspector_format(inspector, "%s", json_string_value(valid));
    json_decref(valid);
    return text;
}

static bool is_named(const char *column, const char *wanted) {
    return sqlite3_stricmp(column, wanted) == 0;
}

static void take_column(inspector *inspector, const char *column, cell value, episode *found,
                        account *said) {
    const char *text = short_text(inspector, value);
    word *named = is_named(column, "unit")      ? &found->unit
                  : is_named(column, "target")  ? &found->target
                  : is_named(column, "command") ? &found->command
                  : is_named(column, "session") ? &found->from.session
                  : is_named(column, "batch")   ? &found->from.batch
                                                : NULL;
    if (named)
        *named = inspector_word(inspector, text);
    else if (is_named(column, "tick"))
        found->start.tick = value.kind == CELL_REAL ? (int64_t)value.real : value.integer;
    else if (is_named(column, "summary"))
        said->summary = text;
    else if (is_named(column, "harm") && (value.kind == CELL_REAL || value.kind == CELL_INTEGER))
        found->harm = MAX(value.kind == CELL_REAL ? value.real : (double)value.integer, 0);
    else if (value.kind != CELL_BLOB)
        json_object_set_new(said->evidence, column,
                            value.kind == CELL_TEXT ? json_text(text) : columns_plain(value));
}

static void tell_row(inspector *inspector, const own_check *check, const window *window,
                     const rows *row) {
    episode found = {FINDING_CHECK, .harm = (double)check->harm / AMOUNT_SCALE};
    account said = {text_of(inspector, check->name),
                    text_or(inspector, check->setting, "audit/checks"),
                    text_of(inspector, check->hint), json_object()};
    for (int i = 0; i < sqlite3_column_count(row->statement); i++)
        take_column(inspector, sqlite3_column_name(row->statement, i), rows_cell_at(row, i), &found,
                    &said);
    found.start.tick = MAX(window->from, MIN(found.start.tick, window->to));
    found.end = found.start;
    if (!said.summary)
        said.summary = inspector_format(inspector, "%s%s%s on tick %" PRId64, said.reason,
                                        found.unit ? ": " : "", text_or(inspector, found.unit, ""),
                                        found.start.tick);
    tell(inspector, &(int64_t){-++inspector->state.check_rows}, &found, said);
    arena_reset(&inspector->scratch);
}

static void stop(inspector *inspector, own_check *check, const window *window, const char *cause,
                 const char *detail) {
    check->stopped = (moment){window->from};
    check->cause = inspector_word(inspector, cause);
    check->detail = inspector_word(inspector, short_text(inspector, text_cell(detail)));
}

static status run(inspector *inspector, own_check *check, const window *window, rows *found,
                  error *error) {
    database *db = inspector->db;
    int64_t ticks = window->to + 1 - window->from,
            start_us = clock_read_us(CLOCK_THREAD_CPUTIME_ID);
    check->overdrawn_us = MAX(check->overdrawn_us - ticks * REFILL_US, 0);
    user_sql_bind(found, ":world", int_cell(inspector->world));
    user_sql_bind(found, ":from", int_cell(window->from));
    user_sql_bind(found, ":to", int_cell(window->to));
    user_sql_limits usual = user_sql_confine(db, start_us + ALLOWANCE_US - check->overdrawn_us);
    int64_t most = ROWS_MAX / inspector->tables[TABLE_OF_CHECKS].all.count;
    while (rows_next(found) && ++check->rows <= most)
        tell_row(inspector, check, window, found);
    user_sql_release(db, usual);
    check->overdrawn_us += clock_read_us(CLOCK_THREAD_CPUTIME_ID) - start_us;
    if (check->rows > most)
        stop(inspector, check, window, "too_many_rows",
             inspector_format(inspector, "it gave over %" PRId64 " rows", most));
    else if (check->overdrawn_us >= ALLOWANCE_US)
        stop(inspector, check, window, "too_slow", "it took too long");
    else if (found->code == SQLITE_ERROR || found->code == SQLITE_TOOBIG ||
             found->code == SQLITE_MISMATCH)
        stop(inspector, check, window, "bad_sql", sqlite3_errmsg(database_handle(db)));
    if (check->cause)
        found->code = SQLITE_DONE;
    return rows_end(found, error);
}

/* A row whose `tick` is no number is in no window, so it would be dropped unseen. The first row
 * that the query gives is taken to speak for the rest, if it comes soon. */
static void check_tick_type(inspector *inspector, own_check *check, const window *window) {
    const char *sql = text_or(inspector, check->sql, ""),
               *whole =
                   inspector_format(inspector, "SELECT typeof(tick) AS type FROM (%.*s\n) LIMIT 1",
                                    (int)user_sql_length(sql), sql);
    rows found = database_rows_of_text(inspector->db, cell_bytes(text_cell(whole)));
    if (found.statement) {
        user_sql_bind(&found, ":world", int_cell(inspector->world));
        user_sql_bind(&found, ":from", int_cell(inspector->state.first_tick));
        user_sql_bind(&found, ":to", int_cell(window->to));
    }
    user_sql_limits usual =
        user_sql_confine(inspector->db, clock_read_us(CLOCK_THREAD_CPUTIME_ID) + GLANCE_US);
    if (rows_next(&found) && text_lists("text blob", rows_text(&found, "type")))
        stop(inspector, check, window, "bad_sql", "its `tick` isn't a number");
    user_sql_release(inspector->db, usual);
    rows_end(&found, &(error){0});
}

status checks_run(inspector *inspector, const window *window, error *error) {
    EACH_RECORD (own_check, check, inspector->tables[TABLE_OF_CHECKS]) {
        rows found;
        if (check->cause)
            continue;
        status status =
            audit_prepare_check(inspector->db, text_or(inspector, check->sql, ""), &found, error);
        if (status == STATUS_BAD_INPUT)
            stop(inspector, check, window, "bad_sql", error->message);
        else
            TRY(status ? status : run(inspector, check, window, &found, error));
        if (!check->cause && !check->rows && inspector->finished &&
            window->to == inspector->last_tick)
            check_tick_type(inspector, check, window);
    }
    return STATUS_OK;
}

void checks_forget(inspector *inspector) {
    for (; inspector->state.check_rows; inspector->state.check_rows--)
        withdraw(inspector, &(int64_t){-inspector->state.check_rows});
    EACH_RECORD (own_check, check, inspector->tables[TABLE_OF_CHECKS]) {
        withdraw(inspector, &check->failure);
        *check = (own_check){check->name, check->sql, check->hint, check->setting, check->harm};
    }
}

void checks_tell(inspector *inspector) {
    EACH_RECORD (own_check, check, inspector->tables[TABLE_OF_CHECKS]) {
        const char *name = text_or(inspector, check->name, "");
        if (check->cause)
            tell(
                inspector, &check->failure,
                &(episode){FINDING_FAILED_CHECK, .start = check->stopped,
                           .end = {now(inspector).tick}, .harm = MEDIUM_HARM},
                (account){name, "audit/checks", NULL,
                          json_pack("{ss}", "cause", text_or(inspector, check->cause, "")),
                          inspector_format(
                              inspector, "the check %s has not been run since tick %" PRId64 ": %s",
                              name, check->stopped.tick, text_or(inspector, check->detail, ""))});
    }
}
