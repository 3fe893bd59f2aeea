/* SQLite starts its log again only at a moment when nobody reads from it, and overlapping readers
 * may never leave one. So the writer makes one: no transaction begins on a log that has reached its
 * bound until this process's readers have been drained and the log emptied. The log is thus never
 * larger than the bound and one transaction.
 *
 * Another program's reader can't be drained. Ticks matter more than tidiness, so the log then
 * grows, but only to `max_bytes`, and there writes are refused until that reader ends. */
#include "store/wal.h"

#include "store/clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    FRAME_HEADER_BYTES = 24,
    CHECKPOINTS_A_BOUND = 2,
    WRITE_BEHIND_BYTES = 4 << 20,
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

static int note_commit(void *context, sqlite3 *handle, const char *name, int frames) {
    wal *log = context;
    if (frames * log->frame_bytes <= log->bytes)
        note_restart(log);
    log->unsynced_bytes += frames * log->frame_bytes - log->bytes;
    log->bytes = frames * log->frame_bytes;
    if (log->bytes - log->copied_bytes >= bound_of(log) / CHECKPOINTS_A_BOUND) {
        log->copied_bytes = log->bytes;
        /* The commit stands whatever comes of this, and a lasting fault shows at the bound. */
        sqlite3_wal_checkpoint_v2(handle, name, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    }
    return SQLITE_OK;
}

status wal_start(wal *wal, database *writer, snapshots *readers, error *error) {
    *wal = (struct wal){writer, readers, .max_bytes = WAL_DEFAULT_MAX_BYTES};
    TRY(database_integer(writer, "page_size", NO_CELLS, &wal->frame_bytes, error));
    wal->frame_bytes += FRAME_HEADER_BYTES;
    sqlite3_wal_hook(database_handle(writer), note_commit, wal);
    return STATUS_OK;
}

/* SQLite keeps no lock on the log's own file, so closing another descriptor of it drops none. */
void wal_write_behind(wal *wal, const char *path) {
    if (wal->unsynced_bytes < WRITE_BEHIND_BYTES)
        return;
    wal->unsynced_bytes = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        fdatasync(file); /* a failure shows in SQLite's own sync too */
        close(file);
    }
}

static status empty(wal *wal, error *error) {
    sqlite3 *handle = database_handle(wal->writer);
    if (!snapshots_drain(wal->readers))
        return FAIL(error, STATUS_BUSY, "busy", "a query is holding the write-ahead log");
    sqlite3_busy_timeout(handle, OUTSIDER_WAIT_MS);
    int code = sqlite3_wal_checkpoint_v2(handle, "main", SQLITE_CHECKPOINT_RESTART, NULL, NULL);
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
    if (is_due(wal) && !snapshots_held_by_caller()) {
        status status = empty(wal, error);
        snapshots_reopen(wal->readers);
        TRY(status);
    }
    if (wal->bytes < wal->max_bytes)
        return STATUS_OK;
    return FAIL(error, STATUS_BUSY, "log_full",
                "the write-ahead log is at its limit of %" PRId64
                " MiB (--max-log), because another program keeps a read of the store open",
                wal->max_bytes >> 20);
}
