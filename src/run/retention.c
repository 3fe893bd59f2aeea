/* History goes a piece at a time, the one that ended longest ago first. A piece is a world's ticks
 * through a checkpoint, or all that is left of a finished world. The ticks since a live world's
 * last checkpoint are never a piece, nor is anything of a pinned world.
 *
 * Ticks are never refused or held back for a limit. The file stays near its limit because pruning
 * begins short of it, and takes its turns at the store like any writer. */
#include "run/retention.h"

#include "run/live.h"
#include "run/log.h"
#include "run/prune.h"
#include "store/clock.h"
#include "store/pruning.h"

#include <inttypes.h>

enum {
    HEADROOM_PARTS = 10, /* pruning begins a tenth short of the limit */
    SIZE_POLL_US = 25000,
    AGE_POLL_US = 1000000,
    RETRY_US = 5000000,
    REST_PER_SEARCH = 20, /* times as long as a search that found nothing took */
};

/* After this long within its limit, it is news again that a store can't be kept there. */
#define QUIET_US INT64_C(3600000000)

typedef struct {
    int64_t world;      /* 0 if there is none */
    int64_t checkpoint; /* that it ends on, or -1 for the rest of a finished world */
    int64_t ended_ms;
} piece;

typedef struct {
    int64_t bytes;
    piece oldest;
    const char *cause; /* for which it must go, or NULL */
} survey;

static status find_oldest(database *db, const retention_limits *limits, piece *out, error *error) {
    rows found =
        database_rows(db, "oldest_history",
                      CELLS(int_cell(limits->spared_world), int_cell(limits->spared_whole)));
    if (rows_next(&found))
        *out = (piece){rows_integer(&found, 0),
                       rows_cell(&found, 1).kind ? rows_integer(&found, 1) : -1,
                       rows_integer(&found, 2)};
    return rows_end(&found, error);
}

static status look(database *db, const retention_limits *limits, survey *out, error *error) {
    TRY(database_integer(db, "store_bytes", NO_CELLS, &out->bytes, error));
    bool large =
        limits->max_bytes && out->bytes > limits->max_bytes - limits->max_bytes / HEADROOM_PARTS;
    if (large || limits->keep_ms)
        TRY(find_oldest(db, limits, &out->oldest, error));
    bool old = limits->keep_ms && out->oldest.ended_ms < clock_wall_ms() - limits->keep_ms;
    out->cause = !out->oldest.world ? NULL : old ? CUT_BY_AGE : large ? CUT_BY_SIZE : NULL;
    return STATUS_OK;
}

static status take_survey(host *host, survey *out, error *error) {
    database *db;
    *out = (survey){0};
    TRY(store_borrow_reader(host->store, &db, error));
    status status = look(db, &host->retention.limits, out, error);
    store_return_reader(host->store, db);
    return status;
}

static status take_piece(host *host, piece oldest, const char *cause, error *error) {
    status status = oldest.checkpoint < 0
                        ? host_remove_world(host, oldest.world, cause, error)
                        : prune_cut(host, oldest.world, oldest.checkpoint + 1, cause, error);
    if (!status && oldest.checkpoint < 0)
        log_at(LOG_INFO, "world %" PRId64 " was removed, by %s", oldest.world,
               catalogue_cause_words(cause));
    /* It may have been pinned or deleted since the survey, and then the next finds another. */
    bool changed = status == STATUS_CONFLICT || status == STATUS_NOT_FOUND || status == STATUS_GONE;
    return changed ? STATUS_OK : status;
}

static void note_if_stuck(host *host, int64_t bytes) {
    if (!host->retention.limits.max_bytes || bytes <= host->retention.limits.max_bytes)
        return;
    int64_t now_us = clock_steady_us(), before_us = host->retention.stuck_us;
    host->retention.stuck_us = now_us;
    if (!before_us || now_us - before_us > QUIET_US)
        log_at(LOG_WARNING,
               "the store has %" PRId64 " bytes, past --max-size, but all that is left is pinned "
               "or is needed by a running world; recording goes on",
               bytes);
}

/* `*search_us` is how long it took to find that there is no more to take. */
static status apply(host *host, int64_t *search_us, error *error) {
    /* Rows that await a sweep take space, so nothing is chosen until one has been made. */
    for (bool swept = false; host_sleep(host, 0); swept = true) {
        survey found;
        int64_t began_us = clock_steady_us();
        TRY(take_survey(host, &found, error));
        *search_us = clock_steady_us() - began_us;
        if (!found.cause) {
            note_if_stuck(host, found.bytes);
            if (swept)
                store_fold_log(host->store);
            break;
        }
        if (swept)
            TRY(take_piece(host, found.oldest, found.cause, error));
        TRY(prune_sweep(host, NULL, NULL, error));
    }
    return STATUS_OK;
}

status retention_finish(host *host, error *error) {
    turns_take(&host->retention.turns);
    host->retention.finished = true;
    status status = apply(host, &(int64_t){0}, error);
    turns_pass(&host->retention.turns);
    return status;
}

static void retain(host *host, int64_t unused) {
    prune_sweep_behind(host, unused); /* what a crash left mustn't count toward the size */
    int64_t poll_us = host->retention.limits.max_bytes ? SIZE_POLL_US : AGE_POLL_US, rest_us = 0;
    for (bool failing = false; host_sleep(host, rest_us);) {
        error error;
        int64_t search_us = 0;
        turns_take(&host->retention.turns);
        bool failed = !host->retention.finished && apply(host, &search_us, &error);
        turns_pass(&host->retention.turns);
        if (failed && !failing && host_sleep(host, 0))
            log_at(LOG_ERROR, "history can't be pruned: %s", error.message);
        failing = failed;
        rest_us = failed ? RETRY_US : MAX(poll_us, MIN(REST_PER_SEARCH * search_us, AGE_POLL_US));
    }
}

status retention_start(host *host, retention_limits limits, error *error) {
    host->retention.limits = limits;
    return limits.max_bytes || limits.keep_ms ? host_spawn(host, retain, 0, error) : STATUS_OK;
}
