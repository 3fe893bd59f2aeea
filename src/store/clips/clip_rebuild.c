/* The file is asked only for stored values, of ordinary tables, by name. They go into tables that
 * our own migrations made, so it is our types, constraints, indexes and statistics that hold from
 * then on, and the text of the file's schema doesn't matter. No query of the file names a
 * table-valued function, since a table of its own could take that name. */
#include "store/clips/clip_rebuild.h"

#include "store/sqlite/schema.h"

/* However a query of the file fails, the file is at fault. A write of ours may fail by itself. */
static status blame_file(status status, error *error) {
    return status == STATUS_FAILED ? (error->status = STATUS_DAMAGED) : status;
}

static int is_reading_statistics(void *handle) {
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(handle, each));)
        if (!sqlite3_stricmp(sqlite3_column_name(each, 0), "tbl") ||
            !sqlite3_stricmp(sqlite3_column_name(each, 0), "idx"))
            return true;
    return false;
}

/* SQLite passes over what it can't parse, such as a view in a later SQLite's syntax. It then
 * queries the tables of statistics, whose columns could be generated ones, and is stopped. */
static status load_schema(database *given, error *error) {
    sqlite3 *handle = database_handle(given);
    int64_t triggers = 0;
    sqlite3_db_config(handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    sqlite3_progress_handler(handle, 1, is_reading_statistics, handle);
    status status = database_integer(given, "count_triggers", NO_CELLS, &triggers, error);
    sqlite3_progress_handler(handle, 0, NULL, NULL);
    TRY(status);
    if (triggers)
        return REFUSE(error, "foreign_clip", "it has a trigger, which no Muster clip has");
    return database_run(given, "prepare_given", NO_CELLS, error);
}

static rows planned(database *db, const rows *plan, const char *step) {
    return database_rows_of_text(db, cell_bytes(rows_cell(plan, step)));
}

static status check_column(const char *table, const rows *column, database *sound, error *error) {
    int64_t ours = false;
    cell fallback = rows_cell(column, "dflt_value");
    if (fallback.kind)
        TRY(database_integer(sound, "has_default",
                             CELLS(text_cell(table), rows_cell(column, "name"), fallback), &ours,
                             error));
    bool computed = rows_integer(column, "hidden");
    if (computed || (fallback.kind && !ours))
        return REFUSE(error, "foreign_clip", "its column %s.%.64s %s, which Muster's doesn't",
                      table, rows_text(column, "name"),
                      computed ? "has an expression" : "has that default");
    return STATUS_OK;
}

static status check_columns(database *given, const rows *plan, database *sound, error *error) {
    const char *table = rows_text(plan, "name");
    if (sqlite3_table_column_metadata(database_handle(given), "main", table, NULL, NULL, NULL, NULL,
                                      NULL,
                                      NULL)) /* which fails for a view, without compiling it */
        return REFUSE(error, "foreign_clip", "it lacks Muster's table %s", table);
    status status = STATUS_OK;
    rows columns = planned(given, plan, "describing");
    while (!status && rows_next(&columns))
        status = check_column(table, &columns, sound, error);
    return rows_end_after(&columns, status, error);
}

static status check_pages(database *given, const rows *plan, error *error) {
    rows verdict = planned(given, plan, "checking");
    status status =
        rows_next(&verdict) && !text_equal(rows_text(&verdict, "quick_check"), "ok")
            ? FAIL(error, STATUS_DAMAGED, "damaged", "%s", rows_text(&verdict, "quick_check"))
            : STATUS_OK;
    return rows_end_after(&verdict, status, error);
}

static status copy_rows(database *given, const rows *plan, database *sound, error *error) {
    rows from = planned(given, plan, "reading"), to = planned(sound, plan, "writing");
    status status = STATUS_OK;
    if (from.code == SQLITE_ERROR)
        status = REFUSE(error, "foreign_clip", "its table %s isn't Muster's: %s",
                        rows_text(plan, "name"), sqlite3_errmsg(database_handle(given)));
    while (!to.code && rows_next(&from)) {
        for (int i = 0; i < sqlite3_column_count(from.statement); i++)
            rows_bind(&to, i + 1, rows_cell_at(&from, i));
        sqlite3_step(to.statement);
        to.code = sqlite3_reset(to.statement);
    }
    if (to.code == SQLITE_CONSTRAINT || to.code == SQLITE_MISMATCH)
        status =
            FAIL(error, STATUS_DAMAGED, "damaged", "%s", sqlite3_errmsg(database_handle(sound)));
    status = rows_end_after(&to, status, error);
    return status ? rows_end_after(&from, status, error)
                  : blame_file(rows_end(&from, error), error);
}

static status take_table(database *given, const rows *plan, database *sound, error *error) {
    TRY(blame_file(check_columns(given, plan, sound, error), error));
    TRY(blame_file(check_pages(given, plan, error), error));
    TRY(database_run_text(sound, cell_bytes(rows_cell(plan, "clearing")), NO_CELLS, error));
    return copy_rows(given, plan, sound, error);
}

status clip_rebuild(database *given, database *sound, error *error) {
    int format;
    TRY(blame_file(load_schema(given, error), error));
    TRY(blame_file(schema_identify(given, false, &format, error), error));
    TRY(database_run(sound, "prepare_scratch", NO_CELLS, error));
    TRY(database_run(sound, "begin_write", NO_CELLS, error));
    TRY(schema_migrate_tables(sound, 0, format, error));
    status status = STATUS_OK;
    rows plan = database_rows(sound, "plan_clip_tables", NO_CELLS);
    while (!status && rows_next(&plan))
        status = take_table(given, &plan, sound, error);
    TRY(rows_end_after(&plan, status, error));
    TRY(schema_migrate_tables(sound, format, FORMAT_VERSION, error));
    return database_run(sound, "commit", NO_CELLS, error);
}
