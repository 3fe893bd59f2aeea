/* A world's morning page and its map, as one HTML file that needs no daemon and no network. */
#pragma once

#include "store/sqlite/database.h"

/* `from` and `to` are the map's ticks, or -1. By default a short world is whole, and a long one is
 * shown round its worst finding, or at its end. `db` should be in no transaction. */
status offline_report(database *db, int64_t world, int64_t from, int64_t to, buffer *out,
                      error *error);
