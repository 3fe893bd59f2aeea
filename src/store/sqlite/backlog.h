/* The backlog: posted ticks that are in the `-ticks` file and in memory, and not yet in SQLite.
 * Adding one needs no turn at the writer. Any thread may call these, unless one says otherwise.
 *
 * A record is *secured* once SQLite has it and has synced it. Only then is its place in the file
 * used again, or the file removed. A file that has failed, or that an earlier writer left, is
 * *retired*: it takes no more, and is removed once all of it is secured. */
#pragma once

#include "store/sqlite/syncer.h"
#include "store/sqlite/tick_file.h"

enum {
    EVERY_WORLD = 0,
    NO_WORLD = -1,
};

typedef struct {
    tick_record record; /* which owns its content */
    enum {
        RECORD_WRITING,
        RECORD_WAITING,
        RECORD_TAKEN, /* by the transaction that is under way */
    } state;
    uint64_t sync; /* the file's that covers it */
    bool stuck;    /* its world's rows are damaged, so it doesn't count as of EVERY_WORLD */
} backlog_entry;

typedef struct backlog {
    const char *store_path;
    char *path; /* NULL until it is started */
    bool durable;
    syncer syncer;
    _Atomic uint64_t stuck_worlds; /* ever */
    pthread_mutex_t mutex;         /* for the rest */
    tick_file file;
    bool retired;
    bool inherited;               /* its records are an earlier writer's */
    ARRAY(backlog_entry) entries; /* by serial */
    uint64_t serial, secured;     /* the last that was given; the last of an unbroken run */
    uint64_t shown_sync;          /* which covers every record that a transaction has taken */
    size_t offset;                /* of the next record */
    int half;                     /* of the file, that it is in */
    uint64_t other_half_serial;   /* of the last record in the other */
} backlog;

void backlog_init(backlog *backlog);
/* Takes over what an earlier writer left. Unless it is `durable`, nobody waits for its syncs. */
status backlog_start(backlog *backlog, const char *store_path, bool durable, error *error);
/* Removes the file if all of it is secured. */
void backlog_free(backlog *backlog);

/* False if it can't take the record now, and then nothing has changed. One thread at a time may add
 * a given world's. */
bool backlog_add(backlog *backlog, int64_t world, bytes content);
/* Whether it has records of a world, of EVERY_WORLD or of NO_WORLD. */
bool backlog_has(backlog *backlog, int64_t world);
/* The first world after that one of which it has records, or 0. */
int64_t backlog_next_world(backlog *backlog, int64_t after);

typedef struct {
    ARRAY(tick_record) records; /* sorted; the caller frees the array */
    bool inherited;
} backlog_batch;

/* In the writer's turn: the records that a transaction is to put in SQLite. They last until it
 * ends, and are dropped if it was committed. */
backlog_batch backlog_take(backlog *backlog, int64_t world);
void backlog_note_stuck(backlog *backlog, int64_t world);
void backlog_end_transaction(backlog *backlog, bool committed);

/* Waits until the file is synced as far as any record that has been added, or only as far as those
 * that a reader of SQLite can have seen. False if that failed; they must then be secured. */
bool backlog_await(backlog *backlog);
bool backlog_await_shown(backlog *backlog);
/* Syncs the file, whether or not it is durable. */
bool backlog_flush(backlog *backlog);

/* Whether its records should be secured soon, for the sake of those to come. */
bool backlog_wants_securing(backlog *backlog);
/* Take a mark before syncing SQLite's log, and note it once that has worked. */
uint64_t backlog_mark(backlog *backlog);
void backlog_note_secured(backlog *backlog, uint64_t mark);
