#include "history/wall_time.h"

#include "store/clock.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    DATE_LENGTH = sizeof "2026-01-31" - 1,
    TIME_LENGTH = sizeof "2026-01-31T02:13:00" - 1,
    GRACE_MS = 1000,
};

status wall_time_parse(database *db, const char *text, int64_t *ms, error *error) {
    /* SQLite also takes a bare number, "now", and a time with no zone, which would be a guess. */
    char upper[48] = {0};
    size_t length = strlen(text);
    for (size_t i = 0; i < MIN(length, sizeof upper - 1);
         i++) /* a query string makes '+' a space */
        upper[i] =
            (char)(text[i] == ' ' && i > DATE_LENGTH ? '+' : toupper((unsigned char)text[i]));
    bool parsed = length < sizeof upper && length > TIME_LENGTH && upper[4] == '-' &&
                  strpbrk(upper + TIME_LENGTH, "Z+-");
    rows found = database_rows(db, "parse_time", CELLS(text_cell(upper)));
    parsed = parsed && rows_next(&found) && rows_cell(&found, 0).kind == CELL_INTEGER;
    if (parsed)
        *ms = rows_integer(&found, 0);
    TRY(rows_end(&found, error));
    return parsed ? STATUS_OK
                  : REFUSE(error, "bad_parameter",
                           "expected an RFC 3339 time with its zone, such as 2026-01-31T02:13:00Z, "
                           "got \"%.64s\"",
                           text);
}

status wall_time_tick(database *db, int64_t world, int64_t last_tick, int64_t ms, int64_t *tick,
                      error *error) {
    for (*tick = -1; *tick < last_tick;) {
        int64_t middle = (*tick + last_tick + 1) / 2;
        rows found = database_rows(db, "get_tick", CELLS(int_cell(world), int_cell(middle)));
        if (rows_next(&found) && rows_integer(&found, 2) > ms)
            last_tick = middle - 1;
        else
            *tick = middle;
        TRY(rows_end(&found, error));
    }
    return STATUS_OK;
}

bool wall_time_is_past_end(const world_entry *known, int64_t ms) {
    int64_t now_ms = known->finished ? NO_TIME : clock_wall_ms();
    return ms > MAX(known->last_wall_ms, now_ms) + GRACE_MS;
}

status wall_time_refuse(database *db, int64_t world, status status, const char *code,
                        const char *what, error *error) {
    rows found = database_rows(db, "recorded_times", CELLS(int_cell(world)));
    if (rows_next(&found))
        error_set(
            error, status, code,
            "%s: world %" PRId64 " has ticks %" PRId64 " to %" PRId64 "%s, played from %s to %s",
            what, world, rows_integer(&found, 0), rows_integer(&found, 1),
            rows_integer(&found, 2) ? "" : " so far", rows_text(&found, 3), rows_text(&found, 4));
    else
        error_set(error, status, code, "%s", what);
    TRY(rows_end(&found, error));
    return status;
}

status wall_time_check_range(database *db, int64_t world, int64_t since_ms, int64_t until_ms,
                             error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    if (wall_time_is_past_end(&known, since_ms))
        return wall_time_refuse(db, world, STATUS_NOT_FOUND, "unknown_tick",
                                known.finished ? "that time is after the recording's end"
                                               : "that time is still to come",
                                error);
    int64_t tick = known.first_tick;
    if (until_ms != NO_TIME)
        TRY(wall_time_tick(db, world, known.first_tick, until_ms, &tick, error));
    if (tick >= known.first_tick)
        return STATUS_OK;
    return wall_time_refuse(db, world, known.first_tick ? STATUS_GONE : STATUS_NOT_FOUND,
                            known.first_tick ? "pruned" : "unknown_tick",
                            "that time is before the recording's start", error);
}

status wall_time_find(database *db, int64_t world, const char *text, int64_t *tick, error *error) {
    world_entry known;
    int64_t ms = 0;
    TRY(wall_time_parse(db, text, &ms, error));
    TRY(wall_time_check_range(db, world, ms, ms, error));
    TRY(catalogue_get(db, world, &known, error));
    return wall_time_tick(db, world, known.tick, ms, tick, error);
}
