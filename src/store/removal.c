#include "store/removal.h"

#include "store/catalogue.h"

#include <inttypes.h>

enum {
    SLICE_TICKS = 100
};

static status mark(database *db, int64_t world, error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    if (known.pinned)
        return FAIL(error, STATUS_CONFLICT, "world_pinned",
                    "world %" PRId64 " is pinned; unpin it first", world);
    return database_run(db, "begin_removal", CELLS(int_cell(world)), error);
}

status removal_begin(store *store, int64_t world, error *error) {
    database *db;
    TRY(store_begin(store, &db, error));
    return store_end(store, mark(db, world, error), error);
}

status removal_abandon(store *store, int64_t world, error *error) {
    TRY(store_run(store, "abandon_import", CELLS(int_cell(world)), error));
    return store_run(store, "begin_removal", CELLS(int_cell(world)), error);
}

static status remove_slice(database *db, bool *more, error *error) {
    rows found = database_rows(db, "next_removal", NO_CELLS);
    *more = rows_next(&found);
    int64_t world = *more ? rows_integer(&found, 0) : 0, tick = *more ? rows_integer(&found, 1) : 0;
    TRY(rows_end(&found, error));
    return *more ? database_run(db, "continue_removal",
                                CELLS(int_cell(world), int_cell(tick + SLICE_TICKS)), error)
                 : STATUS_OK;
}

status removal_sweep(store *store, error *error) {
    for (bool more = true; more;) {
        database *db;
        TRY(store_begin(store, &db, error));
        TRY(store_end(store, remove_slice(db, &more, error), error));
    }
    return STATUS_OK;
}
