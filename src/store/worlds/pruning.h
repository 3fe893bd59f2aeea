/* Cutting a world's history at a checkpoint.
 *
 * A cut is one commit, which moves `first_tick`; from then on nothing shows the earlier rows. They
 * are swept away afterwards in slices, and the store notes how far that has come, so any later
 * writer can finish it. What remains is what a clip of the same ticks would hold. */
#pragma once

#include "store/sqlite/sweep.h"

/* Why history was cut, as the record names it. */
#define CUT_BY_REQUEST "request"
#define CUT_BY_SIZE "max_size"
#define CUT_BY_AGE "keep"

/* The ticks that a cut took: from `from` up to, but not including, `first_tick`. */
typedef struct {
    int64_t from, first_tick;
} cut_ticks;

/* Cuts at the last checkpoint that takes no tick from `before` on, and leaves a recorded one. With
 * no such checkpoint it takes nothing. STATUS_CONFLICT for a pinned world or an unfinished fork. */
status pruning_cut(store *store, int64_t world, int64_t before, const char *cause, cut_ticks *out,
                   error *error);

/* Removes some of the rows that cuts have left, and gives their pages back. */
status pruning_sweep_slice(store *store, sweep *sweep, error *error);
