#include "store/worlds/bulk.h"

#include "os/clock.h"
#include "os/priority.h"
#include "store/codecs/pair_layout.h"
#include "store/codecs/track_writer.h"
#include "store/facts/dictionary_writer.h"
#include "store/facts/pack.h"
#include "store/worlds/journal.h"

#include <pthread.h>

enum {
    QUEUE_MAX_BYTES = 8 << 20,
    OUTSIZE_BYTES = 64 << 20,
    /* A slice's work, counted in rows. */
    SLICE_MIN = 128,
    SLICE_SHARED = 4096, /* while another world waits */
    SLICE_MAX = 50000,
    TRANSACTION_SHARED = 8 * SLICE_SHARED, /* after which no other world's slice joins it */
    SLICES_MAX = 256,
    LINGERING_MAX = 6 * SLICE_MAX, /* the work of a transaction that waits for more */
    LINGER_US = 2000000,
    LINGER_LOOK_US = 2000,
    BYTES_A_ROW = 1024,
};

/* How far a bundle has been written. */
typedef struct {
    const fact_bundle *bundle;
    bool journalled, rewound, done;
    table_id table;
    uint32_t row, numbered, chunk;
    int64_t journal_tick;
    dictionary_writer *words;
} progress;

typedef struct {
    fact_bundle *bundle;
    receipt *receipt;
    size_t size;
    progress at; /* once it has begun */
} job;

/* A world's part in a transaction. Its job is a copy of the first that the world has queued. */
typedef struct {
    job job;
    error failure;
} slice;

struct bulk {
    store *store;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    ARRAY(job) queue;
    ARRAY(slice) slices; /* of the transaction that is under way; the thread's own */
    struct {
        database *db; /* NULL if there is none */
        size_t work;
        int64_t began_us;
        error failure;
        bool lingers; /* more bundles are coming, and nobody awaits these */
        ARRAY(receipt *) parties;
    } open; /* that transaction, likewise */
    unsigned awaiters;
    size_t queued_bytes;
    atomic_bool shared; /* it has another world's bundle than the first's */
    bool games_wait, gathering, stopping;
    packer packer;
    pack_writer packs;
};

/* Puts the next row, with those that share its pack. */
static status put_row(bulk *bulk, database *db, progress *at, error *error) {
    row **rows = at->bundle->rows[at->table].items;
    uint32_t count = MIN(at->bundle->rows[at->table].count - at->row, PACK_ROWS_MAX);
    const fact_table *table = &fact_tables[at->table];
    while (at->numbered < at->row + count)
        dictionary_apply(at->words, at->table, rows[at->numbered++]->cells);
    cells stored = pack_write(&bulk->packs, at->bundle->world, at->table, rows + at->row, &count);
    at->row += count;
    return fact_run(db, table, fact_queries_of(table).put, stored, error);
}

static status put_chunk(database *db, int64_t world, const stored_chunk *chunk, error *error) {
    return database_run(db, chunk->session ? "put_pair_chunk" : "put_track_chunk",
                        CELLS(int_cell(world), int_cell(chunk->session), int_cell(chunk->tick),
                              int_cell(chunk->last_tick),
                              text_cell(chunk->session ? PAIR_CODEC : TRACK_CODEC),
                              blob_cell(chunk->data)),
                        error);
}

static status put_ending(database *db, const fact_bundle *bundle, error *error) {
    cell world = int_cell(bundle->world), tick = int_cell(bundle->recorded_tick);
    if (bundle->checkpoint.size)
        TRY(database_run(db, "put_checkpoint",
                         CELLS(world, tick, int_cell((int64_t)bundle->state_hash),
                               text_cell(CODEC_ZSTD), blob_cell(bundle->checkpoint)),
                         error));
    return bundle->recorded_tick < 0
               ? STATUS_OK
               : database_run(db, "set_recorded_tick", CELLS(world, tick), error);
}

/* Writes the next thing, and adds its cost to `work`. */
static status write_next(bulk *bulk, database *db, progress *at, size_t *work, error *error) {
    const fact_bundle *bundle = at->bundle;
    ++*work;
    if (!at->journalled) {
        at->journalled = true;
        *work += bundle->entries.count;
        TRY(journal_extend(db, bundle->world,
                           (journal_entries){bundle->entries.items, bundle->entries.count}, error));
    } else if (!dictionary_is_written(at->words)) {
        TRY(dictionary_write_next(at->words, db, error));
    } else if (at->table < TABLES && at->row == bundle->rows[at->table].count) {
        at->table++;
        at->row = at->numbered = 0;
    } else if (at->table < TABLES) {
        TRY(put_row(bulk, db, at, error));
    } else if (bundle->rewinds && !at->rewound) {
        at->rewound = true;
        TRY(database_run(db, "rewind_world",
                         CELLS(int_cell(bundle->world), int_cell(bundle->first_tick - 1),
                               int_cell(bundle->recorded_tick)),
                         error));
    } else if (at->chunk < bundle->chunks.count) {
        *work += bundle->chunks.items[at->chunk].data.size / BYTES_A_ROW;
        TRY(put_chunk(db, bundle->world, &bundle->chunks.items[at->chunk++], error));
    } else if (bundle->checkpoint.size && at->journal_tick <= bundle->recorded_tick) {
        *work += SLICE_MIN;
        TRY(journal_compact(db, &bulk->packer, bundle->world, &at->journal_tick,
                            bundle->recorded_tick, error));
    } else {
        at->done = true;
        TRY(put_ending(db, bundle, error));
    }
    return STATUS_OK;
}

/* Chunks that a rewind has deleted are replaced in the same transaction, so that no reader sees a
 * world lose ticks that it had. */
static bool slice_ends(bulk *bulk, const progress *at, size_t work) {
    if (at->rewound && at->chunk < at->bundle->chunks.count)
        return false;
    if (at->table < TABLES && fact_tables[at->table].dense && at->row % BLOCK_ROWS)
        return false;
    return at->done || work >= (bulk->shared ? SLICE_SHARED : SLICE_MAX) ||
           (work >= SLICE_MIN && store_is_wanted(bulk->store));
}

static progress begin_batch(bulk *bulk, fact_bundle *bundle) {
    suspects_begin(store_suspects(bulk->store), bundle->world, bundle->recorded_tick);
    fact_bundle_settle(bundle);
    dictionary_writer *words = dictionary_writer_create(bundle);
    fact_bundle_cluster(bundle);
    suspects_end();
    return (progress){bundle, .journal_tick = bundle->first_tick, .words = words};
}

static status write_slice(bulk *bulk, database *db, progress *at, size_t *total, error *error) {
    TRY(store_turn_to(bulk->store, at->bundle->world, error));
    size_t work = 0;
    while (!slice_ends(bulk, at, work))
        TRY(write_next(bulk, db, at, &work, error));
    *total += work;
    return STATUS_OK;
}

static status begin_transaction(bulk *bulk) {
    database *db;
    TRY(store_begin_for(bulk->store, NO_WORLD, &db, &bulk->open.failure));
    store_waive_sync(bulk->store);
    bulk->open.db = db;
    bulk->open.began_us = clock_steady_us();
    bulk->open.lingers = true;
    return STATUS_OK;
}

/* A flush is for readers, so it isn't kept from them. */
static bool is_followed(const fact_bundle *bundle) {
    return bundle->entries.count && (bundle->recorded_tick < 0 || bundle->checkpoint.size);
}

/* Writes as many of the slices as one transaction should hold, and gives how many. Worlds
 * share many pages, which are then written once for them all. They share a failure too. */
static uint32_t write_slices(bulk *bulk) {
    EACH (each, bulk->slices)
        if (!each->job.at.bundle)
            each->job.at = begin_batch(bulk, each->job.bundle);
    if (!bulk->open.db && begin_transaction(bulk))
        return 1;
    uint32_t count = 0;
    size_t work = 0;
    error *failure = &bulk->open.failure;
    do {
        progress *at = &bulk->slices.items[count++].job.at;
        bulk->open.lingers &= is_followed(at->bundle);
        failure->status = write_slice(bulk, bulk->open.db, at, &work, failure);
    } while (!failure->status && count < bulk->slices.count && work < TRANSACTION_SHARED &&
             !store_is_wanted(bulk->store));
    bulk->open.work += work;
    return count;
}

/* Puts a world's bundles behind the others', in the order that they had. */
static void send_to_back(bulk *bulk, const receipt *receipt) {
    for (uint32_t at = 0, left = bulk->queue.count; left; left--) {
        job next = bulk->queue.items[at];
        if (next.receipt == receipt) {
            array_remove(bulk->queue, at);
            array_push(bulk->queue, next);
        } else {
            at++;
        }
    }
}

static size_t size_of(const fact_bundle *bundle) {
    return bundle->arena.size + sizeof *bundle;
}

static bool has_slice(const bulk *bulk, const receipt *receipt) {
    EACH (each, bulk->slices)
        if (each->job.receipt == receipt)
            return true;
    return false;
}

/* A world whose last slice failed is written alone, as it may have been the cause. */
static void choose_slices(bulk *bulk) {
    const receipt *first = bulk->queue.items->receipt;
    bulk->shared = bulk->queue.count > first->submitted - first->settled - first->written;
    bulk->slices.count = 0;
    array_push(bulk->slices, (slice){*bulk->queue.items, first->failure});
    for (uint32_t i = 1; i < MIN(bulk->queue.count, SLICES_MAX) && !first->suspect; i++) {
        const job *next = &bulk->queue.items[i];
        if (!next->receipt->suspect && !has_slice(bulk, next->receipt))
            array_push(bulk->slices, (slice){*next});
    }
}

static bool is_over(const slice *slice) {
    return slice->failure.status || slice->job.at.done;
}

static void free_if_over(slice *slice) {
    if (!is_over(slice))
        return;
    if (slice->job.at.words)
        dictionary_writer_destroy(slice->job.at.words);
    fact_bundle_destroy(slice->job.bundle);
}

static void note_slice(bulk *bulk, const slice *slice, bool had_turn) {
    receipt *receipt = slice->job.receipt;
    uint32_t at = 0;
    while (bulk->queue.items[at].receipt != receipt)
        at++;
    bulk->queue.items[at] = slice->job;
    if (is_over(slice)) {
        array_remove(bulk->queue, at);
        receipt->written++;
        receipt->queued_bytes -= slice->job.size;
        bulk->queued_bytes -= slice->job.size;
    }
    if (!had_turn)
        return;
    send_to_back(bulk, receipt);
    array_remove_value(bulk->open.parties, receipt);
    array_push(bulk->open.parties, receipt);
}

static bool lingers(bulk *bulk) {
    return bulk->open.lingers && !bulk->open.failure.status && bulk->open.work < LINGERING_MAX &&
           !bulk->awaiters && !bulk->stopping && !store_is_wanted(bulk->store) &&
           clock_steady_us() - bulk->open.began_us < LINGER_US;
}

/* Called with the mutex, which it lets go meanwhile. */
static void end_transaction(bulk *bulk) {
    error *failure = &bulk->open.failure;
    pthread_mutex_unlock(&bulk->mutex);
    status status = failure->status;
    if (bulk->open.db)
        status = store_end(bulk->store, status, failure);
    pthread_mutex_lock(&bulk->mutex);
    EACH (party, bulk->open.parties) {
        if (status && !(*party)->failure.status)
            (*party)->failure = *failure;
        (*party)->suspect = (*party)->failure.status;
        (*party)->settled += (*party)->written;
        (*party)->written = 0;
    }
    array_free(bulk->open.parties);
    memset(&bulk->open, 0, sizeof bulk->open);
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->mutex);
    store_write_behind(bulk->store);
    pthread_mutex_lock(&bulk->mutex);
}

/* Likewise. */
static void serve_next(bulk *bulk) {
    choose_slices(bulk);
    pthread_mutex_unlock(&bulk->mutex);
    uint32_t written = bulk->slices.items->failure.status ? 1 : write_slices(bulk);
    EACH (each, bulk->slices)
        free_if_over(each);
    pthread_mutex_lock(&bulk->mutex);
    for (uint32_t i = 0; i < bulk->slices.count; i++)
        note_slice(bulk, &bulk->slices.items[i], i < written);
    pthread_cond_broadcast(&bulk->changed);
}

static void *serve_queue(void *context) {
    bulk *writer = context;
    if (writer->games_wait)
        priority_lower(PRIORITY_LOW);
    pthread_mutex_lock(&writer->mutex);
    while (writer->queue.count || writer->open.parties.count || !writer->stopping) {
        bool open = writer->open.parties.count;
        if (open && !lingers(writer))
            end_transaction(writer);
        else if (writer->queue.count && !writer->gathering)
            serve_next(writer);
        else
            clock_cond_wait(&writer->changed, &writer->mutex,
                            open ? clock_steady_us() + LINGER_LOOK_US : NO_DEADLINE);
    }
    pthread_mutex_unlock(&writer->mutex);
    return NULL;
}

/* Called with the mutex. False once the deadline has passed. */
static bool await_writer(bulk *bulk, int64_t deadline_us) {
    if (bulk->gathering)
        pthread_cond_broadcast(&bulk->changed);
    bulk->gathering = false;
    return clock_cond_wait(&bulk->changed, &bulk->mutex, deadline_us);
}

void bulk_gather(bulk *bulk, bool gathering) {
    pthread_mutex_lock(&bulk->mutex);
    bulk->gathering = gathering;
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->mutex);
}

status bulk_start(store *store, bool games_wait, bulk **out, error *error) {
    bulk *started = NEW(bulk);
    started->store = store;
    started->games_wait = games_wait;
    pthread_mutex_init(&started->mutex, NULL);
    clock_cond_init(&started->changed);
    int cause = pthread_create(&started->thread, NULL, serve_queue, started);
    if (cause) {
        free(started);
        return FAIL(error, STATUS_FAILED, "no_thread", "can't start a thread: %s", strerror(cause));
    }
    *out = started;
    return STATUS_OK;
}

void bulk_stop(bulk *bulk) {
    if (!bulk)
        return;
    pthread_mutex_lock(&bulk->mutex);
    bulk->stopping = true;
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->mutex);
    pthread_join(bulk->thread, NULL);
    pthread_mutex_destroy(&bulk->mutex);
    pthread_cond_destroy(&bulk->changed);
    array_free(bulk->queue);
    array_free(bulk->slices);
    packer_free(&bulk->packer);
    pack_writer_free(&bulk->packs);
    free(bulk);
}

static bool is_full_for(const bulk *bulk, const receipt *receipt) {
    return bulk->queued_bytes > QUEUE_MAX_BYTES &&
           receipt->settled + receipt->written < receipt->submitted;
}

bool bulk_is_full_for(bulk *bulk, const receipt *receipt) {
    pthread_mutex_lock(&bulk->mutex);
    bool full = is_full_for(bulk, receipt);
    pthread_mutex_unlock(&bulk->mutex);
    return full;
}

void bulk_submit(bulk *bulk, fact_bundle *bundle, receipt *receipt) {
    pthread_mutex_lock(&bulk->mutex);
    while (is_full_for(bulk, receipt))
        await_writer(bulk, NO_DEADLINE);
    bulk->queued_bytes += size_of(bundle);
    receipt->queued_bytes += size_of(bundle);
    receipt->submitted++;
    array_push(bulk->queue, (job){bundle, receipt, size_of(bundle)});
    bulk->shared |= bulk->queue.items[0].receipt != receipt;
    pthread_cond_broadcast(&bulk->changed);
    pthread_mutex_unlock(&bulk->mutex);
}

void bulk_await_room(bulk *bulk, const receipt *receipt) {
    pthread_mutex_lock(&bulk->mutex);
    while (receipt->queued_bytes > OUTSIZE_BYTES)
        await_writer(bulk, NO_DEADLINE);
    pthread_mutex_unlock(&bulk->mutex);
}

size_t bulk_queued_bytes(bulk *bulk) {
    pthread_mutex_lock(&bulk->mutex);
    size_t size = bulk->queued_bytes;
    pthread_mutex_unlock(&bulk->mutex);
    return size;
}

bool bulk_await_by(bulk *bulk, const receipt *receipt, int64_t deadline_us) {
    pthread_mutex_lock(&bulk->mutex);
    uint64_t awaited = receipt->submitted;
    bulk->awaiters++;
    while (receipt->settled < awaited && await_writer(bulk, deadline_us))
        continue;
    bulk->awaiters--;
    bool settled = receipt->settled >= awaited;
    pthread_mutex_unlock(&bulk->mutex);
    return settled;
}

status bulk_check(bulk *bulk, const receipt *receipt, error *error) {
    pthread_mutex_lock(&bulk->mutex);
    status status = receipt->failure.status;
    if (status)
        *error = receipt->failure;
    pthread_mutex_unlock(&bulk->mutex);
    return status;
}

status bulk_await(bulk *bulk, const receipt *receipt, error *error) {
    bulk_await_by(bulk, receipt, NO_DEADLINE);
    return bulk_check(bulk, receipt, error);
}

void bulk_forget(bulk *bulk, receipt *receipt) {
    bulk_await_by(bulk, receipt, NO_DEADLINE);
    pthread_mutex_lock(&bulk->mutex);
    receipt->failure.status = STATUS_OK;
    pthread_mutex_unlock(&bulk->mutex);
}
