#include "store/snapshots.h"

#include "store/clock.h"

static const int64_t patience_us[] = {
    [RECALL_NONE] = 20000,
    [RECALL_REPEATABLE] = 2000000,
    [RECALL_ALL] = 10000000,
};

static _Thread_local unsigned held_here;

void snapshots_init(snapshots *snapshots) {
    *snapshots = (struct snapshots){0};
    pthread_mutex_init(&snapshots->mutex, NULL);
    clock_cond_init(&snapshots->ended);
    pthread_cond_init(&snapshots->reopened, NULL);
}

void snapshots_free(snapshots *snapshots) {
    pthread_mutex_destroy(&snapshots->mutex);
    pthread_cond_destroy(&snapshots->ended);
    pthread_cond_destroy(&snapshots->reopened);
}

void snapshots_enter(snapshots *snapshots) {
    pthread_mutex_lock(&snapshots->mutex);
    while (snapshots->closed && !held_here) /* one that the writer waits for can't wait for it */
        pthread_cond_wait(&snapshots->reopened, &snapshots->mutex);
    snapshots->count++;
    held_here++;
    pthread_mutex_unlock(&snapshots->mutex);
}

void snapshots_leave(snapshots *snapshots) {
    pthread_mutex_lock(&snapshots->mutex);
    held_here--;
    if (!--snapshots->count)
        pthread_cond_signal(&snapshots->ended);
    pthread_mutex_unlock(&snapshots->mutex);
}

bool snapshots_held_by_caller(void) {
    return held_here;
}

bool snapshots_drain(snapshots *snapshots) {
    pthread_mutex_lock(&snapshots->mutex);
    snapshots->closed = true;
    for (recall level = RECALL_NONE; level <= RECALL_ALL && snapshots->count; level++) {
        int64_t deadline_us = clock_steady_us() + patience_us[level];
        snapshots->recall = level;
        while (snapshots->count &&
               clock_cond_wait(&snapshots->ended, &snapshots->mutex, deadline_us))
            continue;
    }
    bool drained = !snapshots->count;
    pthread_mutex_unlock(&snapshots->mutex);
    return drained;
}

void snapshots_reopen(snapshots *snapshots) {
    pthread_mutex_lock(&snapshots->mutex);
    snapshots->closed = false;
    snapshots->recall = RECALL_NONE;
    pthread_cond_broadcast(&snapshots->reopened);
    pthread_mutex_unlock(&snapshots->mutex);
}
