/* The host's list of worlds, its threads, and the upkeep that nobody asks for. */
#include "host/live.h"
#include "host/prune.h"
#include "host/residency.h"
#include "os/clock.h"
#include "os/log.h"
#include "store/worlds/removal.h"

#include <inttypes.h>

enum {
    GLANCE_US = 200000,  /* between looks for readers that wait */
    ANSWER_GLANCES = 5,  /* at least, between answers to them, as each rewrites the open chunks */
    UPKEEP_GLANCES = 10, /* so a program that doesn't ask sees a live world about 2 s late */
    REBUILD_PATIENCE_US = 2000000, /* before upkeep goes on to the next world */
};

live *host_hold(host *host, int64_t world) {
    pthread_mutex_lock(&host->mutex);
    live *found = NULL;
    EACH (known, host->lives)
        if ((*known)->id == world)
            found = *known;
    if (!found) {
        found = NEW(live);
        found->host = host;
        found->id = world;
        fair_lock_init(&found->turn);
        fair_lock_init(&found->guard);
        fair_lock_init(&found->showing);
        fair_lock_init(&found->lent);
        fair_lock_init(&found->inspecting);
        array_push(host->lives, found);
    }
    found->users++;
    pthread_mutex_unlock(&host->mutex);
    return found;
}

void host_release(live *held) {
    host *host = held->host;
    pthread_mutex_lock(&host->mutex);
    if (!--held->users && !held->world && !held->paced && !held->needs_rebuild &&
        !held->abandoned && !held->aside && !held->rebuilding) {
        array_remove_value(host->lives, held);
        fair_lock_free(&held->turn);
        fair_lock_free(&held->guard);
        fair_lock_free(&held->showing);
        fair_lock_free(&held->lent);
        fair_lock_free(&held->inspecting);
        free(held);
    }
    pthread_mutex_unlock(&host->mutex);
}

live *host_enter(host *host, int64_t world) {
    live *entered = host_hold(host, world);
    fair_lock_take(&entered->turn);
    fair_lock_take(&entered->guard);
    live_record_last(entered);
    return entered;
}

void host_leave(live *live) {
    fair_lock_release(&live->guard);
    fair_lock_release(&live->turn);
    host_release(live);
}

live *host_visit(host *host, int64_t world) {
    live *visited = host_hold(host, world);
    fair_lock_take(&visited->guard);
    live_record_last(visited);
    return visited;
}

void host_end_visit(live *live) {
    fair_lock_release(&live->guard);
    host_release(live);
}

void host_record_posted(host *host, int64_t world) {
    live *held = host_hold(host, world);
    if (fair_lock_try(&held->guard)) { /* else whoever has the guard does it */
        live_record_last(held);
        fair_lock_release(&held->guard);
    }
    host_release(held);
}

id_array host_known_worlds(host *host) {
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

status host_check_open(const host *host, error *error) {
    return host->stopping ? FAIL(error, STATUS_BUSY, "stopping", "Muster is stopping") : STATUS_OK;
}

/* Says whether it needs to be rebuilt. `overdue` is that the last flush was never made. */
static bool tend(live *live, bool overdue) {
    if (!fair_lock_try(&live->guard)) /* then it flushes itself, and holds up no other */
        return false;
    live_tidy(live);
    if (!live->computing && residency_is_over(live))
        live_unload(live, &(error){0});
    bool unbuilt = live->needs_rebuild && !live->computing;
    /* Else its player soon flushes, or the next round does. */
    if ((overdue || !live->uncommitted.count) &&
        !bulk_is_full_for(live->host->bulk, &live->receipt))
        live_show_and_release(live, &(error){0});
    else
        fair_lock_release(&live->guard);
    return unbuilt;
}

static void start_sweep(host *host) {
    if (host_spawn(host, prune_sweep_behind, 0, &(error){0}))
        host->unswept = true;
}

/* A world whose facts failed is tried again by upkeep alone, as each try plays its epoch again. */
static void tend_worlds(host *host, bool only_awaited) {
    id_array ids = host_known_worlds(host);
    EACH (id, ids) {
        live *held = host_hold(host, *id);
        if (!only_awaited || (!held->behind && store_is_awaited(host->store, *id))) {
            bool overdue = atomic_exchange(&held->flush_wanted, true), unbuilt = false;
            if (fair_lock_try(&held->showing)) {
                unbuilt = tend(held, overdue);
                fair_lock_release(&held->showing);
            }
            if (unbuilt) {
                bulk_gather(host->bulk, false);
                recovery_await(held, REBUILD_PATIENCE_US);
            }
        }
        host_release(held);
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
            store_retry_fold(host->store);
            residency_review(host);
            age_clock_review(&host->ages, host->store);
            bulk_gather(host->bulk, true);
            tend_worlds(host, false);
            bulk_gather(host->bulk, false);
            store_sync(host->store, &(error){0}); /* for a clock's ticks, which nobody awaits */
        } else if (glance >= next_answer && store_is_awaited(host->store, ALL_WORLDS)) {
            tend_worlds(host, true);
            next_answer = glance + ANSWER_GLANCES;
        }
        store_write_behind(host->store);
    }
}

static status find_worlds(host *host, const char *query, id_array *ids, error *error) {
    database *db;
    TRY(store_borrow_reader(host->store, &db, error));
    rows found = database_rows(db, query, NO_CELLS);
    while (rows_next(&found))
        array_push(*ids, rows_integer(&found, "id"));
    status status = rows_end(&found, error);
    store_return_reader(host->store, db);
    return status;
}

static status recover(host *host, error *error) {
    id_array ids = {0};
    status status = find_worlds(host, "find_half_made_worlds", &ids, error);
    EACH (id, ids)
        host_abandon_world(host, *id);
    array_free(ids);
    return status ? status : recovery_start(host, error);
}

status host_open(host_options options, host **out, error *cause) {
    host *opened = NEW(host);
    opened->extensions = options.extensions;
    opened->resumes_clocks = options.serves;
    opened->jobs = jobs_create();
    opened->digests = digests_create();
    clock_cond_init(&opened->changed);
    pthread_mutex_init(&opened->mutex, NULL);
    fair_lock_init(&opened->retention.turn);
    status status;
    if ((status = store_open(options.path, options.sync_normal, &opened->store, cause)) ||
        (status = store_start_backlog(opened->store, posted_apply, cause)) ||
        (status = age_clock_start(&opened->ages, opened->store, cause)) ||
        (status = bulk_start(opened->store, options.serves, &opened->bulk, cause)) ||
        (status = recover(opened, cause)) || (status = host_spawn(opened, keep_up, 0, cause)))
        host_close(opened, &(error){0});
    else
        *out = opened;
    return status;
}

void host_stop(host *host) {
    digests_cancel(host->digests);
    pthread_mutex_lock(&host->mutex);
    host->stopping = true;
    pthread_cond_broadcast(&host->changed);
    pthread_mutex_unlock(&host->mutex);
}

void host_await_quiet(host *host) {
    pthread_mutex_lock(&host->mutex);
    while (host->threads)
        pthread_cond_wait(&host->changed, &host->mutex);
    pthread_mutex_unlock(&host->mutex);
    id_array ids = host_known_worlds(host);
    EACH (id, ids) {
        live *held = host_hold(host, *id);
        bulk_await_by(host->bulk, &held->receipt, NO_DEADLINE);
        host_release(held);
    }
    array_free(ids);
}

status host_close(host *host, error *error) {
    if (!host)
        return STATUS_OK;
    host_stop(host);
    host_await_quiet(host);

    status first = STATUS_OK;
    while (host->lives.count) {
        live *entered = host_enter(host, host->lives.items[0]->id);
        if (live_unload(entered, error))
            first = error->status;
        entered->needs_rebuild = entered->abandoned = false;
        entered->paced = false;
        live_note_aside(entered, ASIDE_NONE, NULL);
        host_leave(entered);
    }
    jobs_destroy(host->jobs);
    digests_destroy(host->digests);
    bulk_stop(host->bulk);
    if (host->store && store_sync_all(host->store, error))
        first = error->status;
    store_close(host->store);
    array_free(host->lives);
    array_free(host->retention.refused);
    fair_lock_free(&host->retention.turn);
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
