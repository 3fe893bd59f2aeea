/* A lock that is given in the order it was asked for. A plain mutex would let a busy thread take it
 * again and again while others wait. */
#pragma once

#include "base/array.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct fair_lock {
    pthread_mutex_t mutex;
    pthread_cond_t passed;
    atomic_uint_fast64_t next_ticket, serving;
    ARRAY(uint64_t) given_up; /* tickets that nobody waits with any more */
} fair_lock;

void fair_lock_init(fair_lock *lock);
void fair_lock_free(fair_lock *lock);
void fair_lock_take(fair_lock *lock);
/* The same, unless a time on the steady clock comes first. */
bool fair_lock_take_by(fair_lock *lock, int64_t deadline_us);
/* Takes it only if nobody has it. */
bool fair_lock_try(fair_lock *lock);
void fair_lock_release(fair_lock *lock);

static inline bool fair_lock_taken(fair_lock *lock) {
    return lock->next_ticket != lock->serving;
}

/* For the holder: whether another thread waits. */
static inline bool fair_lock_wanted(fair_lock *lock) {
    return lock->next_ticket - lock->serving > 1;
}
