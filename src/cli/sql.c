/* `muster sql`: one read-only query, as a table or as JSON. Rows are printed as they come. */
#include "cli/pruned_notes.h"
#include "cli/reader.h"
#include "history/common/columns.h"
#include "history/lists/user_sql.h"
#include "os/log.h"

#include <stdio.h>

enum {
    MEASURED_ROWS = 1000
}; /* a table's columns are as wide as these need */

static void print_json_rows(rows *found) {
    buffer text = {0};
    const char *before = "[";
    json_t *columns = user_sql_columns(found);
    while (rows_next(found)) {
        json_t *row = user_sql_row(found, columns);
        text.count = 0;
        json_print(&text, row, false);
        json_decref(row);
        printf("%s%.*s", before, (int)text.count, (const char *)text.items);
        before = ",\n ";
    }
    if (found->code == SQLITE_DONE)
        puts(*before == '[' ? "[]" : "]");
    json_decref(columns);
    array_free(text);
}

typedef struct {
    int columns;
    size_t *widths;
    arena arena;
    ARRAY(const char *) held; /* cells that aren't printed yet */
} table;

/* In characters, counting every one as one column wide. */
static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

static void hold(table *table, const char *text) {
    char *copy = arena_text(&table->arena, text, strlen(text));
    log_make_printable(copy);
    array_push(table->held, copy);
}

static void hold_row(table *table, const rows *found) {
    for (int i = 0; i < table->columns; i++) {
        cell value = rows_cell_at(found, i);
        json_t *hex = value.kind == CELL_BLOB ? columns_plain(value) : NULL;
        hold(table, hex          ? json_string_value(hex)
                    : value.kind ? (const char *)sqlite3_column_text(found->statement, i)
                                 : "");
        json_decref(hex);
    }
}

static void print_held(table *table, bool first) {
    size_t columns = (size_t)table->columns;
    for (size_t i = 0; first && i < table->held.count; i++)
        table->widths[i % columns] =
            MAX(table->widths[i % columns], width_of(table->held.items[i]));
    for (size_t i = 0; i < table->held.count; i++) {
        size_t width = width_of(table->held.items[i]), wanted = table->widths[i % columns];
        bool last = (i + 1) % columns == 0;
        printf("%s%*s%s", table->held.items[i], last ? 0 : (int)(MAX(wanted, width) - width), "",
               last ? "\n" : "  ");
        for (size_t column = 0; first && i + 1 == columns && column < columns; column++) {
            for (size_t dash = 0; dash < table->widths[column]; dash++)
                putchar('-');
            fputs(column + 1 == columns ? "\n" : "  ", stdout);
        }
    }
    table->held.count = 0;
    arena_reset(&table->arena);
}

static void print_table(rows *found) {
    table table = {.columns = sqlite3_column_count(found->statement)};
    table.widths = memory_take((size_t)table.columns, sizeof *table.widths);
    for (int i = 0; i < table.columns; i++)
        hold(&table, sqlite3_column_name(found->statement, i));
    size_t count = 0;
    while (rows_next(found)) {
        hold_row(&table, found);
        if (++count % MEASURED_ROWS == 0)
            print_held(&table, count == MEASURED_ROWS);
    }
    if (count || found->code == SQLITE_DONE)
        print_held(&table, count < MEASURED_ROWS);
    array_free(table.held);
    arena_free(&table.arena);
    free(table.widths);
}

static int sql(const arguments *given) {
    database *db;
    rows found;
    error error;
    if (reader_open(given, (reader_scope){0}, &db, &error))
        return cli_fail(NULL, &error);
    cli_note_pruned(given, db);
    status status = user_sql_start(db, given->operands.items[0], &found, &error);
    if (!status) {
        (given->texts[FLAG_JSON] ? print_json_rows : print_table)(&found);
        status = user_sql_end(&found, &error);
    }
    database_close(db);
    return status ? cli_fail(NULL, &error) : EXIT_SUCCESS;
}

const subcommand sql_command = {
    .name = "sql",
    .operands = " QUERY",
    .summary = "Read the record with SQL, including `candidates` and `positions`",
    .examples =
        "muster sql --db x.db \"SELECT unit, target, end_reason FROM assignments\"\n"
        "muster sql --db x.db --json \"SELECT * FROM candidates WHERE world_id = 1 AND tick = 50\"",
    .flags = TAKES(PLUGIN) | TAKES(DB) | TAKES(JSON),
    .fewest_operands = 1,
    .most_operands = 1,
    .run = sql,
};
