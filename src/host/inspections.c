#include "host/inspections.h"

#include "history/findings/summary.h"
#include "host/live.h"
#include "os/clock.h"
#include "os/log.h"
#include "os/priority.h"

#include <inttypes.h>

enum {
    ROUND_US = 1000000,     /* between looks at a live world */
    RUN_ROUND_US = 2000000, /* for a run, as each look ends a transaction that lingers */
    LEAST_US = 20000,       /* of a turn */
    BATCH_US = 100000,      /* of reading, after which what was found is stored */
    BATCH_WORLDS = 64,
    /* Taking up a world's inspection and putting it down cost more the larger the world is. A turn
     * lasts this many times as long as that, and so does the rest after one that caught up. */
    OVERHEAD_TIMES = 16,
    FAILURE_US = 60000000, /* before a world that couldn't be inspected is tried again */
};

typedef struct {
    int64_t world;
    bool followed;
    live *held; /* with its `inspecting`, from the reading until the storing */
    inspector *reader;
    bool done;
    int64_t overhead_us;
    status outcome;
} errand;
typedef LIST(errand) errand_list;

typedef struct {
    word world;
    int64_t until_us;
    bool failed; /* else it ends if the world is finished */
} rest;

static status advance(host *host, errand *errand, int64_t deadline_us, error *error) {
    database *db;
    finding_request request = {errand->world};
    TRY(store_borrow_reader_for(host->store, NO_WORLD, &db, error));
    database_set_repeatable(db, true); /* rather than hold up the emptying of the log */
    int64_t began_us = clock_read_us(CLOCK_THREAD_CPUTIME_ID);
    status status = inspection_open(db, &request, INSPECTION_RESUMED, &errand->reader, error);
    errand->overhead_us = 2 * (clock_read_us(CLOCK_THREAD_CPUTIME_ID) - began_us);
    int64_t least_us = MAX(LEAST_US, OVERHEAD_TIMES * errand->overhead_us);
    if (!status)
        status = inspection_advance(errand->reader, MAX(deadline_us, clock_steady_us() + least_us),
                                    error);
    store_return_reader(host->store, db);
    inspection_result reached = inspection_so_far(errand->reader);
    errand->done = reached.tick >= reached.last_tick;
    began_us = clock_read_us(CLOCK_THREAD_CPUTIME_ID);
    if (!status)
        inspection_pack(errand->reader);
    /* A first turn has nothing to take up, so packing is the only sign of what the next costs. */
    errand->overhead_us =
        MAX(errand->overhead_us, 2 * (clock_read_us(CLOCK_THREAD_CPUTIME_ID) - began_us));
    return status;
}

static status store_found(host *host, errand_list batch, error *error) {
    database *db;
    TRY(store_begin_for(host->store, NO_WORLD, &db, error));
    store_waive_sync(host->store);
    status status = STATUS_OK;
    EACH (each, batch)
        if (!status && !each->outcome)
            status = inspection_store(each->reader, db, error);
    return store_end(host->store, status, error);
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

static void note_outcome(errand *errand, status outcome, const error *cause) {
    errand->outcome = outcome;
    if (outcome && !is_passing(outcome))
        log_at(outcome == STATUS_DAMAGED ? LOG_WARNING : LOG_VERBOSE,
               "the findings of world %" PRId64 " can't be stored: %s", errand->world,
               cause->message);
}

static void begin_errand(host *host, errand *errand, int64_t deadline_us) {
    error error;
    errand->held = host_hold(host, errand->world);
    fair_lock_take(&errand->held->inspecting);
    note_outcome(errand, advance(host, errand, deadline_us, &error), &error);
}

/* Worlds share pages, so theirs are stored in one transaction. */
static void end_errands(host *host, errand_list batch) {
    error cause;
    status stored = store_found(host, batch, &cause);
    EACH (each, batch) {
        if (each->reader)
            inspection_close(each->reader);
        if (!each->outcome)
            note_outcome(each, !stored && each->done ? sum_up(host, each->world, &cause) : stored,
                         &cause);
        fair_lock_release(&each->held->inspecting);
        host_release(each->held);
    }
}

/* Does the first of them, and any more that it soon can. Gives those that it did. */
static errand_list run_batch(host *host, errand_list waiting, int64_t deadline_us) {
    errand_list batch = {waiting.items};
    int64_t end_us = clock_steady_us() + BATCH_US;
    do
        begin_errand(host, &batch.items[batch.count++], deadline_us);
    while (batch.count < MIN(waiting.count, BATCH_WORLDS) && waiting.items[batch.count].followed &&
           clock_steady_us() < end_us);
    end_errands(host, batch);
    return batch;
}

static bool is_resting(records *rests, errand due) {
    const rest *own = records_find(rests, hash_mix((word)due.world));
    return own && clock_steady_us() < own->until_us && (own->failed || due.followed);
}

static void note_rest(records *rests, const errand *ended) {
    bool failed = ended->outcome && !is_passing(ended->outcome);
    int64_t rest_us = failed ? FAILURE_US : ended->done * OVERHEAD_TIMES * ended->overhead_us;
    if (rest_us < ROUND_US)
        return;
    rest *own = records_get(rests, hash_mix((word)ended->world), sizeof *own);
    own->until_us = clock_steady_us() + rest_us;
    own->failed = failed;
}

/* Every world that is being followed gets a turn, and the rest get the time that is left. Says
 * whether there is more to do at once. */
static bool go_round(host *host, int64_t only, records *rests, int64_t deadline_us) {
    database *db;
    error error;
    ARRAY(errand) errands = {0};
    if (store_borrow_reader_for(host->store, NO_WORLD, &db, &error))
        return false;
    rows found = database_rows(db, "find_uninspected_worlds",
                               CELLS(int_cell(only), int_cell(INSPECTION_VERSION)));
    while (rows_next(&found)) {
        errand due = {rows_integer(&found, "id"), rows_integer(&found, "followed")};
        if (!is_resting(rests, due))
            array_push(errands, due);
    }
    rows_end(&found, &error);
    store_return_reader(host->store, db);
    bool more = false, began_others = false;
    for (errand_list left = {errands.items, errands.count};
         left.count && !host->stopping && !(began_others && clock_steady_us() > deadline_us);) {
        began_others |= !left.items->followed;
        errand_list batch = run_batch(host, left, deadline_us);
        left = (errand_list){left.items + batch.count, left.count - batch.count};
        EACH (each, batch) {
            more |= !each->outcome && !each->done;
            note_rest(rests, each);
        }
    }
    array_free(errands);
    return more;
}

static void keep_up(host *host, int64_t only) {
    records rests = {0};
    int64_t deadline_us = 0;
    priority_lower(PRIORITY_LOW);
    for (bool more = true; host_sleep(host, more ? 0 : deadline_us - clock_steady_us());) {
        deadline_us = clock_steady_us() + (only == ALL_WORLDS ? ROUND_US : RUN_ROUND_US);
        more = go_round(host, only, &rests, deadline_us);
    }
    records_free(&rests);
}

status inspections_start(host *host, int64_t world, error *error) {
    return host_spawn(host, keep_up, world, error);
}

void inspections_finish(host *host, int64_t world) {
    errand own;
    do {
        own = (errand){world};
        run_batch(host, (errand_list){&own, 1}, clock_steady_us() + ROUND_US);
    } while (!own.outcome && !own.done);
}
