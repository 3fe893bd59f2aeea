#include "store/sqlite/store.h"

#include "os/fair_lock.h"
#include "store/sqlite/reserve.h"
#include "store/sqlite/schema.h"
#include "store/sqlite/undo_writer.h"
#include "store/sqlite/wal.h"
#include "store/sqlite/wal_file.h"
#include "store/sqlite/writer_lock.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    SPARE_READERS_MAX = 8,
    WRITE_BEHIND_BYTES = 4 << 20,
};

typedef struct {
    int64_t changes;        /* rows ever written, as it began */
    int64_t pages, charged; /* in use as it began; whose it is, or 0 */
    bool freeing, sync_waived;
    bool inherits; /* it has ticks that an earlier writer may never have synced */
} transaction;

struct store {
    database *writer;
    writer_lock lock;
    suspects *suspects;
    bool sync_normal;
    int64_t page_bytes;
    fair_lock turn; /* at the writer */
    transaction current;
    wal wal;
    atomic_bool fold_owed;
    undo_writer *undo;
    syncer syncer;
    _Atomic uint64_t relied_sync; /* that posted ticks wait for */
    backlog backlog;
    backlog_applier *apply;
    reserve reserve;
    open_reads open_reads;
    _Atomic uint64_t version;
    pthread_mutex_t mutex; /* for the rest */
    error failure;
    uint64_t failures;
    ARRAY(database *) spare_readers;
};

static _Thread_local bool has_turn;

static const char *file_of(store *store) {
    return sqlite3_db_filename(database_handle(store->writer), "main");
}

static status count_bytes(store *store, int64_t *out, error *error) {
    TRY(database_integer(store->writer, "count_pages", NO_CELLS, out, error));
    *out *= store->page_bytes;
    return STATUS_OK;
}

static status take_over_files(store *store, error *error) {
    int64_t bytes = 0;
    TRY(database_integer(store->writer, "page_size", NO_CELLS, &store->page_bytes, error));
    TRY(count_bytes(store, &bytes, error));
    store->undo = undo_writer_create(store->writer);
    TRY(syncer_start(&store->syncer, store->writer, error));
    TRY(wal_start(&store->wal, store->writer, &store->open_reads, &store->syncer, error));
    return reserve_start(&store->reserve, &store->wal, bytes, error);
}

/* The last writer may have died before a sync, or after one that failed. If the disk still fails,
 * the store opens all the same, to be read. */
static void secure_old_log(store *store) {
    syncer_doubt(&store->syncer);
    syncer_mend(&store->syncer, &(error){0});
}

static status prepare(store *store, error *error) {
    database *db = store->writer;
    int format;
    TRY(writer_lock_take(&store->lock, file_of(store), error));
    store->suspects = suspects_open(store->lock.file);
    TRY(schema_identify(db, true, &format, error)); /* again, now that no one else can change it */
    if (!format)
        TRY(database_run(db, "prepare_empty", NO_CELLS, error));
    TRY(database_run(db, "prepare_writer", NO_CELLS, error));
    TRY(take_over_files(store, error));
    bool log_was_left = wal_file_used_bytes(db);
    TRY(store_begin(store, &db, error));
    TRY(store_end(store, schema_migrate(db, format, error), error));
    if (log_was_left)
        secure_old_log(store);
    return STATUS_OK;
}

static status open_writer(const char *path, database **out, error *error) {
    int format;
    reserve_release_stopped(path, false);
    status status = database_open(path, true, out, &format, error);
    if (status != STATUS_NO_SPACE)
        return status;
    reserve_release_stopped(path, true); /* a quota shows no sooner */
    return database_open(path, true, out, &format, error);
}

status store_open(const char *path, bool sync_normal, store **out, error *error) {
    store *opened = NEW(store);
    pthread_mutex_init(&opened->mutex, NULL);
    fair_lock_init(&opened->turn);
    open_reads_init(&opened->open_reads);
    syncer_init(&opened->syncer);
    backlog_init(&opened->backlog);
    opened->sync_normal = sync_normal;
    status status = open_writer(path, &opened->writer, error);
    if (!status && (status = prepare(opened, error)))
        error_set(error, status, error->code, "%s: %s", path, error->message);
    if (status)
        store_close(opened);
    else
        *out = opened;
    return status;
}

status store_start_backlog(store *store, backlog_applier *apply, error *error) {
    store->apply = apply;
    TRY(backlog_start(&store->backlog, file_of(store), !store->sync_normal, error));
    store_write_behind(store);
    return STATUS_OK;
}

void store_close(store *store) {
    if (!store)
        return;
    EACH (reader, store->spare_readers)
        database_close(*reader);
    array_free(store->spare_readers);
    backlog_free(&store->backlog);
    if (store->syncer.in_doubt) /* the next writer checks the log before it copies any */
        sqlite3_db_config(database_handle(store->writer), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1,
                          NULL);
    database_close(store->writer); /* last, so that it folds the log into the file */
    syncer_free(&store->syncer);
    reserve_stop(&store->reserve);
    suspects_close(store->suspects);
    undo_writer_destroy(store->undo);
    writer_lock_release(&store->lock);
    pthread_mutex_destroy(&store->mutex);
    fair_lock_free(&store->turn);
    open_reads_free(&store->open_reads);
    free(store);
}

void store_limit_log(store *store, int64_t max_bytes) {
    fair_lock_take(&store->turn);
    store->wal.max_bytes = max_bytes;
    fair_lock_release(&store->turn);
}

bool store_log_is_held(store *store) {
    return store->wal.held;
}

bool store_is_awaited(store *store, int64_t world) {
    return writer_lock_is_asked(&store->lock, world);
}

suspects *store_suspects(store *store) {
    return store->suspects;
}

uint64_t store_version(store *store) {
    return store->version;
}

static status count_pages(database *db, int64_t *used, error *error) {
    int64_t spare = 0;
    TRY(database_integer(db, "count_pages", NO_CELLS, used, error));
    TRY(database_integer(db, "count_free_pages", NO_CELLS, &spare, error));
    *used -= spare;
    return STATUS_OK;
}

static status begin(store *store, bool freeing, error *error) {
    database *db = store->writer;
    store->current =
        (transaction){sqlite3_total_changes64(database_handle(db)), .freeing = freeing};
    undo_writer_tend(store->undo);
    TRY(syncer_mend(&store->syncer, error));
    reserve_make_room(&store->reserve, freeing);
    TRY(wal_make_room(&store->wal, error));
    TRY(database_run(db, "begin_write", NO_CELLS, error));
    return count_pages(db, &store->current.pages, error);
}

/* Charges what the transaction has added since this was last done. */
static status charge_growth(store *store, int64_t world, error *error) {
    int64_t before = store->current.pages;
    TRY(count_pages(store->writer, &store->current.pages, error));
    int64_t growth = store->current.pages - before;
    return growth && world ? database_run(store->writer, "grow_world",
                                          CELLS(int_cell(world), int_cell(growth)), error)
                           : STATUS_OK;
}

static status apply_backlog(store *store, int64_t world, error *error) {
    backlog_batch batch = backlog_take(&store->backlog, world);
    store->current.inherits |= batch.inherited && batch.records.count;
    status status = STATUS_OK;
    for (tick_records rest = {batch.records.items, batch.records.count}; !status && rest.count;) {
        tick_records own = tick_records_take_world(&rest);
        if (!(status = store->apply(store->writer, own, batch.inherited, error)))
            status = charge_growth(store, own.items->world, error);
        else if (status == STATUS_DAMAGED)
            backlog_note_stuck(&store->backlog, own.items->world);
    }
    array_free(batch.records);
    return status;
}

static status take_turn(store *store, bool freeing, int64_t world, database **db, error *error) {
    fair_lock_take(&store->turn);
    has_turn = true;
    *db = store->writer;
    status status = begin(store, freeing, error);
    if (!status)
        status = apply_backlog(store, world, error);
    return status ? store_end(store, status, error) : STATUS_OK;
}

status store_begin(store *store, database **db, error *error) {
    return store_begin_for(store, EVERY_WORLD, db, error);
}

status store_begin_for(store *store, int64_t world, database **db, error *error) {
    for (;;) {
        uint64_t stuck = store->backlog.stuck_worlds;
        status status = take_turn(store, false, world, db, error);
        if (status != STATUS_DAMAGED || stuck == store->backlog.stuck_worlds)
            return status;
    }
}

status store_begin_freeing(store *store, database **db, error *cause) {
    store_apply_backlog(store, EVERY_WORLD, &(error){0});
    return take_turn(store, true, NO_WORLD, db, cause);
}

void store_charge(store *store, int64_t world) {
    store->current.charged = world;
}

status store_turn_to(store *store, int64_t world, error *error) {
    TRY(charge_growth(store, store->current.charged, error));
    store->current.charged = world;
    return apply_backlog(store, world, error);
}

void store_waive_sync(store *store) {
    store->current.sync_waived = true;
}

static bool has_written(store *store) {
    return sqlite3_total_changes64(database_handle(store->writer)) != store->current.changes;
}

static status commit(store *store, int64_t *bytes, error *error) {
    if (store->current.charged)
        TRY(charge_growth(store, store->current.charged, error));
    TRY(count_bytes(store, bytes, error));
    if (!store->current.freeing)
        TRY(reserve_cover(&store->reserve, *bytes, error));
    bool waived = store->current.sync_waived && !store->current.inherits;
    bool awaited = !store->sync_normal && !waived && has_written(store);
    if (awaited)
        syncer_begin_commit(&store->syncer);
    status status = database_run(store->writer, "commit", NO_CELLS, error);
    if (awaited)
        syncer_end_commit(&store->syncer);
    return status;
}

static void note_outcome(store *store, status outcome, const error *cause) {
    bool failed =
        outcome == STATUS_NO_SPACE ||
        (outcome && (text_equal(cause->code, "storage_failed") ||
                     text_equal(cause->code, "log_full") || text_equal(cause->code, "busy")));
    pthread_mutex_lock(&store->mutex);
    store->failures += failed;
    if (failed)
        store->failure = *cause;
    else if (!outcome && store->failure.status && has_written(store) &&
             !reserve_is_short(&store->reserve))
        store->failure.status = STATUS_OK;
    pthread_mutex_unlock(&store->mutex);
}

status store_end(store *store, status outcome, error *cause) {
    int64_t bytes = 0;
    if (!outcome)
        outcome = commit(store, &bytes, cause);
    if (!sqlite3_get_autocommit(database_handle(store->writer)))
        database_run(store->writer, "rollback", NO_CELLS, &(error){0});
    reserve_note_outcome(&store->reserve, outcome, bytes);
    note_outcome(store, outcome, cause);
    backlog_end_transaction(&store->backlog, !outcome);
    store->version++;
    has_turn = false;
    fair_lock_release(&store->turn);
    return outcome;
}

bool store_is_wanted(store *store) {
    return fair_lock_wanted(&store->turn) || store->reserve.scarce;
}

status store_run(store *store, const char *query, cells parameters, error *error) {
    database *db;
    TRY(store_begin(store, &db, error));
    return store_end(store, database_run(db, query, parameters, error), error);
}

static bool is_failing(store *store) {
    pthread_mutex_lock(&store->mutex);
    bool failing = store->failure.status;
    pthread_mutex_unlock(&store->mutex);
    return failing;
}

/* A tick that SQLite might then refuse is better refused at once. */
static bool is_sound(store *store) {
    return !is_failing(store) && !store->syncer.in_doubt && !store->wal.held &&
           reserve_is_ample(&store->reserve);
}

bool store_post(store *store, int64_t world, bytes record) {
    bool added = is_sound(store) && backlog_add(&store->backlog, world, record);
    store->version += added;
    return added;
}

status store_apply_backlog(store *store, int64_t world, error *error) {
    database *db;
    if (!backlog_has(&store->backlog, world))
        return STATUS_OK;
    TRY(store_begin_for(store, world, &db, error));
    store_waive_sync(store);
    return store_end(store, STATUS_OK, error);
}

int64_t store_next_in_backlog(store *store, int64_t after) {
    return backlog_next_world(&store->backlog, after);
}

static status refuse_unsynced(error *error) {
    return FAIL(error, STATUS_FAILED, "not_synced",
                "the change was made, but a power cut could undo it: %s", error->message);
}

static status sync_after_failure(store *store, error *error) {
    fair_lock_take(&store->turn);
    status status = syncer_mend(&store->syncer, error);
    if (status)
        note_outcome(store, status, error);
    fair_lock_release(&store->turn);
    return status ? refuse_unsynced(error) : STATUS_OK;
}

static status sync_log(store *store, error *error) {
    uint64_t mark = backlog_mark(&store->backlog);
    if (!syncer_flush(&store->syncer))
        TRY(sync_after_failure(store, error));
    backlog_note_secured(&store->backlog, mark);
    return STATUS_OK;
}

/* If the `-ticks` file can't be synced, SQLite's log may still be. */
static status sync_backlog(store *store, error *error) {
    if (backlog_await(&store->backlog))
        return STATUS_OK;
    return store_apply_backlog(store, EVERY_WORLD, error) ? refuse_unsynced(error)
                                                          : sync_log(store, error);
}

status store_sync(store *store, error *error) {
    TRY(sync_backlog(store, error));
    return syncer_await(&store->syncer) ? STATUS_OK : sync_after_failure(store, error);
}

status store_sync_posted(store *store, error *error) {
    TRY(sync_backlog(store, error));
    return syncer_reach(&store->syncer, store->relied_sync) ? STATUS_OK
                                                            : sync_after_failure(store, error);
}

void store_rely_on_commits(store *store) {
    pthread_mutex_lock(&store->mutex); /* so that it never falls */
    store->relied_sync = syncer_needed(&store->syncer);
    pthread_mutex_unlock(&store->mutex);
}

status store_sync_all(store *store, error *error) {
    if (store_apply_backlog(store, EVERY_WORLD, error) && !backlog_flush(&store->backlog))
        return refuse_unsynced(error);
    return sync_log(store, error);
}

/* The next transaction sees to any failure. */
void store_write_behind(store *store) {
    bool secures = backlog_wants_securing(&store->backlog) &&
                   !store_apply_backlog(store, EVERY_WORLD, &(error){0});
    uint64_t mark = backlog_mark(&store->backlog);
    if ((secures || store->syncer.unsynced_bytes >= WRITE_BEHIND_BYTES) &&
        syncer_flush(&store->syncer))
        backlog_note_secured(&store->backlog, mark);
}

static int64_t size_of_file(const char *path) {
    struct stat about;
    return stat(path, &about) ? 0 : about.st_size;
}

static bool copy_failure(store *store, store_condition *out) {
    pthread_mutex_lock(&store->mutex);
    *out = (store_condition){store->failure, store->failures, store->wal.held};
    pthread_mutex_unlock(&store->mutex);
    return out->failure.status;
}

void store_examine(store *store, store_condition *out) {
    if (copy_failure(store, out) || store->syncer.in_doubt) {
        store_run(store, "try_writing", NO_CELLS, &(error){0});
        copy_failure(store, out);
    }
    struct statvfs disk;
    out->file_bytes = size_of_file(file_of(store));
    out->log_bytes = size_of_file(sqlite3_filename_wal(file_of(store)));
    out->free_bytes = statvfs(file_of(store), &disk) ? 0 : (int64_t)(disk.f_bavail * disk.f_frsize);
}

void store_fold_log(store *store) {
    fair_lock_take(&store->turn);
    store->fold_owed = !reserve_fold_log(&store->reserve);
    fair_lock_release(&store->turn);
}

void store_retry_fold(store *store) {
    if (store->fold_owed)
        store_fold_log(store);
}

static status open_reader(store *store, database **db, error *error) {
    int format;
    open_reads_enter(&store->open_reads); /* opening reads the file */
    status status = database_open(file_of(store), false, db, &format, error);
    open_reads_leave(&store->open_reads);
    if (status)
        return error->status = STATUS_FAILED; /* it opened once, so the asker isn't at fault */
    database_count_reads(*db, &store->open_reads);
    return STATUS_OK;
}

/* While writes fail, reads go on without waiting for another try. */
static void apply_for_reader(store *store, int64_t world) {
    if (!has_turn && !is_failing(store) && !open_reads_held_by_caller())
        store_apply_backlog(store, world, &(error){0});
}

static void await_what_was_read(store *store) {
    if (!backlog_await_shown(&store->backlog))
        syncer_flush(&store->syncer);
    syncer_await(&store->syncer);
}

status store_borrow_reader(store *store, database **db, error *error) {
    return store_borrow_reader_for(store, EVERY_WORLD, db, error);
}

status store_borrow_reader_for(store *store, int64_t world, database **db, error *error) {
    apply_for_reader(store, world);
    pthread_mutex_lock(&store->mutex);
    *db = store->spare_readers.count ? store->spare_readers.items[--store->spare_readers.count]
                                     : NULL;
    pthread_mutex_unlock(&store->mutex);
    return *db ? STATUS_OK : open_reader(store, db, error);
}

void store_return_reader(store *store, database *db) {
    database_set_deadline(db, 0);
    database_set_repeatable(db, false);
    if (!sqlite3_get_autocommit(database_handle(db)))
        database_run(db, "rollback", NO_CELLS, &(error){0});
    pthread_mutex_lock(&store->mutex);
    bool kept = store->spare_readers.count < SPARE_READERS_MAX;
    if (kept)
        array_push(store->spare_readers, db);
    pthread_mutex_unlock(&store->mutex);
    if (!kept)
        database_close(db);
    await_what_was_read(store);
}

status store_open_guest(store *store, database **db, error *error) {
    apply_for_reader(store, EVERY_WORLD);
    TRY(open_reader(store, db, error));
    database_make_guest(*db);
    status status = database_run(*db, "prepare_guest", NO_CELLS, error);
    if (status)
        database_close(*db);
    return status;
}

void store_close_guest(store *store, database *db) {
    database_close(db);
    await_what_was_read(store);
}
