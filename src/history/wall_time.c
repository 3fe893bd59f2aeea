#include "history/wall_time.h"

#include "store/catalogue.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    DATE_LENGTH = sizeof "2026-01-31" - 1,
    TIME_LENGTH = sizeof "2026-01-31T02:13:00" - 1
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

status wall_time_find(database *db, int64_t world, const char *text, int64_t *tick, error *error) {
    world_entry known;
    int64_t ms = 0;
    TRY(wall_time_parse(db, text, &ms, error));
    TRY(catalogue_get(db, world, &known, error));
    TRY(wall_time_tick(db, world, known.recorded_tick, ms, tick, error));
    if (known.first_tick && *tick < known.first_tick)
        return FAIL(error, STATUS_GONE, "pruned",
                    "world %" PRId64 " has no tick as early as %s; its first is %" PRId64, world,
                    text, known.first_tick);
    return *tick >= 0 ? STATUS_OK
                      : FAIL(error, STATUS_NOT_FOUND, "unknown_tick",
                             "world %" PRId64 " began after %s", world, text);
}
