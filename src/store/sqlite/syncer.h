/* Puts commits on the disk. SQLite commits without a sync, in the writer's turn; whoever must know
 * that a commit is safe waits here afterwards, out of turn. One of those who wait syncs the log for
 * all of them. Any thread may call these, unless one says otherwise.
 *
 * A failed sync puts the log in doubt. No later sync counts until syncer_mend has worked.
 *
 * The `-ticks` file has a syncer too. That one has no writer, and is given another file instead of
 * being mended. */
#pragma once

#include "store/sqlite/database.h"

#include <pthread.h>

typedef struct syncer {
    database *writer;
    const char *path; /* of the log */
    int log;          /* open throughout, so that it hears of every write that failed; or -1 */
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    uint64_t commit_edges;            /* odd while an awaited commit is under way */
    uint64_t started, synced, needed; /* syncs, by number; the last covers every awaited commit */
    bool busy, folder_synced;
    atomic_bool in_doubt;
    _Atomic int64_t unsynced_bytes; /* that the log has gained since a sync last began */
} syncer;

void syncer_init(syncer *syncer);
void syncer_free(syncer *syncer);
/* The connection must have read the store, so that there is a log. */
status syncer_start(syncer *syncer, database *writer, error *error);
/* Closes its file, if it has one, and owns this one, or with -1 none. What was written to the last
 * counts as synced. */
void syncer_replace_file(syncer *syncer, const char *path, int file);

/* In the writer's turn, around a commit that syncer_await is to wait for. */
void syncer_begin_commit(syncer *syncer);
void syncer_end_commit(syncer *syncer);
/* After any other write that it is to wait for. Gives the number of the sync that will cover it. */
uint64_t syncer_note_write(syncer *syncer);
/* The number of the sync that covers all such commits and writes that have ended. */
uint64_t syncer_needed(syncer *syncer);

/* Waits until each such commit that anyone can have seen is on the disk. False if one is in doubt.
 */
bool syncer_await(syncer *syncer);
/* The same for every commit that has ended. */
bool syncer_flush(syncer *syncer);
/* The same for one sync, by its number. */
bool syncer_reach(syncer *syncer, uint64_t number);

/* Says that a sync made elsewhere failed, or may have. */
void syncer_doubt(syncer *syncer);
/* In the writer's turn, between transactions: ends any doubt, with every commit on the disk. */
status syncer_mend(syncer *syncer, error *error);
