#include "store/worlds/removal.h"

#include "os/clock.h"
#include "store/facts/fact_tables.h"
#include "store/sqlite/sweep.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

enum {
    SLICE_TICKS = 100,
    REMOVALS_REMEMBERED = 1000,
};

static status mark(database *db, int64_t world, const char *cause, error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    if (known.pinned)
        return FAIL(error, STATUS_CONFLICT, "world_pinned",
                    "world %" PRId64 " is pinned; unpin it first", world);
    TRY(database_run(db, "begin_removal", CELLS(int_cell(world)), error));
    return cause ? database_run(db, "note_removed_world",
                                CELLS(int_cell(world), text_cell(cause), int_cell(clock_wall_ms()),
                                      int_cell(REMOVALS_REMEMBERED)),
                                error)
                 : STATUS_OK;
}

status removal_begin(store *store, int64_t world, const char *cause, error *error) {
    database *db;
    TRY(store_begin_freeing(store, &db, error));
    return store_end(store, mark(db, world, cause, error), error);
}

status removal_abandon(store *store, int64_t world, error *error) {
    database *db;
    TRY(store_begin_freeing(store, &db, error));
    status status = database_run(db, "abandon_import", CELLS(int_cell(world)), error);
    if (!status)
        status = database_run(db, "begin_removal", CELLS(int_cell(world)), error);
    return store_end(store, status, error);
}

static status remove_slice(database *db, sweep *sweep, error *error) {
    rows found = database_rows(db, "next_removal", NO_CELLS);
    bool more = rows_next(&found);
    int64_t world = more ? rows_integer(&found, "world_id") : 0,
            tick = more ? rows_integer(&found, "tick") : 0;
    TRY(rows_end(&found, error));
    if ((sweep->emptied = !more))
        return STATUS_OK;
    cell slice[] = {int_cell(world), int_cell(tick + sweep->ticks), int_cell(sweep->ticks), {0}};
    cells parameters = {slice, COUNT_OF(slice)};
    int64_t changes = sqlite3_total_changes64(database_handle(db));
    for (const fact_table *table = fact_tables; table < fact_tables + TABLES; table++)
        TRY(fact_run(db, table, fact_queries_of(table).remove, parameters, error));
    slice[3] = int_cell(sqlite3_total_changes64(database_handle(db)) > changes);
    return database_run(db, "continue_removal", parameters, error);
}

status removal_sweep(store *store, error *error) {
    static const sweep_kind removals = {remove_slice, SLICE_TICKS, SLICE_TICKS};
    for (sweep slices = {0}; !slices.done;)
        TRY(sweep_slice(store, &removals, &slices, error));
    return STATUS_OK;
}
