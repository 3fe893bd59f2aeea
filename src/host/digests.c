/* The queue of digests to be made.
 *
 * The thread reads on a connection of its own and never takes a world's turn, so all that a tick
 * can wait for is the writing of one note. It runs only while something is queued, and takes the
 * shortest world first.
 *
 * A live world may be asked about all night, so its refreshes are paid for from one allowance for
 * the daemon, which grows by a twentieth of the time that passes. A first digest, or a finished
 * world's, is made once and is free. */
#include "host/digests.h"

#include "history/common/history.h"
#include "history/findings/digest.h"
#include "host/live.h"
#include "os/clock.h"
#include "os/log.h"

#include <inttypes.h>

enum {
    WAIT_US = 100000,      /* a request's, from when the digest was first asked for */
    REFRESH_SHARE = 20,    /* refreshes get one part in this many of a core */
    BURST_US = 500000,     /* the most of the allowance that can be saved up */
    FAILURE_US = 60000000, /* for which a failure is shown, rather than tried again */
    TRIES_MAX = 3,
    READING_US = 250000, /* that a request spends on findings that aren't stored yet */
    ORDERS_MAX = 256,    /* past this, a digest is pending until it is asked for again */
};

typedef struct {
    int64_t world;
    int64_t tick, length; /* that it should reach; in ticks */
    bool refresh;         /* it is paid for from the allowance */
    int64_t since_us;     /* when it was asked for, or failed */
    error failure;
} digest_order;

struct digests {
    atomic_bool canceled;
    pthread_mutex_t mutex; /* for the rest */
    pthread_cond_t changed;
    ARRAY(digest_order) orders;
    bool working;          /* the thread runs */
    int64_t rest_until_us; /* when the allowance is next above nothing */
};

digests *digests_create(void) {
    digests *created = NEW(digests);
    clock_cond_init(&created->changed);
    pthread_mutex_init(&created->mutex, NULL);
    return created;
}

void digests_cancel(digests *digests) {
    pthread_mutex_lock(&digests->mutex);
    digests->canceled = true;
    pthread_cond_broadcast(&digests->changed);
    pthread_mutex_unlock(&digests->mutex);
}

void digests_destroy(digests *digests) {
    if (!digests)
        return;
    array_free(digests->orders);
    pthread_cond_destroy(&digests->changed);
    pthread_mutex_destroy(&digests->mutex);
    free(digests);
}

static void wait_until(digests *all, int64_t end_us) {
    pthread_cond_timedwait(&all->changed, &all->mutex,
                           &(struct timespec){end_us / 1000000, end_us % 1000000 * 1000});
}

static digest_order *find_order(const digests *all, int64_t world) {
    EACH (each, all->orders)
        if (each->world == world)
            return each;
    return NULL;
}

static bool must_rest(const digests *all, const digest_order *wanted) {
    return wanted->refresh && clock_steady_us() < all->rest_until_us;
}

/* Waits until an order may be begun. It gives NULL when there are none. */
static const digest_order *next_order(digests *all) {
    while (!all->canceled) {
        const digest_order *best = NULL;
        bool resting = false;
        EACH (each, all->orders) {
            if (each->failure.status)
                continue;
            if (must_rest(all, each))
                resting = true;
            else if (!best || each->length < best->length)
                best = each;
        }
        if (best || !resting)
            return best;
        wait_until(all, all->rest_until_us);
    }
    return NULL;
}

static status keep(store *store, const json_t *digest, error *error) {
    buffer whole = {0};
    json_print(&whole, digest, false);
    status status = store_run(store, "keep_digest",
                              CELLS(int_cell(json_integer_at(digest, "world_id")),
                                    int_cell(json_integer_at(digest, "tick")),
                                    int_cell(clock_wall_ms()), buffer_cell(&whole)),
                              error);
    array_free(whole);
    return status;
}

static status make(host *host, int64_t world, error *error) {
    database *db;
    json_t *digest = NULL;
    TRY(store_borrow_reader(host->store, &db, error));
    database_set_repeatable(db,
                            true); /* rather than hold up the emptying of the log, and so ticks */
    status status;
    int tries = 0;
    do
        status = digest_make(db, world, &host->digests->canceled, &digest, error);
    while (status && text_equal(error->code, "gave_way") && ++tries < TRIES_MAX);
    store_return_reader(host->store, db);
    if (!status)
        status = keep(host->store, digest, error);
    json_decref(digest);
    return status;
}

static void conclude(digests *all, const digest_order *begun, status outcome,
                     const error *failure) {
    digest_order *now = find_order(all, begun->world);
    if (outcome && outcome != STATUS_NOT_FOUND && !all->canceled) {
        log_at(LOG_WARNING, "world %" PRId64 " has no digest: %s", begun->world, failure->message);
        now->failure = *failure;
        now->since_us = clock_steady_us();
    } else if (!outcome && now->tick > begun->tick) {
        now->refresh = true; /* later ticks were asked for meanwhile */
    } else {
        array_remove(all->orders, (uint32_t)(now - all->orders.items));
    }
    pthread_cond_broadcast(&all->changed);
}

static void work(host *host, int64_t unused) {
    (void)unused;
    digests *all = host->digests;
    pthread_mutex_lock(&all->mutex);
    for (const digest_order *next; (next = next_order(all));) {
        digest_order begun = *next;
        pthread_mutex_unlock(&all->mutex);
        error failure;
        int64_t start_us = clock_steady_us(), used_us = clock_read_us(CLOCK_THREAD_CPUTIME_ID);
        status outcome = make(host, begun.world, &failure);
        used_us = clock_read_us(CLOCK_THREAD_CPUTIME_ID) - used_us;
        pthread_mutex_lock(&all->mutex);
        if (begun.refresh)
            all->rest_until_us = MAX(all->rest_until_us, start_us - BURST_US * REFRESH_SHARE) +
                                 used_us * REFRESH_SHARE;
        conclude(all, &begun, outcome, &failure);
    }
    all->working = false;
    pthread_mutex_unlock(&all->mutex);
}

static void forget_old_failures(digests *all) {
    for (uint32_t i = all->orders.count; i--;)
        if (all->orders.items[i].failure.status &&
            clock_steady_us() - all->orders.items[i].since_us > FAILURE_US)
            array_remove(all->orders, i);
}

static status place_order(host *host, digest_order wanted, error *error) {
    digests *all = host->digests;
    pthread_mutex_lock(&all->mutex);
    forget_old_failures(all);
    digest_order *placed = find_order(all, wanted.world);
    if (placed) {
        placed->tick = MAX(placed->tick, wanted.tick);
        placed->refresh &= wanted.refresh;
    } else if (all->orders.count < ORDERS_MAX) {
        array_push(all->orders, wanted);
    }
    status status = all->working ? STATUS_OK : host_spawn(host, work, 0, error);
    all->working = !status;
    pthread_cond_broadcast(&all->changed);
    pthread_mutex_unlock(&all->mutex);
    return status;
}

/* Waits a moment for a world's order, unless it can't be begun, and gives its failure if any. */
static error await_order(digests *all, int64_t world) {
    pthread_mutex_lock(&all->mutex);
    const digest_order *placed;
    while ((placed = find_order(all, world)) && !placed->failure.status &&
           !must_rest(all, placed) && clock_steady_us() < placed->since_us + WAIT_US)
        wait_until(all, placed->since_us + WAIT_US);
    error failure = placed ? placed->failure : (error){0};
    pthread_mutex_unlock(&all->mutex);
    return failure;
}

/* One request's interest in one world. */
typedef struct {
    int64_t world;
    json_t *digest; /* the best so far, or NULL */
    bool ordered;
} inquiry;

static status inquire(host *host, database *db, inquiry *asked, error *error) {
    world_entry known;
    TRY(catalogue_get(db, asked->world, &known, error));
    TRY(digest_find(db, asked->world, &asked->digest, error));
    if (asked->digest && json_integer_at(asked->digest, "tick") >= known.recorded_tick)
        return STATUS_OK;
    asked->ordered = true;
    return place_order(host,
                       (digest_order){asked->world, known.recorded_tick,
                                      known.recorded_tick - known.first_tick,
                                      asked->digest && !known.finished, clock_steady_us()},
                       error);
}

static void put_status(json_t *document, bool ready, const error *failure) {
    json_put(document, "status",
             json_string(failure->status ? "failed"
                         : ready         ? "ready"
                                         : "pending"));
    if (failure->status)
        json_put(
            document, "error",
            json_pack("{ss so}", "code", failure->code, "detail", json_text(failure->message)));
}

/* Findings that can't be read fail the digest, not the request. */
static json_t *read_findings(database *db, int64_t world, bool whole, int64_t deadline_us,
                             error *failure) {
    json_t *findings = NULL;
    error cause;
    if (digest_findings(db, world, whole, deadline_us, &findings, &cause))
        *failure = cause;
    return findings ? findings : json_pack("{sn s[]}", "count", "worst");
}

/* Leaves the inquiry with a document, whatever became of its order. */
static status collect(host *host, database *db, inquiry *asked, bool settled, error *cause) {
    error failure = {0};
    if (asked->ordered) {
        failure = await_order(host->digests, asked->world);
        json_decref(asked->digest);
        asked->digest = NULL;
        TRY(digest_find(db, asked->world, &asked->digest, cause));
    }
    bool found = asked->digest;
    if (found)
        TRY(digest_update(db, asked->digest, settled, cause));
    if (!found)
        asked->digest = json_pack("{sI sn}", "world_id", (json_int_t)asked->world, "tick");
    json_t *findings =
        read_findings(db, asked->world, true, clock_steady_us() + READING_US, &failure);
    json_put(asked->digest, "findings", findings);
    put_status(asked->digest, found && !json_is_true(json_object_get(findings, "unread")),
               &failure);
    return STATUS_OK;
}

status digests_get(host *host, int64_t world, bool settled, json_t **out, error *error) {
    inquiry asked = {world};
    database *db;
    TRY(store_borrow_reader(host->store, &db, error));
    status status = inquire(host, db, &asked, error);
    if (!status)
        status = collect(host, db, &asked, settled, error);
    store_return_reader(host->store, db);
    return history_give(status, asked.digest, out);
}

status digests_get_totals(host *host, const json_t *worlds, json_t **out, error *cause) {
    database *db;
    TRY(store_borrow_reader(host->store, &db, cause));
    int64_t deadline_us = clock_steady_us() + READING_US;
    *out = json_array();
    for (size_t i = 0; i < json_array_size(worlds); i++) {
        error failure = {0};
        int64_t world = json_integer_at(json_array_get(worlds, i), "id");
        json_t *findings = read_findings(db, world, false, deadline_us, &failure),
               *totals = json_pack("{sI so}", "world_id", (json_int_t)world, "findings", findings);
        put_status(totals, !json_is_true(json_object_get(findings, "unread")), &failure);
        json_array_append_new(*out, totals);
    }
    store_return_reader(host->store, db);
    return STATUS_OK;
}
