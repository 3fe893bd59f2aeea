/* Writing a recorded world as a tape. Nothing is played, so it needs no plug-ins. */
#pragma once

#include "store/sqlite/database.h"

typedef status tape_sink(void *context, bytes more, error *error);

/* Gives `sink` the whole tape, a piece at a time, and sets the ticks that it has: from the
 * checkpoint before the world's first. It holds no transaction on `db`, whose world may be live. */
status tape_export(database *db, int64_t world, tape_sink *sink, void *context, int64_t *from,
                   int64_t *to, error *error);
