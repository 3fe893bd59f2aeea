/* Keeps the write-ahead log within its bound. Only whoever has the writer's turn may call these. */
#pragma once

#include "store/database.h"
#include "store/snapshots.h"

#define WAL_BOUND_BYTES (INT64_C(64) << 20)
#define WAL_DEFAULT_MAX_BYTES (INT64_C(1) << 30)

typedef struct wal {
    database *writer;
    snapshots *readers;
    int64_t frame_bytes;
    int64_t max_bytes;              /* while another program holds it */
    int64_t bytes;                  /* as of the last commit */
    int64_t copied_bytes;           /* its size at the last checkpoint */
    int64_t held_bytes;             /* its size when it last couldn't be emptied, or 0 */
    int64_t held_us;                /* and when that was */
    atomic_bool held;               /* any thread may read this */
    _Atomic int64_t unsynced_bytes; /* added since wal_write_behind last did anything */
} wal;

/* Takes the connection's checkpoints over from SQLite. */
status wal_start(wal *wal, database *writer, snapshots *readers, error *error);
/* Call before each transaction. If it fails, nothing may be written. */
status wal_make_room(wal *wal, error *error);
/* As store_write_behind. Any thread may call it. */
void wal_write_behind(wal *wal, const char *path);
