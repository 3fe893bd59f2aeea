/* Niceness only sets a thread's share of the cores. However small that is, the kernel may leave it
 * running until its next timer tick, some milliseconds off, while a game's thread waits. So a
 * lowered thread also asks for a long time slice, which from Linux 6.12 on lets a thread that wakes
 * take its core; and it offers its core to a thread that has slept too briefly to be owed one. */
#define _GNU_SOURCE /* NOLINT: for SCHED_BATCH */
#include "os/priority.h"

#include "base/memory.h"
#include "os/clock.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SLICE_NS = 3000000,
    OFFER_US = 100, /* at least, between a thread's offers of its core */
    AWAY_PARTS = 8, /* and one of these of the time that the last cost it, so it can't starve */
};

static atomic_uint urgent;
static _Thread_local bool lowered;

typedef struct {
    priority at;
    void (*work)(void *);
    void *context;
} lowered_call;

/* The kernel's sched_attr, which older C libraries don't declare. */
typedef struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t niceness;
    uint32_t rank;
    uint64_t slice_ns, deadline_ns, period_ns;
} scheduling;

/* Any policy but the usual was someone's choice, and stays. */
static void lengthen_slice(void) {
    scheduling own = {0};
    if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) || own.policy != SCHED_OTHER)
        return;
    own.policy = SCHED_BATCH;
    own.slice_ns = MAX(2 * own.slice_ns, (uint64_t)SLICE_NS);
    syscall(SYS_sched_setattr, 0, &own, 0);
}

/* Linux's niceness is a thread's. */
void priority_lower(priority to) {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + (int)to);
    lengthen_slice();
    lowered = true;
}

void priority_begin_urgent(void) {
    urgent++;
}

void priority_end_urgent(void) {
    urgent--;
}

void priority_give_way(void) {
    static _Thread_local int64_t next_us;
    if (!lowered || !urgent)
        return;
    int64_t left_us = clock_steady_us();
    if (left_us < next_us)
        return;
    sched_yield();
    int64_t back_us = clock_steady_us();
    next_us = back_us + MAX((back_us - left_us) / AWAY_PARTS, (int64_t)OFFER_US);
}

static void *call_lowered(void *context) {
    const lowered_call *call = context;
    priority_lower(call->at);
    call->work(call->context);
    return NULL;
}

void priority_run(priority at, void work(void *context), void *context) {
    pthread_t thread;
    lowered_call call = {at, work, context};
    if (pthread_create(&thread, NULL, call_lowered, &call))
        work(context);
    else
        pthread_join(thread, NULL);
}
