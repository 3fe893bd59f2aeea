/* Outside an enforced budget, SQLite runs out of memory as the rest does. Left to itself, it gives
 * NULL for a column's text or name, which can't be told from an SQL NULL. */
#include "store/sqlite/heap_budget.h"

#include "base/memory.h"

#include <sqlite3.h>

enum {
    ALLOCATIONS_A_LOOK = 64, /* between calls of must_stop, unless one is large */
    LARGE_BYTES = 4096,
};

static sqlite3_mem_methods usual;
static _Thread_local heap_budget *current;

void heap_budget_use(heap_budget *budget) {
    current = budget;
}

bool heap_budget_enforce(bool enforced) {
    bool before = current && current->enforced;
    if (current)
        current->enforced = enforced;
    return before;
}

bool heap_budget_has_refused(void) {
    return current && current->state != HEAP_GRANTING;
}

static heap_state judge(heap_budget *budget, int64_t size) {
    if (budget->state != HEAP_GRANTING)
        return budget->state;
    if (size > budget->left_bytes)
        return HEAP_SPENT;
    bool looks = size >= LARGE_BYTES || ++budget->asked % ALLOCATIONS_A_LOOK == 0;
    return looks && budget->must_stop(budget->context) ? HEAP_STOPPED : HEAP_GRANTING;
}

bool heap_budget_charge(int64_t size) {
    if (!current)
        return true;
    if (size > 0 && current->enforced && (current->state = judge(current, size)) != HEAP_GRANTING)
        return false;
    current->left_bytes -= size;
    return true;
}

/* The system may give more than was asked for, and that is what freeing it gives back. */
static void *settle(void *memory, int asked) {
    if (current)
        current->left_bytes -= usual.xSize(memory) - asked;
    return memory;
}

static void *take(int size) {
    return heap_budget_charge(size) ? settle(memory_checked(usual.xMalloc(size)), size) : NULL;
}

static void *resize(void *memory, int size) {
    if (current && !heap_budget_charge(size - usual.xSize(memory)))
        return NULL;
    return settle(memory_checked(usual.xRealloc(memory, size)), size);
}

static void give_back(void *memory) {
    if (current)
        current->left_bytes += usual.xSize(memory);
    usual.xFree(memory);
}

void heap_budget_install(void) {
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &usual))
        return;
    sqlite3_mem_methods methods = usual;
    methods.xMalloc = take;
    methods.xRealloc = resize;
    methods.xFree = give_back;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &methods);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* its count has one lock for all threads */
}
