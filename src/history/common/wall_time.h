/* From wall-clock time to ticks.
 *
 * A tick has the time that the clock said, so a world's ticks are in order of time only between the
 * clock's steps back. The store lists those, and a lookup bisects each stretch between them.
 *
 * A recording covers the time from its earliest tick to its latest, or to the present while its
 * world is live; and then one second more, since times are often rounded and clocks differ. */
#pragma once

#include "base/array.h"
#include "store/worlds/catalogue.h"

#define NO_TIME INT64_MIN

/* Reads an RFC 3339 time, as milliseconds since 1970. */
status wall_time_parse(database *db, const char *text, int64_t *ms, error *error);

typedef struct {
    int64_t from, to; /* inclusive */
} tick_range;
typedef ARRAY(tick_range) tick_ranges;

/* Appends the ticks of `within` that were played from one time to another, inclusively: in order,
 * and with a gap after each range. Either time may be NO_TIME. */
status wall_time_ranges(database *db, int64_t world, tick_range within, int64_t since_ms,
                        int64_t until_ms, tick_ranges *out, error *error);
/* The tick whose time is the latest at or before `ms`, and the last of those if several have it; or
 * -1. */
status wall_time_tick(database *db, int64_t world, const world_entry *known, int64_t ms,
                      int64_t *tick, error *error);

bool wall_time_is_past_end(const world_entry *known, int64_t ms);
/* Refuses a range that the recording doesn't reach into, with the times that it has. That is
 * STATUS_NOT_FOUND, or STATUS_GONE before a first tick other than 0. Either bound may be NO_TIME.
 */
status wall_time_check_range(database *db, int64_t world, int64_t since_ms, int64_t until_ms,
                             error *error);
/* Refuses with `what` as the cause, followed by the recording's ticks and times. */
status wall_time_refuse(database *db, int64_t world, status status, const char *code,
                        const char *what, error *error);

/* The tick that stood at an `at` parameter's time, which the recording must cover. Beside RFC 3339,
 * it takes what people type: `02:13` or `02:13:45`, in UTC unless a zone follows, on the one day
 * that the recording has that time; or the same with a date before it and a zone after. */
status wall_time_find(database *db, int64_t world, const char *text, int64_t *tick, error *error);
