/* The snapshots that this process's readers hold. Each keeps the write-ahead log from being
 * emptied, so the writer can stop new ones from beginning and wait for the rest to end. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Which readers must give their snapshots up. */
typedef enum {
    RECALL_NONE,
    RECALL_REPEATABLE, /* those whose work can be done again */
    RECALL_ALL,
} recall;

typedef struct snapshots {
    pthread_mutex_t mutex;
    pthread_cond_t ended, reopened;
    unsigned count;
    bool closed;
    _Atomic recall recall;
} snapshots;

void snapshots_init(snapshots *snapshots);
void snapshots_free(snapshots *snapshots);

/* A reader calls these around each snapshot, on one thread. The first waits while it is closed. */
void snapshots_enter(snapshots *snapshots);
void snapshots_leave(snapshots *snapshots);
bool snapshots_held_by_caller(void);

/* Lets no more begin, and waits for the rest, recalling them ever more firmly. False if some
 * outlast that. Either way, snapshots_reopen must follow. */
bool snapshots_drain(snapshots *snapshots);
void snapshots_reopen(snapshots *snapshots);
