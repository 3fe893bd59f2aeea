/* A fork's beginning: its row, its checkpoint, and its first tick. */
#pragma once

#include "fork/fork_edits.h"
#include "host/live.h"

/* A world as it stood before a tick, played again from its record. */
status fork_restore_before(host *host, database *db, int64_t origin, int64_t tick, world **out,
                           error *error);

typedef struct {
    int64_t origin, rules;   /* which may be later than the origin's */
    const tick_input *input; /* its first tick */
    const fork_edits *edits;
    uint32_t edits_at; /* where their ops begin among that tick's */
} fork_beginning;

/* Adds a world whose state is `before`, which is used up. If an edit is rejected, so is the fork.
 */
status fork_start(host *host, database *db, world *before, const fork_beginning *first,
                  int64_t *fork, error *error);
