/* A lock that is given in the order it was asked for. A plain mutex would let a busy thread take it
 * again and again while others wait. */
#pragma once

#include "base/array.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct turns {
    pthread_mutex_t mutex;
    pthread_cond_t passed;
    atomic_uint_fast64_t next_ticket, serving;
    ARRAY(uint64_t) given_up; /* tickets that nobody waits with any more */
} turns;

void turns_init(turns *turns);
void turns_free(turns *turns);
void turns_take(turns *turns);
/* The same, unless a time on the steady clock comes first. */
bool turns_take_by(turns *turns, int64_t deadline_us);
/* Takes the turn only if nobody has it. */
bool turns_try(turns *turns);
void turns_pass(turns *turns);

static inline bool turns_taken(turns *turns) {
    return turns->next_ticket != turns->serving;
}

/* For the holder: whether another thread waits. */
static inline bool turns_wanted(turns *turns) {
    return turns->next_ticket - turns->serving > 1;
}
