/* Deleting a world. It is gone at once; its rows go in slices, so that other worlds' ticks don't
 * wait for them. */
#pragma once

#include "store/sqlite/store.h"

/* STATUS_NOT_FOUND if there is no such world, and STATUS_CONFLICT if it is pinned. With a `cause`,
 * the store remembers that a limit removed it. */
status removal_begin(store *store, int64_t world, const char *cause, error *error);
/* The same for a half-made fork or import, which nothing may still be writing. */
status removal_abandon(store *store, int64_t world, error *error);
/* Removes the rows of every deleted world, and gives their space back. */
status removal_sweep(store *store, error *error);
