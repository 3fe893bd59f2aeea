/* A store that is open for writing. Any thread may call these.
 *
 * One connection makes every write and every WAL checkpoint, and threads take turns at it in the
 * order that they ask. Readers have connections of their own.
 *
 * A commit survives the process at once, and a power cut after store_sync. */
#pragma once

#include "store/sqlite/database.h"
#include "store/sqlite/suspects.h"

typedef struct store store;

/* Creates or migrates the file. A second writing process is refused. With `sync_normal`, nobody
 * waits for a commit to reach the disk, except in store_sync_all. */
status store_open(const char *path, bool sync_normal, store **out, error *error);
/* Nothing may be using it. */
void store_close(store *store);

/* How large the write-ahead log may grow while another program holds it. See wal.c. */
void store_limit_log(store *store, int64_t max_bytes);
/* Whether one holds it now. */
bool store_log_is_held(store *store);
/* Whether another process waits for a world's facts; or with 0, for any world's. */
bool store_is_awaited(store *store, int64_t world);
/* Who was computing when its last writers ended. */
suspects *store_suspects(store *store);
/* A number that grows with every transaction. */
uint64_t store_version(store *store);

/* Waits for a turn at the writing connection, and begins a transaction. */
status store_begin(store *store, database **db, error *error);
/* The same for one that deletes history, which may use the reserve of a full disk. */
status store_begin_freeing(store *store, database **db, error *error);
/* Ends the turn: commits if `outcome` is fine, else rolls back. Gives the first failure. */
status store_end(store *store, status outcome, error *error);
/* Within a transaction: what it adds to the file, or frees, counts toward that world's size. */
void store_charge(store *store, int64_t world);
/* Within a transaction: recovery would make it again, so store_sync needn't wait for it. */
void store_waive_sync(store *store);
/* Whether a transaction that can end early should: another thread is waiting for a turn, or the
 * disk has little room for the log. */
bool store_is_wanted(store *store);
/* One named query, as a transaction. */
status store_run(store *store, const char *query, cells parameters, error *error);
/* Moves the write-ahead log into the file, which is when the file shrinks. What a reader still
 * needs is left for a later commit to move. */
void store_fold_log(store *store);

/* Call out of turn, before anyone is told of a change. It returns once the commits so far are on
 * the disk, and threads that wait together share one sync. If it fails, as "not_synced", those
 * commits stand, but nothing more can be written until they have been synced. */
status store_sync(store *store, error *error);
/* The same for every commit, in either mode. */
status store_sync_all(store *store, error *error);

/* A read-only connection for this thread, until it is given back. Giving it back waits until what
 * it may have seen is on the disk, unless syncs are failing; so tell of nothing before that. */
status store_borrow_reader(store *store, database **db, error *error);
void store_return_reader(store *store, database *db);
/* The same for a user's SQL: a new connection that serves nobody else, and makes no temporary file.
 * Its reads are the first to give way to the writer, which waits only a moment for them. */
status store_open_guest(store *store, database **db, error *error);
void store_close_guest(store *store, database *db);

/* Syncs the log, if much of it waits. Call it out of turn: the sync of the next checkpoint, which
 * holds up ticks, then has little left to do. */
void store_write_behind(store *store);

typedef struct {
    error failure;     /* of the last write, if storage was to blame and none has worked since */
    uint64_t failures; /* of such writes, ever */
    bool log_held;
    int64_t file_bytes, log_bytes, free_bytes;
} store_condition;

/* After a failure it tries a small write, so that an idle store is seen to recover. */
void store_examine(store *store, store_condition *out);
