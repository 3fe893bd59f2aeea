/* The host's list of worlds, its threads, and the upkeep that nobody asks for. */
#include "run/live.h"
#include "run/log.h"
#include "run/prune.h"
#include "run/residency.h"
#include "store/clock.h"
#include "store/removal.h"

#include <inttypes.h>

enum {
    GLANCE_US = 200000,  /* between looks for readers that wait */
    ANSWER_GLANCES = 5,  /* at least, between answers to them, as each rewrites the open chunks */
    UPKEEP_GLANCES = 10, /* so a program that doesn't ask sees a live world about 2 s late */
};

typedef ARRAY(int64_t) id_array;

/* Keeps a world's struct from being freed. */
static live *hold(host *host, int64_t world) {
    pthread_mutex_lock(&host->mutex);
    live *found = NULL;
    EACH (known, host->lives)
        if ((*known)->id == world)
            found = *known;
    if (!found) {
        found = NEW(live);
        found->host = host;
        found->id = world;
        turns_init(&found->turns);
        array_push(host->lives, found);
    }
    found->users++;
    pthread_mutex_unlock(&host->mutex);
    return found;
}

static void release(live *held) {
    host *host = held->host;
    pthread_mutex_lock(&host->mutex);
    if (!--held->users && !held->world && !held->paced && !held->needs_rebuild &&
        !held->abandoned) {
        array_remove_value(host->lives, held);
        turns_free(&held->turns);
        free(held);
    }
    pthread_mutex_unlock(&host->mutex);
}

live *host_enter(host *host, int64_t world) {
    live *entered = hold(host, world);
    turns_take(&entered->turns);
    live_record_last(entered);
    return entered;
}

static bool try_turn(live *held) {
    if (!turns_try(&held->turns))
        return false;
    live_record_last(held);
    return true;
}

void host_record_posted(host *host, int64_t world) {
    live *held = hold(host, world);
    if (try_turn(held)) /* else whoever has the turn does it */
        turns_pass(&held->turns);
    release(held);
}

void host_leave(live *live) {
    turns_pass(&live->turns);
    release(live);
}

static id_array known_worlds(host *host) {
    id_array ids = {0};
    pthread_mutex_lock(&host->mutex);
    EACH (known, host->lives)
        array_push(ids, (*known)->id);
    pthread_mutex_unlock(&host->mutex);
    return ids;
}

typedef struct {
    host *host;
    void (*work)(host *, int64_t);
    int64_t argument;
} task;

static void count_thread(host *host, int change) {
    pthread_mutex_lock(&host->mutex);
    host->threads += (unsigned)change;
    pthread_cond_broadcast(&host->changed);
    pthread_mutex_unlock(&host->mutex);
}

static void *run_task(void *context) {
    task given = *(task *)context;
    free(context);
    given.work(given.host, given.argument);
    count_thread(given.host, -1);
    return NULL;
}

status host_spawn(host *host, void work(struct host *, int64_t), int64_t argument, error *error) {
    task *given = NEW(task);
    *given = (task){host, work, argument};
    count_thread(host, 1);
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, run_task, given);
    if (cause) {
        count_thread(host, -1);
        free(given);
        return FAIL(error, STATUS_BUSY, "no_thread", "can't start a thread: %s", strerror(cause));
    }
    pthread_detach(thread);
    return STATUS_OK;
}

bool host_sleep(host *host, int64_t duration_us) {
    int64_t end_us = clock_steady_us() + duration_us;
    struct timespec end = {end_us / 1000000, end_us % 1000000 * 1000};
    pthread_mutex_lock(&host->mutex);
    while (duration_us > 0 && !host->stopping &&
           pthread_cond_timedwait(&host->changed, &host->mutex, &end) == 0)
        continue;
    bool open = !host->stopping;
    pthread_mutex_unlock(&host->mutex);
    return open;
}

static void complain(const live *live, const error *error) {
    log_at(LOG_ERROR, "world %" PRId64 ": its facts are behind its journal: %s", live->id,
           error->message);
}

static void tend(live *live) {
    error error;
    live_remove_abandoned(live);
    status status = live->world || live->needs_rebuild ? live_load(live, &error) : STATUS_OK;
    if (!status && residency_is_over(live))
        status = live_unload(live, &error);
    if (status)
        complain(live, &error);
    live->behind = status;
    live_flush(live);
}

static void start_sweep(host *host) {
    if (host_spawn(host, prune_sweep_behind, 0, &(error){0}))
        host->unswept = true;
}

/* A world whose facts failed is tried again by upkeep alone, as each try plays its epoch again. */
static void tend_worlds(host *host, bool only_awaited) {
    id_array ids = known_worlds(host);
    EACH (id, ids) {
        live *held = hold(host, *id);
        if (!only_awaited || (!held->behind && store_is_awaited(host->store, *id))) {
            held->flush_wanted = true;
            if (try_turn(held)) { /* a busy world flushes itself, and holds up no other */
                tend(held);
                turns_pass(&held->turns);
            }
        }
        release(held);
    }
    array_free(ids);
}

static void keep_up(host *host, int64_t unused) {
    (void)unused;
    start_sweep(host); /* a crash may have cut one short */
    for (uint64_t glance = 1, next_answer = 0; host_sleep(host, GLANCE_US); glance++) {
        if (glance % UPKEEP_GLANCES == 0) {
            if (atomic_exchange(&host->unswept, false))
                start_sweep(host);
            residency_review(host);
            tend_worlds(host, false);
            store_sync(host->store, &(error){0}); /* for a clock's ticks, which nobody awaits */
        } else if (glance >= next_answer && store_is_awaited(host->store, ALL_WORLDS)) {
            tend_worlds(host, true);
            next_answer = glance + ANSWER_GLANCES;
        }
    }
}

status host_await_facts(host *host, int64_t world, error *error) {
    live *entered = host_enter(host, world);
    live_remove_abandoned(entered);
    status loaded =
        entered->world || entered->needs_rebuild ? live_load(entered, error) : STATUS_OK;
    live_flush(entered);
    bool rebuilt = entered->world || !entered->needs_rebuild;
    turns_pass(&entered->turns); /* ticks go on while the facts are written */
    status status = rebuilt ? bulk_await(host->bulk, &entered->receipt, error) : loaded;
    release(entered);
    return status;
}

static bool settle_one(host *host, int64_t world) {
    return !host_await_facts(host, world, &(error){0}); /* upkeep reports what fails */
}

bool host_settle(host *host, int64_t world) {
    if (world != ALL_WORLDS)
        return settle_one(host, world);
    bool settled = true;
    id_array ids = known_worlds(host);
    EACH (id, ids)
        settled &= settle_one(host, *id);
    array_free(ids);
    return settled;
}

static status find_worlds(host *host, const char *query, id_array *ids, error *error) {
    database *db;
    TRY(store_borrow_reader(host->store, &db, error));
    rows found = database_rows(db, query, NO_CELLS);
    while (rows_next(&found))
        array_push(*ids, rows_integer(&found, 0));
    status status = rows_end(&found, error);
    store_return_reader(host->store, db);
    return status;
}

/* Neither a full disk nor one world that can't be rebuilt keeps the others from being served. */
static status recover(host *host, bool resume_clocks, error *error) {
    id_array ids = {0};
    status status = find_worlds(host, "find_half_made_worlds", &ids, error);
    EACH (id, ids)
        host_abandon_world(host, *id);
    ids.count = 0;
    if (!status)
        status = find_worlds(host, "find_unsettled_worlds", &ids, error);
    EACH (id, ids) {
        live *entered = host_enter(host, *id);
        entered->needs_rebuild = true;
        if (live_load(entered, error) ||
            (resume_clocks && entered->entry.clock_speed >= 0 ? pacer_start(entered, error)
                                                              : live_unload(entered, error)))
            complain(entered, error);
        host_leave(entered);
    }
    array_free(ids);
    return status;
}

status host_open(host_options options, host **out, error *cause) {
    host *opened = NEW(host);
    opened->extensions = options.extensions;
    opened->jobs = jobs_create();
    opened->digests = digests_create();
    clock_cond_init(&opened->changed);
    pthread_mutex_init(&opened->mutex, NULL);
    turns_init(&opened->retention.turns);
    status status;
    if ((status = store_open(options.path, options.sync_normal, &opened->store, cause)) ||
        (status = age_clock_start(&opened->ages, opened->store, cause)) ||
        (status = bulk_start(opened->store, &opened->bulk, cause)) ||
        (status = recover(opened, options.resume_clocks, cause)) ||
        (status = host_spawn(opened, keep_up, 0, cause)))
        host_close(opened, &(error){0});
    else
        *out = opened;
    return status;
}

status host_close(host *host, error *error) {
    if (!host)
        return STATUS_OK;
    digests_cancel(host->digests);
    pthread_mutex_lock(&host->mutex);
    host->stopping = true;
    pthread_cond_broadcast(&host->changed);
    while (host->threads)
        pthread_cond_wait(&host->changed, &host->mutex);
    pthread_mutex_unlock(&host->mutex);

    status first = STATUS_OK;
    while (host->lives.count) {
        live *entered = host_enter(host, host->lives.items[0]->id);
        if (live_unload(entered, error))
            first = error->status;
        entered->needs_rebuild = entered->paced = entered->abandoned = false;
        host_leave(entered);
    }
    jobs_destroy(host->jobs);
    digests_destroy(host->digests);
    bulk_stop(host->bulk);
    if (host->store && store_sync_all(host->store, error))
        first = error->status;
    store_close(host->store);
    array_free(host->lives);
    turns_free(&host->retention.turns);
    pthread_cond_destroy(&host->changed);
    pthread_mutex_destroy(&host->mutex);
    free(host);
    return first;
}

store *host_store(host *host) {
    return host->store;
}

const extensions *host_extensions(const host *host) {
    return host->extensions;
}
