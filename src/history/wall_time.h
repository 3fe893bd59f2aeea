/* From wall-clock time to ticks. */
#pragma once

#include "store/database.h"

/* Reads an RFC 3339 time, as milliseconds since 1970. */
status wall_time_parse(database *db, const char *text, int64_t *ms, error *error);

/* The last of a world's ticks, up to `last_tick`, that was played at or before a time; or -1. */
status wall_time_tick(database *db, int64_t world, int64_t last_tick, int64_t ms, int64_t *tick,
                      error *error);

/* Both together, for an `at` parameter. A time before the world began is STATUS_NOT_FOUND. */
status wall_time_find(database *db, int64_t world, const char *text, int64_t *tick, error *error);
