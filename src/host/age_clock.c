#include "host/age_clock.h"

#include "os/log.h"
#include "os/uuid.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    PASSING_JUMP_MS = 3600000,
    LOGGED_JUMP_MS = 2000,
};

static int64_t uptime_ms(void) {
    return clock_read_us(CLOCK_BOOTTIME) / 1000;
}

/* Where the kernel doesn't say, each start counts as a boot. */
static void read_boot_id(char out[UUID_LENGTH + 1]) {
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file || !fgets(out, UUID_LENGTH + 1, file))
        uuid_make(NULL, out);
    if (file)
        fclose(file);
}

/* Sets the clock to go on from where it was, and says whether that was in this boot. */
static status resume(age_clock *clock, database *db, const char *boot_id, bool *same_boot,
                     error *cause) {
    rows found = database_rows(db, "last_boot", NO_CELLS);
    bool known = rows_next(&found);
    int64_t latest_ms = known ? rows_integer(&found, "began_ms") : clock_wall_ms();
    /* One world's damaged ticks mustn't stop a start, and a clock that is behind ages nothing. */
    database_integer(db, "latest_age_stamp", CELLS(int_cell(clock_wall_ms())), &latest_ms,
                     &(error){0});
    clock->first_ms = known ? rows_integer(&found, "first_ms") : latest_ms + 1;
    clock->at_boot_ms =
        known ? rows_integer(&found, "began_ms") - rows_integer(&found, "uptime_ms") : 0;
    /* A virtual machine that is restored has its old boot's id, but less uptime. */
    *same_boot = known && text_equal(rows_text(&found, "boot_id"), boot_id) &&
                 age_clock_now_ms(clock) >= latest_ms;
    if (!*same_boot)
        clock->at_boot_ms = latest_ms + 1 - uptime_ms();
    return rows_end(&found, cause);
}

status age_clock_start(age_clock *clock, store *store, error *cause) {
    char boot_id[UUID_LENGTH + 1];
    bool same_boot = false;
    database *db;
    read_boot_id(boot_id);
    TRY(store_borrow_reader(store, &db, cause));
    status status = resume(clock, db, boot_id, &same_boot, cause);
    store_return_reader(store, db);
    TRY(status);
    int64_t now_ms = age_clock_now_ms(clock);
    clock->last_skew_ms = clock_wall_ms() - now_ms;
    if (!same_boot) /* if it fails, the next start counts as a boot, which ages nothing early */
        store_run(store, "add_boot",
                  CELLS(int_cell(now_ms), text_cell(boot_id), int_cell(now_ms - clock->at_boot_ms),
                        int_cell(clock->last_skew_ms)),
                  &(error){0});
    age_clock_review(clock, store);
    return STATUS_OK;
}

void age_clock_review(const age_clock *clock, store *store) {
    int64_t skew_ms = clock_wall_ms() - age_clock_now_ms(clock), noted_ms = skew_ms;
    database *db;
    if (store_borrow_reader_for(store, NO_WORLD, &db, &(error){0}))
        return;
    database_integer(db, "last_boot_skew", NO_CELLS, &noted_ms, &(error){0});
    store_return_reader(store, db);
    if (noted_ms - skew_ms >= LOGGED_JUMP_MS) /* if it fails, the next review tries again */
        store_run(store, "lower_boot_skew", CELLS(int_cell(skew_ms)), &(error){0});
}

int64_t age_clock_now_ms(const age_clock *clock) {
    return clock->at_boot_ms + uptime_ms();
}

time_stamp age_clock_stamp(age_clock *clock) {
    int64_t wall_ms = clock_wall_ms(), skew_ms = wall_ms - age_clock_now_ms(clock);
    int64_t jump_ms = skew_ms - atomic_exchange(&clock->last_skew_ms, skew_ms);
    if (imaxabs(jump_ms) >= LOGGED_JUMP_MS)
        log_at(LOG_WARNING, "the wall clock has been set %s by %.0f s",
               jump_ms < 0 ? "back" : "forward", (double)imaxabs(jump_ms) / 1e3);
    return (time_stamp){wall_ms, skew_ms};
}

status age_clock_age(const age_clock *clock, database *db, int64_t made_ms, int64_t wall_ms,
                     int64_t *age_ms, error *error) {
    int64_t now_ms = age_clock_now_ms(clock), wall_now_ms = clock_wall_ms(), skew_then_ms = 0;
    *age_ms = now_ms - made_ms;
    TRY(database_integer(db, "skew_of_boot", CELLS(int_cell(made_ms)), &skew_then_ms, error));
    rows lasting =
        database_rows(db, "lasting_skew", CELLS(int_cell(wall_now_ms - PASSING_JUMP_MS)));
    if (rows_next(&lasting) && rows_cell(&lasting, "skew_ms").kind == CELL_INTEGER) {
        /* Of the readings that there are, the earliest for now and the latest for then. */
        int64_t least_now_ms = MIN(wall_now_ms, now_ms + rows_integer(&lasting, "skew_ms"));
        *age_ms = MAX(*age_ms, least_now_ms - MAX(wall_ms, made_ms + skew_then_ms));
    }
    return rows_end(&lasting, error);
}

time_stamp age_clock_stamp_as(age_clock *clock, int64_t wall_ms) {
    time_stamp now = age_clock_stamp(clock);
    return wall_ms ? (time_stamp){wall_ms, now.skew_ms + wall_ms - now.wall_ms} : now;
}
