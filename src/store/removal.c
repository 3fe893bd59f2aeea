#include "store/removal.h"

#include "store/catalogue.h"
#include "store/clock.h"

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
    TRY(store_begin(store, &db, error));
    return store_end(store, mark(db, world, cause, error), error);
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
