#include "store/sqlite/sweep.h"

#include "os/clock.h"

enum {
    SLICE_US = 8000,
    MOST_PAGES = 1024,
    FEWEST_PAGES = 4,
};

/* Each row of the query is one page. */
static status give_back_pages(database *db, sweep *sweep, error *error) {
    rows moved = database_rows(db, "give_back_pages", NO_CELLS);
    int64_t count = 0;
    while (count < sweep->pages && rows_next(&moved))
        count++;
    sweep->pages_wait = count == sweep->pages;
    return rows_end(&moved, error);
}

/* A tick's rows may take a hundred bytes or a megabyte, so slices are sized by the clock. */
static void pace(const sweep_kind *kind, sweep *sweep, int64_t took_us) {
    if (took_us > SLICE_US)
        sweep->ticks = MAX(sweep->ticks / 2, kind->fewest_ticks);
    else if (took_us < SLICE_US / 2)
        sweep->ticks = MIN(sweep->ticks * 2, kind->most_ticks);
}

static status try_slice(store *store, const sweep_kind *kind, sweep *sweep, error *error) {
    database *db;
    TRY(store_begin_freeing(store, &db, error));
    store_waive_sync(store); /* the next writer carries a sweep on */
    int64_t began_us = clock_steady_us();
    bool removes = !sweep->pages_wait;
    status status = removes ? kind->remove(db, sweep, error) : STATUS_OK;
    if (!status)
        status = give_back_pages(db, sweep, error);
    if (removes && !sweep->cramped)
        pace(kind, sweep, clock_steady_us() - began_us);
    store_charge(store, sweep->charged);
    sweep->done = sweep->emptied && !sweep->pages_wait;
    return store_end(store, status, error);
}

status sweep_slice(store *store, const sweep_kind *kind, sweep *sweep, error *error) {
    if (!sweep->ticks)
        *sweep = (struct sweep){MIN(2 * kind->fewest_ticks, kind->most_ticks), MOST_PAGES};
    for (;;) {
        struct sweep tried = *sweep;
        status status = try_slice(store, kind, &tried, error);
        if (!status)
            *sweep = tried;
        if (status != STATUS_NO_SPACE || (sweep->ticks == 1 && sweep->pages == FEWEST_PAGES))
            return status;
        sweep->cramped = true;
        sweep->ticks = MAX(sweep->ticks / 2, 1);
        sweep->pages = MAX(sweep->pages / 2, FEWEST_PAGES);
    }
}
