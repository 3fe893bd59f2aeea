/* A store that is open for writing. Any thread may call these.
 *
 * One connection makes every write and every WAL checkpoint, and threads take turns at it in the
 * order that they ask. Readers have connections of their own.
 *
 * A commit survives the process at once, and a power cut after store_sync. So does a posted tick,
 * which waits in the backlog (backlog.h). Transactions and readers apply the backlog as they begin,
 * so that they see those ticks as if each had been committed. */
#pragma once

#include "store/sqlite/backlog.h"
#include "store/sqlite/database.h"
#include "store/sqlite/suspects.h"

typedef struct store store;

/* Creates or migrates the file. A second writing process is refused. With `sync_normal`, nobody
 * waits for a commit to reach the disk, except in store_sync_all. */
status store_open(const char *path, bool sync_normal, store **out, error *error);
/* Puts one world's records in SQLite, within a transaction. `inherited` ones were found in a file.
 * STATUS_DAMAGED says that the fault is that world's alone. */
typedef status backlog_applier(database *db, tick_records records, bool inherited, error *error);
/* Call before any other thread uses it. What an earlier writer left is applied if the disk allows,
 * and otherwise stays in the backlog. */
status store_start_backlog(store *store, backlog_applier *apply, error *error);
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
/* A number that grows with every transaction and posted tick. */
uint64_t store_version(store *store);

/* Adds a world's next tick to the backlog, without waiting for the writer. False if the tick needs
 * a transaction instead: it is large, or the disk is short of room or failing. */
bool store_post(store *store, int64_t world, bytes record);
/* Applies the backlog of a world, or of EVERY_WORLD. Call it with no read open. */
status store_apply_backlog(store *store, int64_t world, error *error);
/* As backlog_next_world. */
int64_t store_next_in_backlog(store *store, int64_t after);

/* Waits for a turn at the writing connection, and begins a transaction. */
status store_begin(store *store, database **db, error *error);
/* The same for one that needs only that world's posted ticks, or NO_WORLD's. Leaving the others to
 * gather saves writing the same pages again and again. */
status store_begin_for(store *store, int64_t world, database **db, error *error);
/* The same for one that deletes history, which may use the reserve of a full disk. It goes ahead
 * even if the backlog can't be applied. */
status store_begin_freeing(store *store, database **db, error *error);
/* Ends the turn: commits if `outcome` is fine, else rolls back. Gives the first failure. */
status store_end(store *store, status outcome, error *error);
/* Within a transaction: what it adds to the file, or frees, counts toward that world's size. */
void store_charge(store *store, int64_t world);
/* Within a transaction: goes on to another world's work. It charges what has been done so far,
 * applies that world's backlog, and charges that world from then on. */
status store_turn_to(store *store, int64_t world, error *error);
/* Within a transaction: recovery would make it again, so store_sync needn't wait for it. */
void store_waive_sync(store *store);
/* Whether a transaction that can end early should: another thread is waiting for a turn, or the
 * disk has little room for the log. */
bool store_is_wanted(store *store);
/* One named query, as a transaction. */
status store_run(store *store, const char *query, cells parameters, error *error);
/* Moves the write-ahead log into the file, which is when the file shrinks. What a reader still
 * needs is left for a later commit to move, or for the second, which else does nothing. */
void store_fold_log(store *store);
void store_retry_fold(store *store);

/* Call out of turn, before anyone is told of a change. It returns once the commits so far are on
 * the disk, and threads that wait together share one sync. If it fails, as "not_synced", those
 * commits stand, but nothing more can be written until they have been synced. */
status store_sync(store *store, error *error);
/* The same, for a reply that tells only of posted ticks. Of commits, it waits only for those that
 * had ended at the last store_rely_on_commits, so that other work doesn't hold it up. */
status store_sync_posted(store *store, error *error);
void store_rely_on_commits(store *store);
/* The same for every commit and posted tick, in either mode. */
status store_sync_all(store *store, error *error);

/* A read-only connection for this thread, until it is given back. Giving it back waits until what
 * it may have seen is on the disk, unless syncs are failing; so tell of nothing before that.
 * It lacks the backlog if that can't be applied, or if this thread has a read open already. */
status store_borrow_reader(store *store, database **db, error *error);
/* The same for one that needs only that world's posted ticks, or NO_WORLD's. */
status store_borrow_reader_for(store *store, int64_t world, database **db, error *error);
void store_return_reader(store *store, database *db);
/* The same for a user's SQL: a new connection that serves nobody else, and makes no temporary file.
 * Its reads are the first to give way to the writer, which waits only a moment for them. */
status store_open_guest(store *store, database **db, error *error);
void store_close_guest(store *store, database *db);

/* Call it out of turn, now and then. It syncs the log if much of that waits, which leaves the next
 * checkpoint little to sync; and secures the backlog if that is running out of room. */
void store_write_behind(store *store);

typedef struct {
    error failure;     /* of the last write, if storage was to blame and none has worked since */
    uint64_t failures; /* of such writes, ever */
    bool log_held;
    int64_t file_bytes, log_bytes, free_bytes;
} store_condition;

/* After a failure it tries a small write, so that an idle store is seen to recover. */
void store_examine(store *store, store_condition *out);
