/* SQLite starts its log again only at a moment when nobody reads from it, and overlapping readers
 * may never leave one. So the writer makes one: no transaction begins on a log that has reached its
 * bound until this process's readers have been drained and the log emptied. The log is thus never
 * larger than the bound and one transaction.
 *
 * Another program's reader can't be drained. Ticks matter more than tidiness, so the log then
 * grows, but only to `max_bytes`, and there writes are refused until that reader ends. */
#include "store/sqlite/wal.h"

#include "os/clock.h"
#include "store/sqlite/sqlite_layout.h"

#include <inttypes.h>

enum {
    CHECKPOINTS_A_BOUND = 2,
    OUTSIDER_WAIT_MS = 100,
    RETRY_US = 1000000,
};

static int64_t bound_of(const wal *wal) {
    return MIN(WAL_BOUND_BYTES, wal->max_bytes);
}

static void note_restart(wal *wal) {
    wal->bytes = wal->copied_bytes = wal->held_bytes = 0;
    wal->held = false;
}

/* A log that is in doubt may not hold what was written to it, and so isn't copied. */
static int checkpoint(wal *wal, int mode) {
    sqlite3 *handle = database_handle(wal->writer);
    if (wal->syncer->in_doubt)
        return SQLITE_IOERR;
    int code = sqlite3_wal_checkpoint_v2(handle, "main", mode, NULL, NULL);
    if (code && sqlite3_extended_errcode(handle) == SQLITE_IOERR_FSYNC)
        syncer_doubt(wal->syncer);
    return code;
}

static int note_commit(void *context, sqlite3 *handle, const char *name, int frames) {
    (void)handle, (void)name;
    wal *log = context;
    if (frames * log->frame_bytes <= log->bytes)
        note_restart(log);
    log->syncer->unsynced_bytes += frames * log->frame_bytes - log->bytes;
    log->bytes = frames * log->frame_bytes;
    if (log->bytes - log->copied_bytes >= bound_of(log) / CHECKPOINTS_A_BOUND) {
        log->copied_bytes = log->bytes;
        /* The commit stands whatever comes of this, and a lasting fault shows at the bound. */
        checkpoint(log, SQLITE_CHECKPOINT_PASSIVE);
    }
    return SQLITE_OK;
}

status wal_start(wal *wal, database *writer, open_reads *readers, syncer *syncer, error *error) {
    *wal = (struct wal){writer, readers, syncer, .max_bytes = WAL_DEFAULT_MAX_BYTES};
    TRY(database_integer(writer, "page_size", NO_CELLS, &wal->frame_bytes, error));
    wal->frame_bytes += FRAME_HEADER_BYTES;
    sqlite3_wal_hook(database_handle(writer), note_commit, wal);
    return STATUS_OK;
}

static status empty(wal *wal, int mode, error *error) {
    sqlite3 *handle = database_handle(wal->writer);
    if (!open_reads_drain(wal->readers))
        return FAIL(error, STATUS_BUSY, "busy", "a query is holding the write-ahead log");
    sqlite3_busy_timeout(handle, OUTSIDER_WAIT_MS);
    int code = checkpoint(wal, mode);
    sqlite3_busy_timeout(handle, DATABASE_BUSY_MS);
    if (code == SQLITE_OK) {
        note_restart(wal);
    } else if (code == SQLITE_BUSY) {
        wal->held = true;
        wal->held_bytes = wal->bytes;
        wal->held_us = clock_steady_us();
    } else {
        return database_fail(wal->writer, code, error);
    }
    return STATUS_OK;
}

/* Each try holds up the writer and our readers, so a log that is held is tried only now and then.
 */
static bool is_due(const wal *wal) {
    if (!wal->held)
        return wal->bytes >= bound_of(wal);
    return wal->bytes >= wal->max_bytes
               ? clock_steady_us() - wal->held_us >= RETRY_US
               : wal->bytes - wal->held_bytes >= bound_of(wal) / CHECKPOINTS_A_BOUND;
}

status wal_make_room(wal *wal, error *error) {
    if (is_due(wal) && !open_reads_held_by_caller()) {
        status status = empty(wal, SQLITE_CHECKPOINT_RESTART, error);
        open_reads_reopen(wal->readers);
        TRY(status);
    }
    if (wal->bytes < wal->max_bytes)
        return STATUS_OK;
    return FAIL(error, STATUS_BUSY, "log_full",
                "the write-ahead log is at its limit of %" PRId64
                " MiB (--max-log), because another program keeps a read of the store open",
                wal->max_bytes >> 20);
}

static int fold_mode(bool shrink) {
    return shrink ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_RESTART;
}

bool wal_fold(wal *wal, bool shrink) {
    database_set_patient(wal->writer, false); /* ticks would wait for the reader too */
    int code = checkpoint(wal, fold_mode(shrink));
    database_set_patient(wal->writer, true);
    if (!code)
        note_restart(wal);
    return code != SQLITE_BUSY;
}

void wal_fold_firmly(wal *wal, bool shrink) {
    if (wal_fold(wal, shrink) || open_reads_held_by_caller() ||
        (wal->held && clock_steady_us() - wal->held_us < RETRY_US))
        return;
    empty(wal, fold_mode(shrink), &(error){0});
    open_reads_reopen(wal->readers);
}
