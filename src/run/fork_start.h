/* A fork's beginning: its row, its checkpoint, and its first tick. */
#pragma once

#include "run/live.h"

/* A world as it stood before a tick, played again from its record. */
status fork_restore_before(host *host, database *db, int64_t origin, int64_t tick, world **out,
                           error *error);

/* Adds a world whose state is `before`, and whose first tick is `input`. `patch_ops` of its ops
 * come first and are the patch: if one is rejected, so is the fork. `before` is used up. */
status fork_start(host *host, database *db, int64_t origin, world *before, const tick_input *input,
                  uint32_t patch_ops, int64_t *fork, error *error);
