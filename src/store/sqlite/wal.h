/* Keeps the write-ahead log within its bound. Only whoever has the writer's turn may call these. */
#pragma once

#include "store/sqlite/database.h"
#include "store/sqlite/open_reads.h"
#include "store/sqlite/syncer.h"

#define WAL_BOUND_BYTES (INT64_C(64) << 20)
#define WAL_DEFAULT_MAX_BYTES (INT64_C(1) << 30)

typedef struct wal {
    database *writer;
    open_reads *readers;
    syncer *syncer;
    int64_t frame_bytes;
    int64_t max_bytes;    /* while another program holds it */
    int64_t bytes;        /* as of the last commit */
    int64_t copied_bytes; /* its size at the last checkpoint */
    int64_t held_bytes;   /* its size when it last couldn't be emptied, or 0 */
    int64_t held_us;      /* and when that was */
    atomic_bool held;     /* any thread may read this */
} wal;

/* Takes the connection's checkpoints over from SQLite. */
status wal_start(wal *wal, database *writer, open_reads *readers, syncer *syncer, error *error);
/* Call before each transaction. If it fails, nothing may be written. */
status wal_make_room(wal *wal, error *error);
/* Moves the log into the store's file and starts it again, unless a reader is in the way. With
 * `shrink`, the log's own file is cut to nothing. False if there was such a reader. */
bool wal_fold(wal *wal, bool shrink);
/* The same, but this process's readers have to give way. */
void wal_fold_firmly(wal *wal, bool shrink);
