/* SQLite's allocator, and a bound on what it may take on one thread. Other threads never notice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HEAP_GRANTING,
    HEAP_SPENT,
    HEAP_STOPPED, /* by `must_stop` */
} heap_state;

typedef struct {
    int64_t left_bytes;
    /* Asked now and then. SQLite allocates in places where it heeds no interrupt, as in planning.
     */
    int (*must_stop)(void *context);
    void *context;
    heap_state state; /* once it has refused anything, it refuses all */
    bool enforced;
    unsigned asked;
} heap_budget;

/* Call before SQLite's first use. */
void heap_budget_install(void);

/* Counts this thread's allocations against the budget, until it is called with NULL. */
void heap_budget_use(heap_budget *budget);
/* Whether allocations may be refused; it gives what that was before. Muster's own queries can't
 * survive a refusal, so enforce it only while SQLite works on a user's statement. */
bool heap_budget_enforce(bool enforced);
/* Counts memory that isn't SQLite's, or with a negative size gives it back. False if refused. */
bool heap_budget_charge(int64_t size);
bool heap_budget_has_refused(void);
