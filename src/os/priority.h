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
/* Around the work that a game is waiting for, on any thread. */
void priority_begin_urgent(void);
void priority_end_urgent(void);
/* Call often in long work. A thread whose priority is lowered offers its core while any is urgent.
 */
void priority_give_way(void);

/* Does the work on a thread of its own, and waits for it. If no thread can be started, the calling
 * one does it. */
void priority_run(priority at, void work(void *context), void *context);
