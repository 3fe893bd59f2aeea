#include "host/inspections.h"

#include "history/findings/summary.h"
#include "host/live.h"
#include "os/clock.h"
#include "os/log.h"

#include <inttypes.h>
#include <sys/resource.h>

enum {
    ROUND_US = 1000000, /* between looks at a live world */
    NICENESS = 10,
    LEAST_US = 20000,      /* of a turn */
    FAILURE_US = 60000000, /* before a world that couldn't be inspected is tried again */
};

typedef struct {
    int64_t world;
    bool followed;
} errand;

typedef struct {
    word world;
    int64_t until_us;
} failure;

static status advance(host *host, int64_t world, int64_t deadline_us, bool *done, error *error) {
    database *db;
    inspector *reader;
    finding_request request = {world};
    TRY(store_borrow_reader_for(host->store, NO_WORLD, &db, error));
    database_set_repeatable(db,
                            true); /* rather than hold up the emptying of the log, and so ticks */
    status status = inspection_open(db, &request, INSPECTION_RESUMED, &reader, error);
    if (!status)
        status = inspection_advance(reader, MAX(deadline_us, clock_steady_us() + LEAST_US), error);
    store_return_reader(host->store, db);
    inspection_result reached = inspection_so_far(reader);
    *done = reached.tick >= reached.last_tick;
    if (!status) {
        inspection_pack(reader);
        if (!(status = store_begin_for(host->store, NO_WORLD, &db, error))) {
            store_waive_sync(host->store);
            status = store_end(host->store, inspection_store(reader, db, error), error);
        }
    }
    inspection_close(reader);
    return status;
}

/* A measure may take long, so it isn't the first read to give way. */
static status sum_up(host *host, int64_t world, error *error) {
    database *db;
    world_entry known;
    summary_draft made = {0};
    TRY(store_borrow_reader_for(host->store, NO_WORLD, &db, error));
    status status = catalogue_get(db, world, &known, error);
    if (!status && known.finished)
        status = summary_make(db, world, 0, &made, error);
    store_return_reader(host->store, db);
    if (!status && made.lasting && !(status = store_begin_for(host->store, NO_WORLD, &db, error))) {
        store_waive_sync(host->store);
        status = store_end(host->store, summary_store(db, &made, error), error);
    }
    summary_draft_free(&made);
    return status;
}

/* A world may be pruned or deleted under it, and its read may give way to the writer. */
static bool is_passing(status outcome) {
    return outcome == STATUS_GONE || outcome == STATUS_NOT_FOUND || outcome == STATUS_BUSY;
}

static status inspect(host *host, int64_t world, int64_t deadline_us, bool *done, error *error) {
    *done = false;
    live *held = host_hold(host, world);
    fair_lock_take(&held->inspecting);
    status status = advance(host, world, deadline_us, done, error);
    if (!status && *done)
        status = sum_up(host, world, error);
    fair_lock_release(&held->inspecting);
    host_release(held);
    if (status && !is_passing(status))
        log_at(status == STATUS_DAMAGED ? LOG_WARNING : LOG_VERBOSE,
               "the findings of world %" PRId64 " can't be stored: %s", world, error->message);
    return status;
}

/* Every world that is being followed gets a turn, and the rest get the time that is left. Says
 * whether there is more to do at once. */
static bool go_round(host *host, int64_t only, records *failures, int64_t deadline_us) {
    database *db;
    error error;
    ARRAY(errand) errands = {0};
    if (store_borrow_reader_for(host->store, NO_WORLD, &db, &error))
        return false;
    rows found = database_rows(db, "find_uninspected_worlds",
                               CELLS(int_cell(only), int_cell(INSPECTION_VERSION)));
    while (rows_next(&found))
        array_push(errands, (errand){rows_integer(&found, "id"), rows_integer(&found, "followed")});
    rows_end(&found, &error);
    store_return_reader(host->store, db);
    bool more = false, began_others = false;
    EACH (each, errands) {
        const failure *failed = records_find(failures, hash_mix((word)each->world));
        if (host->stopping || (failed && clock_steady_us() < failed->until_us) ||
            (began_others && clock_steady_us() > deadline_us))
            continue;
        began_others |= !each->followed;
        bool done;
        status status = inspect(host, each->world, deadline_us, &done, &error);
        more |= !status && !done;
        if (status && !is_passing(status))
            ((failure *)records_get(failures, hash_mix((word)each->world), sizeof(failure)))
                ->until_us = clock_steady_us() + FAILURE_US;
    }
    array_free(errands);
    return more;
}

static void keep_up(host *host, int64_t only) {
    records failures = {0};
    int64_t deadline_us = 0;
    /* A world that is played alone, at full speed, gets the cores first. Beside games, a thread
     * that is starved while it has the writer's turn would hold up their ticks. Linux's is a
     * thread's. */
    if (only != ALL_WORLDS)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    for (bool more = true; host_sleep(host, more ? 0 : deadline_us - clock_steady_us());) {
        deadline_us = clock_steady_us() + ROUND_US;
        more = go_round(host, only, &failures, deadline_us);
    }
    records_free(&failures);
}

status inspections_start(host *host, int64_t world, error *error) {
    return host_spawn(host, keep_up, world, error);
}

void inspections_finish(host *host, int64_t world) {
    error error;
    for (bool done = false;
         !done && !inspect(host, world, clock_steady_us() + ROUND_US, &done, &error);)
        continue;
}
