#include "history/common/wall_time.h"

#include "os/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

enum {
    DATE_LENGTH = sizeof "2026-01-31" - 1,
    TIME_LENGTH = sizeof "2026-01-31T02:13:00" - 1,
    GRACE_MS = 1000,
    DAY_MS = 24 * 60 * 60 * 1000,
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
    parsed = parsed && rows_next(&found) && rows_cell(&found, "ms").kind == CELL_INTEGER;
    if (parsed)
        *ms = rows_integer(&found, "ms");
    TRY(rows_end(&found, error));
    return parsed ? STATUS_OK
                  : REFUSE(error, "bad_parameter",
                           "expected an RFC 3339 time with its zone, such as 2026-01-31T02:13:00Z, "
                           "got \"%.64s\"",
                           text);
}

/* Splits a range where the clock stepped back. */
static status find_stretches(database *db, int64_t world, tick_range within, tick_ranges *out,
                             error *error) {
    rows steps = database_rows(db, "clock_steps",
                               CELLS(int_cell(world), int_cell(within.from), int_cell(within.to)));
    while (rows_next(&steps)) {
        array_push(*out, (tick_range){within.from, rows_integer(&steps, "tick") - 1});
        within.from = rows_integer(&steps, "tick");
    }
    array_push(*out, within);
    return rows_end(&steps, error);
}

typedef struct {
    int64_t tick, wall_ms;
} timed_tick;

/* The last of a stretch that was played by a time; or else the tick before it, with NO_TIME. */
static status bisect(database *db, int64_t world, tick_range stretch, int64_t ms, timed_tick *out,
                     error *error) {
    for (*out = (timed_tick){stretch.from - 1, NO_TIME}; out->tick < stretch.to;) {
        int64_t middle = (out->tick + stretch.to + 1) / 2;
        rows found = database_rows(db, "get_tick", CELLS(int_cell(world), int_cell(middle)));
        int64_t wall_ms =
            rows_next(&found) ? rows_integer(&found, "wall_ms") : NO_TIME; /* just pruned */
        if (wall_ms > ms)
            stretch.to = middle - 1;
        else
            *out = (timed_tick){middle, wall_ms};
        TRY(rows_end(&found, error));
    }
    return STATUS_OK;
}

static status add_range(database *db, int64_t world, tick_range stretch, int64_t since_ms,
                        int64_t until_ms, tick_ranges *out, error *error) {
    timed_tick before = {stretch.from - 1}, last = {stretch.to};
    if (since_ms != NO_TIME)
        TRY(bisect(db, world, stretch, since_ms - 1, &before, error));
    if (until_ms != NO_TIME)
        TRY(bisect(db, world, stretch, until_ms, &last, error));
    if (last.tick <= before.tick)
        return STATUS_OK;
    if (out->count && array_last(*out)->to == before.tick)
        array_last(*out)->to = last.tick;
    else
        array_push(*out, (tick_range){before.tick + 1, last.tick});
    return STATUS_OK;
}

status wall_time_ranges(database *db, int64_t world, tick_range within, int64_t since_ms,
                        int64_t until_ms, tick_ranges *out, error *error) {
    tick_ranges stretches = {0};
    status status = find_stretches(db, world, within, &stretches, error);
    for (uint32_t i = 0; !status && i < stretches.count; i++)
        status = add_range(db, world, stretches.items[i], since_ms, until_ms, out, error);
    array_free(stretches);
    return status;
}

status wall_time_tick(database *db, int64_t world, const world_entry *known, int64_t ms,
                      int64_t *tick, error *error) {
    tick_ranges stretches = {0};
    timed_tick best = {-1, NO_TIME}, last;
    status status =
        find_stretches(db, world, (tick_range){known->first_tick, known->tick}, &stretches, error);
    for (uint32_t i = 0; !status && i < stretches.count; i++) {
        status = bisect(db, world, stretches.items[i], ms, &last, error);
        if (last.wall_ms != NO_TIME && last.wall_ms >= best.wall_ms)
            best = last;
    }
    array_free(stretches);
    *tick = best.tick;
    return status;
}

bool wall_time_is_past_end(const world_entry *known, int64_t ms) {
    int64_t now_ms = known->finished ? NO_TIME : clock_wall_ms();
    return ms > MAX(known->latest_wall_ms, now_ms) + GRACE_MS;
}

status wall_time_refuse(database *db, int64_t world, status status, const char *code,
                        const char *what, error *error) {
    rows found = database_rows(db, "recorded_times", CELLS(int_cell(world)));
    if (rows_next(&found))
        error_set(error, status, code,
                  "%s: world %" PRId64 " has ticks %" PRId64 " to %" PRId64
                  "%s, played from %s to %s",
                  what, world, rows_integer(&found, "first_tick"), rows_integer(&found, "tick"),
                  rows_integer(&found, "finished") ? "" : " so far", rows_text(&found, "earliest"),
                  rows_text(&found, "latest"));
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
        TRY(wall_time_tick(db, world, &known, until_ms, &tick, error));
    if (tick >= known.first_tick)
        return STATUS_OK;
    return wall_time_refuse(db, world, known.first_tick ? STATUS_GONE : STATUS_NOT_FOUND,
                            known.first_tick ? "pruned" : "unknown_tick",
                            "that time is before the recording's start", error);
}

/* A time as someone typed it, which stands for the whole of its minute or second. */
typedef struct {
    int64_t start_ms, length_ms;
    bool dated; /* if not, it is on some day or other */
} typed_time;

/* It fills in what was left out, and reads that as RFC 3339. */
static status parse_typed(database *db, const char *text, typed_time *out, error *error) {
    text += strspn(text, " ");
    bool dated = strlen(text) > DATE_LENGTH && text[4] == '-' && strchr("Tt ", text[DATE_LENGTH]);
    const char *clock = dated ? text + DATE_LENGTH + 1 : text;
    int length = (int)strspn(clock, "0123456789:."), padding = strcspn(clock, ":") == 1;
    bool to_minute = length + padding == sizeof "02:13" - 1;
    const char *zone = clock + length, *word = zone + strspn(zone, " ");
    if (strcasecmp(word, "UTC") == 0 || (!dated && !*word))
        zone = "Z";
    char whole[64];
    snprintf(whole, sizeof whole, "%.*sT%.*s%.*s%s%s", DATE_LENGTH, dated ? text : "2000-01-01",
             padding, "0", length, clock, to_minute ? ":00" : "", zone);
    *out = (typed_time){.length_ms = to_minute ? 60000 : dated ? 1 : 1000, .dated = dated};
    status status = wall_time_parse(db, whole, &out->start_ms, error);
    return status != STATUS_BAD_INPUT
               ? status
               : REFUSE(error, "bad_parameter",
                        "expected a time of day, such as 02:13, or an RFC 3339 time with its zone, "
                        "such as 2026-01-31T02:13:00Z, got \"%.64s\"",
                        text);
}

static status choose_day(database *db, int64_t world, int64_t earliest_ms, int64_t latest_ms,
                         typed_time *time, error *error) {
    int64_t from_ms = earliest_ms - time->length_ms + 1;
    time->start_ms = from_ms + ((time->start_ms - from_ms) % DAY_MS + DAY_MS) % DAY_MS;
    if (time->start_ms > latest_ms + GRACE_MS)
        return wall_time_refuse(db, world, STATUS_NOT_FOUND, "unknown_tick",
                                "that time of day is outside the recording (it is in UTC, unless a "
                                "zone follows, as in 02:13+01:00)",
                                error);
    if (time->start_ms + DAY_MS <= latest_ms)
        return wall_time_refuse(db, world, STATUS_BAD_INPUT, "ambiguous_time",
                                "the recording has that time on more than one day, so give its "
                                "date too, as in 2026-01-31T02:13Z",
                                error);
    return STATUS_OK;
}

status wall_time_find(database *db, int64_t world, const char *text, int64_t *tick, error *error) {
    world_entry known;
    typed_time time;
    TRY(parse_typed(db, text, &time, error));
    TRY(catalogue_get(db, world, &known, error));
    rows found = database_rows(db, "recorded_times", CELLS(int_cell(world)));
    int64_t earliest_ms = rows_next(&found) ? rows_integer(&found, "earliest_ms") : 0;
    TRY(rows_end(&found, error));
    if (!time.dated)
        TRY(choose_day(db, world, earliest_ms, known.latest_wall_ms, &time, error));
    bool begins_within =
        earliest_ms > time.start_ms && earliest_ms < time.start_ms + time.length_ms;
    int64_t ms = begins_within ? earliest_ms : time.start_ms;
    TRY(wall_time_check_range(db, world, ms, ms, error));
    return wall_time_tick(db, world, &known, ms, tick, error);
}
