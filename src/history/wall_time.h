/* From wall-clock time to ticks.
 *
 * A recording covers the time from its first tick to its last, or to the present while its world is
 * live; and then one second more, since times are often rounded and clocks differ. */
#pragma once

#include "store/catalogue.h"

#define NO_TIME INT64_MIN

/* Reads an RFC 3339 time, as milliseconds since 1970. */
status wall_time_parse(database *db, const char *text, int64_t *ms, error *error);

/* The last of a world's ticks, up to `last_tick`, that was played at or before a time; or -1. */
status wall_time_tick(database *db, int64_t world, int64_t last_tick, int64_t ms, int64_t *tick,
                      error *error);

bool wall_time_is_past_end(const world_entry *known, int64_t ms);
/* Refuses a range that the recording doesn't reach into, with the times that it has. That is
 * STATUS_NOT_FOUND, or STATUS_GONE before a first tick other than 0. Either bound may be NO_TIME.
 */
status wall_time_check_range(database *db, int64_t world, int64_t since_ms, int64_t until_ms,
                             error *error);
/* Refuses with `what` as the cause, followed by the recording's ticks and times. */
status wall_time_refuse(database *db, int64_t world, status status, const char *code,
                        const char *what, error *error);

/* The tick that stood at an `at` parameter's time, which the recording must cover. */
status wall_time_find(database *db, int64_t world, const char *text, int64_t *tick, error *error);
