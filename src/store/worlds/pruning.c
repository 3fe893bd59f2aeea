#include "store/worlds/pruning.h"

#include "os/clock.h"
#include "store/facts/fact_tables.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <inttypes.h>

static status check_may_cut(database *db, int64_t world, const world_entry *known, error *error) {
    int64_t forking = 0;
    if (known->pinned)
        return FAIL(error, STATUS_CONFLICT, "world_pinned",
                    "world %" PRId64 " is pinned; unpin it first", world);
    TRY(database_integer(db, "is_forking", CELLS(int_cell(world)), &forking, error));
    return forking ? FAIL(error, STATUS_CONFLICT, "world_forking",
                          "world %" PRId64 " is a fork that is still being made", world)
                   : STATUS_OK;
}

static status check_sound(database *db, int64_t world, int64_t checkpoint, error *error) {
    buffer snapshot = {0};
    status status = journal_checkpoint(db, world, checkpoint, &snapshot, error);
    array_free(snapshot);
    return status;
}

static status cut(database *db, int64_t world, int64_t before, const char *cause, cut_ticks *out,
                  error *error) {
    world_entry known;
    int64_t checkpoint;
    TRY(catalogue_get(db, world, &known, error));
    TRY(check_may_cut(db, world, &known, error));
    TRY(journal_checkpoint_before(db, world, MIN(before, known.recorded_tick), &checkpoint, error));
    *out = (cut_ticks){known.first_tick, MAX(known.first_tick, checkpoint + 1)};
    if (out->first_tick == out->from)
        return STATUS_OK;
    /* The world is about to depend on this checkpoint. A limit can't stop for that, since it would
     * then never get past this world. */
    if (text_equal(cause, CUT_BY_REQUEST))
        TRY(check_sound(db, world, checkpoint, error));
    return database_run(db, "cut_world",
                        CELLS(int_cell(world), int_cell(out->first_tick), text_cell(cause),
                              int_cell(clock_wall_ms())),
                        error);
}

status pruning_cut(store *store, int64_t world, int64_t before, const char *cause, cut_ticks *out,
                   error *error) {
    database *db;
    TRY(store_begin_freeing(store, &db, error));
    store_charge(store, world);
    return store_end(store, cut(db, world, before, cause, out, error), error);
}

static status remove_cut_rows(database *db, sweep *sweep, error *error) {
    int64_t world = 0, low = 0, high = 0, first_tick = 0;
    rows found = database_rows(db, "next_sweep", NO_CELLS);
    if (rows_next(&found)) {
        world = rows_integer(&found, "world_id");
        low = rows_integer(&found, "sweep_tick");
        first_tick = rows_integer(&found, "first_tick");
        high = MIN(rows_integer(&found, "next_tick") + sweep->ticks, first_tick);
    }
    TRY(rows_end(&found, error));
    sweep->charged = world;
    if ((sweep->emptied = !world))
        return STATUS_OK;
    cells range = CELLS(int_cell(world), int_cell(low), int_cell(high), int_cell(first_tick));
    TRY(database_run(db, "continue_sweep", range, error)); /* first, as it goes by evaluations */
    for (const fact_table *table = fact_tables; table < fact_tables + TABLES; table++)
        TRY(fact_run(db, table, fact_queries_of(table).prune, range, error));
    return STATUS_OK;
}

status pruning_sweep_slice(store *store, sweep *sweep, error *error) {
    static const sweep_kind cuts = {remove_cut_rows, .fewest_ticks = 4, .most_ticks = 1024};
    return sweep_slice(store, &cuts, sweep, error);
}
