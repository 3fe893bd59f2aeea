#include "store/worlds/bulk.h"

#include "os/clock.h"
#include "store/codecs/pair_layout.h"
#include "store/codecs/track_writer.h"
#include "store/facts/dictionary_writer.h"
#include "store/facts/pack.h"
#include "store/worlds/journal.h"

#include <pthread.h>

enum {
    QUEUE_MAX_BYTES = 16 << 20,
    OUTSIZE_BYTES = 4 * QUEUE_MAX_BYTES,
    /* A slice's work, counted in rows. */
    SLICE_MIN = 128,
    SLICE_SHARED = 4096, /* while another world waits */
    SLICE_MAX = 50000,
    BYTES_A_ROW = 1024,
};

/* How far a bundle has been written. */
typedef struct {
    const fact_bundle *bundle;
    bool rewound, done;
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

struct bulk {
    store *store;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    ARRAY(job) queue; /* the first is being written */
    size_t queued_bytes;
    atomic_bool shared; /* it has another world's bundle than the first's */
    bool stopping;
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
    if (!dictionary_is_written(at->words)) {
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
    return at->done || work >= (bulk->shared ? SLICE_SHARED : SLICE_MAX) ||
           (work >= SLICE_MIN && store_is_wanted(bulk->store));
}

static status write_slice(bulk *bulk, progress *at, error *error) {
    database *db;
    TRY(store_begin_for(bulk->store, at->bundle->world, &db, error));
    store_charge(bulk->store, at->bundle->world);
    store_waive_sync(bulk->store);
    status status = STATUS_OK;
    for (size_t work = 0; !status && !slice_ends(bulk, at, work);)
        status = write_next(bulk, db, at, &work, error);
    TRY(store_end(bulk->store, status, error));
    store_write_behind(bulk->store);
    return STATUS_OK;
}

static progress begin_batch(bulk *bulk, fact_bundle *bundle) {
    suspects_begin(store_suspects(bulk->store), bundle->world, bundle->recorded_tick);
    fact_bundle_settle(bundle);
    dictionary_writer *words = dictionary_writer_create(bundle);
    fact_bundle_cluster(bundle);
    suspects_end();
    return (progress){bundle, .journal_tick = bundle->first_tick, .words = words};
}

/* Writes a slice, unless its world has failed, and says whether that was the end of the bundle. */
static bool work_on(bulk *bulk, job *job, error *failure) {
    if (!failure->status && !job->at.bundle)
        job->at = begin_batch(bulk, job->bundle);
    if (!failure->status && !write_slice(bulk, &job->at, failure) && !job->at.done)
        return false;
    if (job->at.words)
        dictionary_writer_destroy(job->at.words);
    fact_bundle_destroy(job->bundle);
    return true;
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

static void *serve_queue(void *context) {
    bulk *writer = context;
    pthread_mutex_lock(&writer->mutex);
    while (writer->queue.count || !writer->stopping) {
        if (!writer->queue.count) {
            pthread_cond_wait(&writer->changed, &writer->mutex);
            continue;
        }
        job next = writer->queue.items[0];
        error failure = next.receipt->failure;
        size_t size = next.size;
        writer->shared = writer->queue.count > next.receipt->submitted - next.receipt->settled;
        pthread_mutex_unlock(&writer->mutex);
        bool ended = work_on(writer, &next, &failure);
        pthread_mutex_lock(&writer->mutex);
        writer->queue.items[0] = next;
        if (ended)
            array_remove(writer->queue, 0);
        send_to_back(writer, next.receipt);
        next.receipt->failure = failure;
        next.receipt->settled += ended;
        writer->queued_bytes -= ended ? size : 0;
        next.receipt->queued_bytes -= ended ? size : 0;
        pthread_cond_broadcast(&writer->changed);
    }
    pthread_mutex_unlock(&writer->mutex);
    return NULL;
}

status bulk_start(store *store, bulk **out, error *error) {
    bulk *started = NEW(bulk);
    started->store = store;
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
    packer_free(&bulk->packer);
    pack_writer_free(&bulk->packs);
    free(bulk);
}

static bool is_full_for(const bulk *bulk, const receipt *receipt) {
    return bulk->queued_bytes > QUEUE_MAX_BYTES && receipt->settled < receipt->submitted;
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
        pthread_cond_wait(&bulk->changed, &bulk->mutex);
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
        pthread_cond_wait(&bulk->changed, &bulk->mutex);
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
    while (receipt->settled < awaited && clock_cond_wait(&bulk->changed, &bulk->mutex, deadline_us))
        continue;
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
