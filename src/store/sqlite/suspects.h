/* Which worlds keep ending the process. Any thread may call these.
 *
 * A thread says which tick of which world it is computing, in a page of the -lock file that is
 * mapped into memory. That costs no system call, outlives the process however it ends, and goes
 * with the file at a clean stop. The next process reads it, and a world is to blame once:
 * - its thread has crashed or run out of memory twice; or
 * - the process was killed four times running inside one and the same tick of it, as the kernel
 * does when memory is short. A kill from outside seldom lands there even twice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct suspects suspects;

typedef struct {
    int64_t world, tick;
    bool crashed; /* else it was killed */
} culprit;

/* `file` is the lock's. On a disk with no room for the page, nothing outlives the process. */
suspects *suspects_open(int file);
void suspects_close(suspects *suspects);
/* Gives one more world that is to blame, and clears its record. Call before any suspects_begin. */
bool suspects_take_culprit(suspects *suspects, culprit *out);

/* Around computing, and never around a wait. They don't nest. */
void suspects_begin(suspects *suspects, int64_t world, int64_t tick);
void suspects_end(void);
/* The process is about to end on purpose, so whoever is computing isn't the cause. */
void suspects_excuse_all(suspects *suspects);
