/* The journal has every acknowledged tick, and facts follow it. A reader notes how far the journal
 * goes, asks the writer for the facts, and waits. If there is no writer, or it brings nothing, the
 * reader recovers a copy of its own. `recorded_tick` never falls, so what has come stays. */
#include "cli/reader.h"

#include "cli/recovered_copy.h"
#include "history/common/history.h"
#include "os/clock.h"
#include "os/log.h"
#include "store/sqlite/writer_lock.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/posted.h"

#include <inttypes.h>

enum {
    PATIENCE_US = 5000000, /* with a writer that brings nothing */
    POLL_MS = 50,
};

/* A world whose facts stop short of a tick that the command must cover. */
typedef struct {
    int64_t world, tick, recorded_tick;
} lag;
typedef ARRAY(lag) lag_array;

reader_scope reader_scope_given(const arguments *given) {
    return (reader_scope){{given->numbers[FLAG_WORLD]}, given->numbers[FLAG_SESSION]};
}

reader_scope reader_scope_through(const arguments *given, flag_id last_tick) {
    reader_scope scope = reader_scope_given(given);
    scope.bounded = given->texts[last_tick];
    scope.last_tick = given->numbers[last_tick];
    return scope;
}

/* Nobody will write the rest of a world that is set aside, unless this command has its plug-in. */
static bool is_past_help(const arguments *given, const rows *lagging) {
    const char *cause = rows_text(lagging, "set_aside");
    return cause && !(text_equal(cause, "unavailable") && given->texts[FLAG_PLUGIN]);
}

/* One such world doesn't stop a question about them all, but no part of it may pass for the whole.
 */
static status pass_over(const rows *lagging, bool named, error *error) {
    (void)FAIL(error, STATUS_FAILED, "set_aside",
               "world %" PRId64 " is set aside, so it can be read only through tick %" PRId64
               ": %s",
               rows_integer(lagging, "id"), rows_integer(lagging, "recorded_tick"),
               rows_text(lagging, "set_aside_detail"));
    if (!named)
        log_line("warning: %s", error->message);
    return named ? error->status : STATUS_OK;
}

static status find_lags(const arguments *given, database *db, reader_scope scope, lag_array *out,
                        error *error) {
    for (size_t i = 0; i < COUNT_OF(scope.worlds); i++)
        if (scope.worlds[i] > 0)
            TRY(catalogue_get(db, scope.worlds[i], &(world_entry){0}, error));
    session_place place;
    if (scope.session_id > 0 && scope.worlds[0] < 1) {
        if (history_locate_session(db, scope.session_id, &place, error))
            scope.bounded = false; /* it may be among the facts that any world lacks */
        else
            scope.worlds[0] = place.world;
    }
    rows found = database_rows(db, "lagging_worlds",
                               CELLS(int_cell_if(scope.worlds[0] > 0, scope.worlds[0]),
                                     int_cell(scope.worlds[1]),
                                     int_cell(scope.bounded ? scope.last_tick : INT64_MAX)));
    status status = STATUS_OK;
    while (!status && rows_next(&found))
        if (is_past_help(given, &found))
            status = pass_over(&found, scope.worlds[0] > 0, error);
        else
            array_push(*out, (lag){rows_integer(&found, "id"), rows_integer(&found, "tick"),
                                   rows_integer(&found, "recorded_tick")});
    return rows_end_after(&found, status, error);
}

/* Drops the worlds that have caught up or been deleted, and says whether any has moved. */
static status review(database *db, lag_array *lags, bool *moved, error *error) {
    for (uint32_t i = lags->count; i--;) {
        lag *each = &lags->items[i];
        int64_t recorded_tick = INT64_MAX;
        TRY(database_integer(db, "get_recorded_tick", CELLS(int_cell(each->world)), &recorded_tick,
                             error));
        *moved |= recorded_tick > each->recorded_tick;
        each->recorded_tick = recorded_tick;
        if (recorded_tick >= each->tick)
            array_remove(*lags, i);
    }
    return STATUS_OK;
}

/* Swaps `*db` for the store as it stands now. */
static status refresh(const arguments *given, database **db, error *error) {
    database_close(*db);
    *db = NULL;
    return posted_open_frozen(cli_db_path(given), FORMAT_UPGRADED, db, error);
}

/* Waits while there is a writer that makes progress. `*writing` is whether there still is one. */
static status await_writer(const arguments *given, database **db, lag_array *lags, bool *writing,
                           error *error) {
    writer_watch watch = writer_watch_open(sqlite3_db_filename(database_handle(*db), "main"));
    EACH (each, *lags)
        writer_watch_ask(watch, each->world);
    status status;
    for (int64_t moved_us = clock_steady_us();; sqlite3_sleep(POLL_MS)) {
        bool moved = false;
        *writing = writer_watch_sees_writer(watch); /* first, as one that stops writes all it has */
        if (!(status = refresh(given, db, error)))
            status = review(*db, lags, &moved, error);
        if (moved)
            moved_us = clock_steady_us();
        if (status || !lags->count || !*writing || clock_steady_us() - moved_us > PATIENCE_US)
            break;
    }
    writer_watch_close(watch);
    return status;
}

static status refuse_lag(const lag *first, const char *cause, error *error) {
    return FAIL(error, STATUS_FAILED, "facts_behind",
                "world %" PRId64 " has acknowledged tick %" PRId64
                ", but its history is written only through tick %" PRId64 ": %s",
                first->world, first->tick, first->recorded_tick, cause);
}

/* Swaps `*db` for a recovered copy of it. */
static status recover(const arguments *given, database **db, lag_array *lags, error *cause) {
    database *copy;
    error failure;
    if (recovered_copy_open(*db, &given->plugins, &copy, &failure)) {
        error_set(&failure, failure.status, failure.code,
                  "no copy could be made to rebuild the rest in (%s); `muster serve` rebuilds it "
                  "in place",
                  failure.message);
        return refuse_lag(lags->items, failure.message, cause);
    }
    database_close(*db);
    *db = copy;
    TRY(review(copy, lags, &(bool){0}, cause));
    return lags->count ? refuse_lag(lags->items,
                                    "the rest can't be rebuilt from its journal here. If that "
                                    "needs a plug-in, give it with --plugin",
                                    cause)
                       : STATUS_OK;
}

static status catch_up(const arguments *given, reader_scope scope, database **db, lag_array *lags,
                       error *error) {
    static const char stalled[] = "the process that writes to the store is stopped, or can't write";
    bool writing;
    TRY(await_writer(given, db, lags, &writing, error));
    if (!lags->count)
        return STATUS_OK;
    if (writing && scope.shortfall)
        return refuse_lag(lags->items, stalled, error);
    log_line("note: %s, so the last ticks of world %" PRId64 "%s are rebuilt in a temporary copy",
             writing ? stalled : "nothing is writing to the store", lags->items[0].world,
             lags->count > 1 ? " and of others" : "");
    return recover(given, db, lags, error);
}

status reader_open(const arguments *given, reader_scope scope, database **out, error *error) {
    lag_array lags = {0};
    TRY(posted_open_frozen(cli_db_path(given), FORMAT_UPGRADED, out, error));
    status status = find_lags(given, *out, scope, &lags, error);
    if (!status && lags.count && (status = catch_up(given, scope, out, &lags, error)) &&
        scope.shortfall && *out) {
        *scope.shortfall = *error;
        status = STATUS_OK;
    }
    array_free(lags);
    if (status)
        database_close(*out);
    return status;
}
