#include "store/sqlite/open_reads.h"

#include "base/memory.h"
#include "os/clock.h"

static const int64_t patience_us[] = {
    [RECALL_NONE] = 20000,
    [RECALL_REPEATABLE] = 2000000,
    [RECALL_ALL] = 10000000,
};

enum {
    GUEST_PATIENCE_US = 250000
};

static _Thread_local unsigned held_here;

void open_reads_init(open_reads *open_reads) {
    *open_reads = (struct open_reads){0};
    pthread_mutex_init(&open_reads->mutex, NULL);
    clock_cond_init(&open_reads->ended);
    pthread_cond_init(&open_reads->reopened, NULL);
}

void open_reads_free(open_reads *open_reads) {
    pthread_mutex_destroy(&open_reads->mutex);
    pthread_cond_destroy(&open_reads->ended);
    pthread_cond_destroy(&open_reads->reopened);
}

static void enter(open_reads *open_reads, bool guest) {
    pthread_mutex_lock(&open_reads->mutex);
    while (open_reads->closed && !held_here) /* one that the writer waits for can't wait for it */
        pthread_cond_wait(&open_reads->reopened, &open_reads->mutex);
    open_reads->count++;
    open_reads->guests += guest;
    held_here++;
    pthread_mutex_unlock(&open_reads->mutex);
}

static void leave(open_reads *open_reads, bool guest) {
    pthread_mutex_lock(&open_reads->mutex);
    held_here--;
    open_reads->guests -= guest;
    if (--open_reads->count == open_reads->guests)
        pthread_cond_signal(&open_reads->ended);
    pthread_mutex_unlock(&open_reads->mutex);
}

void open_reads_enter(open_reads *open_reads) {
    enter(open_reads, false);
}

void open_reads_leave(open_reads *open_reads) {
    leave(open_reads, false);
}

void open_reads_enter_guest(open_reads *open_reads) {
    enter(open_reads, true);
}

void open_reads_leave_guest(open_reads *open_reads) {
    leave(open_reads, true);
}

bool open_reads_held_by_caller(void) {
    return held_here;
}

static void await_reads(open_reads *open_reads, int64_t deadline_us, int64_t guests_deadline_us) {
    while (open_reads->count) {
        bool only_guests = open_reads->count == open_reads->guests;
        if (!clock_cond_wait(&open_reads->ended, &open_reads->mutex,
                             only_guests ? MIN(deadline_us, guests_deadline_us) : deadline_us))
            return;
    }
}

bool open_reads_drain(open_reads *open_reads) {
    int64_t guests_deadline_us = clock_steady_us() + GUEST_PATIENCE_US;
    pthread_mutex_lock(&open_reads->mutex);
    open_reads->closed = true;
    for (recall level = RECALL_NONE; level <= RECALL_ALL && open_reads->count; level++) {
        open_reads->recall = level;
        await_reads(open_reads, clock_steady_us() + patience_us[level], guests_deadline_us);
    }
    bool drained = open_reads->count == open_reads->guests;
    pthread_mutex_unlock(&open_reads->mutex);
    return drained;
}

void open_reads_reopen(open_reads *open_reads) {
    pthread_mutex_lock(&open_reads->mutex);
    open_reads->closed = false;
    open_reads->recall = RECALL_NONE;
    pthread_cond_broadcast(&open_reads->reopened);
    pthread_mutex_unlock(&open_reads->mutex);
}
