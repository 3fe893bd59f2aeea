/* Work that gives way to games' ticks when cores are short. A thread that has lowered its priority
 * can't raise it again, and the threads that it starts have its priority too. */
#pragma once

/* What is added to a thread's niceness. */
typedef enum {
    PRIORITY_LOW = 10,
    PRIORITY_LOWEST = 15,
} priority;

/* Of the calling thread. */
void priority_lower(priority to);
/* Does the work on a thread of its own, and waits for it. If no thread can be started, the calling
 * one does it. */
void priority_run(priority at, void work(void *context), void *context);
