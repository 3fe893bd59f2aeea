/* The clock by which a store's history ages. Setting the wall clock doesn't move it.
 *
 * It counts the machine's uptime, in milliseconds, whether or not Muster runs. After a boot it
 * takes up from the last thing recorded, so it never goes back, and orders all of a store's
 * history. The skew is how far the wall clock is ahead of it.
 *
 * Only the wall clock knows how long the machine was off: that is by how much the skew grew from
 * one boot to the next. It counts toward an age once the wall clock has kept to it for an hour. */
#pragma once

#include "os/clock.h"
#include "store/sqlite/store.h"

typedef struct {
    int64_t at_boot_ms; /* what it would have read as the machine started */
    int64_t first_ms;   /* its first reading in this store; what has no skew is older */
    _Atomic int64_t last_skew_ms;
} age_clock;

/* It works even if the store can't be written. Afterwards any thread may use it. */
status age_clock_start(age_clock *clock, store *store, error *error);
/* Notes the least skew of this boot, which bounds the time off that counts. Call it often. */
void age_clock_review(const age_clock *clock, store *store);
int64_t age_clock_now_ms(const age_clock *clock);
/* The present. It logs a jump of the wall clock since the last stamp. */
time_stamp age_clock_stamp(age_clock *clock);
/* The present, for something that happened at `wall_ms` by another clock; or with 0, by this one.
 */
time_stamp age_clock_stamp_as(age_clock *clock, int64_t wall_ms);
/* How long ago a stamp was certainly made, given its time by this clock and by the wall clock. */
status age_clock_age(const age_clock *clock, database *db, int64_t made_ms, int64_t wall_ms,
                     int64_t *age_ms, error *error);
