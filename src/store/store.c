#include "store/store.h"

#include "store/schema.h"
#include "store/turns.h"
#include "store/undo_writer.h"
#include "store/wal.h"
#include "store/writer_lock.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    SPARE_READERS_MAX = 8
};

struct store {
    database *writer;
    writer_lock lock;
    turns turns;            /* at the writer */
    int64_t changes;        /* rows ever written, as the transaction began */
    int64_t pages, charged; /* in use as the transaction began; whose it is, or 0 */
    wal wal;
    undo_writer *undo;
    snapshots snapshots;
    _Atomic uint64_t version;
    pthread_mutex_t mutex; /* for the rest */
    error failure;
    uint64_t failures;
    ARRAY(database *) spare_readers;
};

static const char *file_of(store *store) {
    return sqlite3_db_filename(database_handle(store->writer), "main");
}

static status prepare(store *store, bool sync_full, error *error) {
    database *db = store->writer;
    int format;
    TRY(writer_lock_take(&store->lock, file_of(store), error));
    TRY(schema_identify(db, true, &format, error)); /* again, now that no one else can change it */
    if (!format)
        TRY(database_run(db, "prepare_empty", NO_CELLS, error));
    TRY(database_run(db, "prepare_writer", NO_CELLS, error));
    if (sync_full)
        TRY(database_run(db, "sync_full", NO_CELLS, error));
    TRY(wal_start(&store->wal, db, &store->snapshots, error));
    TRY(store_begin(store, &db, error));
    store->undo = undo_writer_create(db);
    return store_end(store, schema_migrate(db, format, error), error);
}

status store_open(const char *path, bool sync_full, store **out, error *error) {
    store *opened = NEW(store);
    pthread_mutex_init(&opened->mutex, NULL);
    turns_init(&opened->turns);
    snapshots_init(&opened->snapshots);
    int format;
    status status = database_open(path, true, &opened->writer, &format, error);
    if (!status && (status = prepare(opened, sync_full, error)))
        error_set(error, status, error->code, "%s: %s", path, error->message);
    if (status)
        store_close(opened);
    else
        *out = opened;
    return status;
}

void store_close(store *store) {
    if (!store)
        return;
    EACH (reader, store->spare_readers)
        database_close(*reader);
    array_free(store->spare_readers);
    database_close(store->writer); /* last, so that it folds the log into the file */
    undo_writer_destroy(store->undo);
    writer_lock_release(&store->lock);
    pthread_mutex_destroy(&store->mutex);
    turns_free(&store->turns);
    snapshots_free(&store->snapshots);
    free(store);
}

void store_limit_log(store *store, int64_t max_bytes) {
    turns_take(&store->turns);
    store->wal.max_bytes = max_bytes;
    turns_pass(&store->turns);
}

bool store_log_is_held(store *store) {
    return store->wal.held;
}

bool store_is_awaited(store *store, int64_t world) {
    return writer_lock_is_asked(&store->lock, world);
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

status store_begin(store *store, database **db, error *error) {
    turns_take(&store->turns);
    *db = store->writer;
    undo_writer_tend(store->undo);
    store->changes = sqlite3_total_changes64(database_handle(*db));
    status status = wal_make_room(&store->wal, error);
    if (!status)
        status = database_run(*db, "begin_write", NO_CELLS, error);
    store->charged = 0;
    if (!status)
        status = count_pages(*db, &store->pages, error);
    return status ? store_end(store, status, error) : STATUS_OK;
}

void store_charge(store *store, int64_t world) {
    store->charged = world;
}

static status add_growth(store *store, error *error) {
    int64_t pages = 0;
    TRY(count_pages(store->writer, &pages, error));
    return pages == store->pages
               ? STATUS_OK
               : database_run(store->writer, "grow_world",
                              CELLS(int_cell(store->charged), int_cell(pages - store->pages)),
                              error);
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
    else if (!outcome && sqlite3_total_changes64(database_handle(store->writer)) != store->changes)
        store->failure.status = STATUS_OK;
    pthread_mutex_unlock(&store->mutex);
}

status store_end(store *store, status outcome, error *cause) {
    if (!outcome && store->charged)
        outcome = add_growth(store, cause);
    if (!outcome)
        outcome = database_run(store->writer, "commit", NO_CELLS, cause);
    if (!sqlite3_get_autocommit(database_handle(store->writer)))
        database_run(store->writer, "rollback", NO_CELLS, &(error){0});
    note_outcome(store, outcome, cause);
    store->version++;
    turns_pass(&store->turns);
    return outcome;
}

bool store_is_wanted(store *store) {
    return turns_wanted(&store->turns);
}

status store_run(store *store, const char *query, cells parameters, error *error) {
    database *db;
    TRY(store_begin(store, &db, error));
    return store_end(store, database_run(db, query, parameters, error), error);
}

void store_write_behind(store *store) {
    wal_write_behind(&store->wal, sqlite3_filename_wal(file_of(store)));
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
    if (copy_failure(store, out)) {
        store_run(store, "try_writing", NO_CELLS, &(error){0});
        copy_failure(store, out);
    }
    struct statvfs disk;
    out->file_bytes = size_of_file(file_of(store));
    out->log_bytes = size_of_file(sqlite3_filename_wal(file_of(store)));
    out->free_bytes = statvfs(file_of(store), &disk) ? 0 : (int64_t)(disk.f_bavail * disk.f_frsize);
}

void store_fold_log(store *store) {
    turns_take(&store->turns);
    database_set_patient(store->writer, false); /* ticks would wait for the reader too */
    database_run(store->writer, "fold_log", NO_CELLS, &(error){0});
    database_set_patient(store->writer, true);
    turns_pass(&store->turns);
}

static status open_reader(store *store, database **db, error *error) {
    int format;
    snapshots_enter(&store->snapshots); /* opening reads the file */
    status status = database_open(file_of(store), false, db, &format, error);
    snapshots_leave(&store->snapshots);
    if (status)
        return error->status = STATUS_FAILED; /* it opened once, so the asker isn't at fault */
    database_count_snapshots(*db, &store->snapshots);
    return STATUS_OK;
}

status store_borrow_reader(store *store, database **db, error *error) {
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
}
