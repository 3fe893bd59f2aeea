/* The read transactions that this process has open. Each keeps the write-ahead log from being
 * emptied, so the writer can stop new ones from beginning and wait for the rest to end. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Which readers must end their reads. */
typedef enum {
    RECALL_NONE,
    RECALL_REPEATABLE, /* those whose work can be done again */
    RECALL_ALL,
} recall;

typedef struct open_reads {
    pthread_mutex_t mutex;
    pthread_cond_t ended, reopened;
    unsigned count, guests; /* the first includes the second */
    bool closed;
    _Atomic recall recall;
} open_reads;

void open_reads_init(open_reads *open_reads);
void open_reads_free(open_reads *open_reads);

/* A reader calls these around each read, on one thread. The first waits while it is closed. */
void open_reads_enter(open_reads *open_reads);
void open_reads_leave(open_reads *open_reads);
/* A guest runs a user's SQL, which may be slow to heed a recall: one call of a function can't be
 * interrupted. So a drain soon stops waiting for it, and leaves it as it would another program. */
void open_reads_enter_guest(open_reads *open_reads);
void open_reads_leave_guest(open_reads *open_reads);
bool open_reads_held_by_caller(void);

/* Lets no more begin, and waits for the rest, recalling them ever more firmly. False if any but
 * guests outlast that. Either way, open_reads_reopen must follow. */
bool open_reads_drain(open_reads *open_reads);
void open_reads_reopen(open_reads *open_reads);
