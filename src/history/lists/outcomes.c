#include "history/lists/outcomes.h"

#include "history/lists/user_sql.h"
#include "os/clock.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <math.h>

enum {
    /* Of processor time, for each. One thread measures for every world, so none may keep it long.
     */
    MEASURING_LEAST_US = 2000000,
    MEASURING_US_A_TICK = 1000,
    MEASURING_MOST_US = 60000000,
};

static status prepare(database *db, const char *sql, rows *out, error *error) {
    status status =
        user_sql_prepare_select(db, sql, "WHERE :whole IS NULL", ":world :to", out, error);
    if (status && text_equal(error->code, "bad_select"))
        return REFUSE(error, "bad_sql", "expected one SELECT that gives one number: %s",
                      error->message);
    TRY(status);
    if (sqlite3_column_count(out->statement) == 1)
        return STATUS_OK;
    rows_end(out, error);
    return REFUSE(error, "bad_sql", "expected one SELECT that gives one number, in one column");
}

status outcomes_validate(const outcome_specs *specs, error *error) {
    database *db = NULL;
    status status = STATUS_OK;
    EACH (spec, *specs) {
        rows prepared;
        if (status || !spec->value.sql || (!db && (status = database_open_empty(&db, error))))
            continue;
        if (!(status = prepare(db, spec->value.sql->text, &prepared, error)))
            status = rows_end(&prepared, error);
        error_within(error, status, spec->key->text);
    }
    database_close(db);
    return status;
}

typedef struct {
    database *db;
    int64_t world;
    world_entry known;
    arena *home;
    ARRAY(outcome_row) all;
} outcome_reader;

static cell kept(const outcome_reader *reader, const char *text) {
    return text_cell(text ? arena_text(reader->home, text, strlen(text)) : NULL);
}

static const char *take_value(rows *found, cell *out) {
    if (!rows_next(found))
        return "its query gave no row";
    cell value = rows_cell_at(found, 0);
    double number = value.kind == CELL_REAL ? value.real : (double)value.integer;
    if ((value.kind != CELL_INTEGER && value.kind != CELL_REAL) || !(fabs(number) < 1e100))
        return value.kind ? "its query gave something other than a number" : "its query gave NULL";
    if (rows_next(found))
        return "its query gave more than one row";
    *out = real_cell(number);
    return NULL;
}

/* What is wrong with the query is the outcome's to say. What is wrong with the store is a failure.
 */
static status measure(const outcome_reader *reader, const char *sql, outcome_row *out,
                      error *error) {
    rows found;
    const char *missing = NULL;
    status status = prepare(reader->db, sql, &found, error);
    int64_t end_us =
        clock_read_us(CLOCK_THREAD_CPUTIME_ID) +
        MIN(MEASURING_LEAST_US + MEASURING_US_A_TICK * reader->known.tick, MEASURING_MOST_US);
    if (!status) {
        user_sql_bind(&found, ":world", int_cell(reader->world));
        user_sql_bind(&found, ":to", int_cell(reader->known.tick));
        user_sql_limits usual = user_sql_confine(reader->db, end_us);
        missing = take_value(&found, &out->cells[OUTCOME_VALUE]);
        user_sql_release(reader->db, usual);
        status = user_sql_end(&found, error);
    }
    if (status == STATUS_BAD_INPUT)
        missing = error->message;
    else if (status && clock_read_us(CLOCK_THREAD_CPUTIME_ID) > end_us)
        missing = "its query took too long";
    else
        TRY(status);
    if (missing)
        out->cells[OUTCOME_VALUE] = NULL_CELL;
    out->cells[OUTCOME_MISSING] = kept(reader, missing);
    out->measured = true;
    return STATUS_OK;
}

static status read_stored(outcome_reader *reader, error *error) {
    rows found = database_rows(reader->db, "get_outcomes", CELLS(int_cell(reader->world)));
    while (rows_next(&found))
        array_push(reader->all,
                   (outcome_row){{int_cell(reader->world), kept(reader, rows_text(&found, "name")),
                                  rows_cell(&found, "value"), NULL_CELL, rows_cell(&found, "tick"),
                                  kept(reader, rows_text(&found, "missing"))}});
    return rows_end(&found, error);
}

static const char *find_obstacle(const world_entry *known, const outcome_spec *spec) {
    if (!spec->sql)
        return known->diverged_tick < INT64_MAX
                   ? "this fork has left the recording, so no report of the game's is true of it"
                   : "the game hasn't reported it";
    if (!known->finished || known->recorded_tick < known->tick)
        return "it is measured once the world is finished";
    return known->first_tick ? "the world lacks its first ticks"
           : known->partial  ? "the record stops before the match did"
                             : NULL;
}

static status add_declared(outcome_reader *reader, const named_outcome *spec, error *error) {
    cell better = text_cell(spec->value.better ? better_words[spec->value.better] : NULL);
    EACH (stored, reader->all) {
        if (text_equal(stored->cells[OUTCOME_NAME].text, spec->key->text)) {
            stored->cells[OUTCOME_BETTER] = better;
            return STATUS_OK;
        }
    }
    outcome_row row = {{int_cell(reader->world), kept(reader, spec->key->text), NULL_CELL, better,
                        NULL_CELL, text_cell(find_obstacle(&reader->known, &spec->value))}};
    if (spec->value.sql && !row.cells[OUTCOME_MISSING].kind)
        TRY(measure(reader, spec->value.sql->text, &row, error));
    array_push(reader->all, row);
    return STATUS_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const outcome_row *)a)->cells[OUTCOME_NAME].text,
                  ((const outcome_row *)b)->cells[OUTCOME_NAME].text);
}

status outcomes_read(database *db, int64_t world, arena *home, outcome_rows *out, error *error) {
    outcome_reader reader = {db, world, .home = home};
    arena decoded = {0};
    names table = {0};
    scenario given = {0};
    status status = catalogue_get(db, world, &reader.known, error);
    if (!status && !(status = read_stored(&reader, error)))
        status = journal_decode_scenario(db, world, (shape_home){&decoded, &table}, &given, error);
    for (uint32_t i = 0; !status && i < given.outcomes.count; i++)
        status = add_declared(&reader, &given.outcomes.items[i], error);
    *out = (outcome_rows){arena_copy(home, reader.all.items, reader.all.count, sizeof(outcome_row)),
                          reader.all.count};
    qsort(out->items, out->count, sizeof(outcome_row), compare_names);
    array_free(reader.all);
    arena_free(&decoded);
    names_free(&table);
    /* A prune may have taken rows from under a query. */
    return status ? status : catalogue_check_still_kept(db, world, reader.known.first_tick, error);
}

status outcomes_store(database *writer, outcome_rows found, error *error) {
    EACH (row, found)
        if (row->measured)
            TRY(database_run(writer, "put_measured_outcome", (cells){row->cells, OUTCOME_COLUMNS},
                             error));
    return STATUS_OK;
}
