/* Removing many rows and giving their pages back, a transaction at a time. Slices are kept short,
 * so that ticks don't wait for them, and are made smaller until they fit on a full disk. */
#pragma once

#include "store/sqlite/store.h"

typedef struct sweep sweep;

typedef struct {
    /* Removes the next rows, of about `sweep->ticks` ticks; or sets `sweep->emptied`. */
    status (*remove)(database *db, sweep *sweep, error *error);
    int64_t fewest_ticks, most_ticks; /* of a slice, while there is room */
} sweep_kind;

/* A run of slices. It starts as {0}. */
struct sweep {
    int64_t ticks, pages; /* that the next slice removes, and gives back */
    int64_t charged;      /* the world whose size the rows count toward, or 0 */
    bool cramped;         /* a slice didn't fit */
    bool emptied;         /* no rows are left */
    bool pages_wait;      /* to be given back, before any more rows go */
    bool done;
};

status sweep_slice(store *store, const sweep_kind *kind, sweep *sweep, error *error);
