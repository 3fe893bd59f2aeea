/* History goes a piece at a time, the one that ended longest ago first. A piece is a world's ticks
 * through a checkpoint, or all that is left of a world. Nothing of a pinned world is a piece, nor
 * is the rest of a world whose clock runs.
 *
 * A game that crashed looks like one that has paused, so the rest of an unfinished world goes only
 * once its game has been silent for a moment, and has had time to find a daemon that was away.
 * Nothing newer goes in its place meanwhile. The size limit also passes over games that have played
 * in the last few minutes, as long as they leave half of the store to the others. A game whose
 * ticks the daemon can't take isn't silent.
 *
 * Ticks are never refused or held back for a limit. The file stays near its limit because pruning
 * begins short of it, and takes its turns at the store like any writer. */
#include "host/retention.h"

#include "host/live.h"
#include "host/prune.h"
#include "os/clock.h"
#include "os/log.h"
#include "store/worlds/pruning.h"

#include <inttypes.h>

enum {
    HEADROOM_PARTS = 10, /* pruning begins a tenth short of the limit */
    SIZE_POLL_US = 25000,
    AGE_POLL_US = 1000000,
    RETRY_US = 5000000,
    MOMENT_MS = 5000,
    PAUSE_MS = 300000,
    RECONNECT_MS = 2000,
    AWAY_MS = 3000,       /* between two looks, which means that the daemon wasn't running */
    REST_PER_SEARCH = 20, /* times as long as a search that found nothing took */
};

/* After this long within its limit, it is news again that a store can't be kept there. */
#define QUIET_US INT64_C(3600000000)

typedef struct {
    int64_t world;      /* 0 if there is none */
    int64_t checkpoint; /* that it ends on, or -1 for the rest of the world */
    int64_t last_tick;  /* of the world */
    bool ends_game;     /* it is the rest of an unfinished world */
    int64_t ended_ms;   /* by the age clock */
    int64_t wall_ms;
} piece;

typedef struct {
    int64_t bytes;
    piece oldest;
    const char *cause; /* for which it must go, or NULL */
    bool awaits_games; /* it would have to, but its game may be about to reconnect */
} survey;

void retention_note_refused(host *host, int64_t world) {
    refused_game noted = {world, age_clock_now_ms(&host->ages)};
    uint32_t kept = 0;
    pthread_mutex_lock(&host->mutex);
    EACH (game, host->retention.refused)
        if (game->world != world && game->heard_ms > noted.heard_ms - PAUSE_MS)
            host->retention.refused.items[kept++] = *game;
    host->retention.refused.count = kept;
    array_push(host->retention.refused, noted);
    pthread_mutex_unlock(&host->mutex);
}

/* Their worlds, as a JSON array. */
static buffer list_refused(host *host) {
    json_t *worlds = json_array();
    buffer text = {0};
    pthread_mutex_lock(&host->mutex);
    EACH (game, host->retention.refused)
        if (game->heard_ms > age_clock_now_ms(&host->ages) - PAUSE_MS)
            json_array_append_new(worlds, json_integer(game->world));
    pthread_mutex_unlock(&host->mutex);
    json_print(&text, worlds, false);
    json_decref(worlds);
    return text;
}

/* It passes over the rest of any unfinished world that has been played since `spared_ms`. */
static status find_oldest(host *host, database *db, int64_t spared_ms, piece *out, error *error) {
    const retention_limits *limits = &host->retention.limits;
    buffer refused = list_refused(host);
    rows found =
        database_rows(db, "oldest_history",
                      CELLS(int_cell(limits->spared_from ? limits->spared_from : INT64_MAX),
                            int_cell(limits->spared_whole), int_cell(spared_ms),
                            int_cell(host->ages.first_ms), blob_cell(buffer_bytes(&refused))));
    *out = (piece){0};
    if (rows_next(&found)) {
        bool cut = rows_cell(&found, "checkpoint").kind != CELL_NULL;
        *out = (piece){.world = rows_integer(&found, "id"),
                       .checkpoint = cut ? rows_integer(&found, "checkpoint") : -1,
                       .last_tick = rows_integer(&found, "tick"),
                       .ends_game = !cut && !rows_integer(&found, "finished"),
                       .ended_ms = rows_integer(&found, "ended_ms"),
                       .wall_ms = rows_integer(&found, "wall_ms")};
    }
    status status = rows_end(&found, error);
    array_free(refused);
    return status;
}

/* A game that has played since then may still be there. */
static int64_t start_of_last(const host *host, int64_t duration_ms) {
    return host->retention.limits.no_games ? INT64_MAX
                                           : age_clock_now_ms(&host->ages) - duration_ms;
}

static bool is_in_play(const host *host, const piece *piece) {
    return piece->ends_game && piece->ended_ms >= start_of_last(host, MOMENT_MS);
}

/* If the oldest piece is a paused game's, finds another, short of the last world to finish. */
static status pass_over_paused(host *host, database *db, piece *oldest, error *error) {
    int64_t spared_ms = start_of_last(host, PAUSE_MS), crowded_ms = INT64_MIN;
    if (!oldest->ends_game || oldest->ended_ms < spared_ms)
        return STATUS_OK;
    TRY(database_integer(db, "crowded_out", CELLS(int_cell(host->retention.limits.max_bytes / 2)),
                         &crowded_ms, error));
    if (oldest->ended_ms <= crowded_ms)
        return STATUS_OK;
    TRY(find_oldest(host, db, MAX(spared_ms, crowded_ms + 1), oldest, error));
    int64_t last_finished = 0;
    TRY(database_integer(db, "last_finished_world", NO_CELLS, &last_finished, error));
    if (oldest->checkpoint < 0 && oldest->world == last_finished)
        *oldest = (piece){0};
    return STATUS_OK;
}

static bool is_just_awake(const host *host) {
    return age_clock_now_ms(&host->ages) - host->retention.awake_ms < RECONNECT_MS;
}

/* Whether games have yet to have their chance, since the daemon started, woke or was resumed. */
static bool games_may_return(host *host) {
    int64_t now_ms = age_clock_now_ms(&host->ages);
    if (now_ms - host->retention.looked_ms >= AWAY_MS)
        host->retention.awake_ms = now_ms;
    host->retention.looked_ms = now_ms;
    return !host->retention.limits.no_games && is_just_awake(host);
}

static status look(host *host, database *db, survey *out, error *error) {
    const retention_limits *limits = &host->retention.limits;
    piece *oldest = &out->oldest;
    int64_t age_ms = 0;
    TRY(database_integer(db, "store_bytes", NO_CELLS, &out->bytes, error));
    bool large =
        limits->max_bytes && out->bytes > limits->max_bytes - limits->max_bytes / HEADROOM_PARTS;
    if (large || limits->keep_ms)
        TRY(find_oldest(host, db, INT64_MAX, oldest, error));
    if (oldest->world && limits->keep_ms)
        TRY(age_clock_age(&host->ages, db, oldest->ended_ms, oldest->wall_ms, &age_ms, error));
    bool old = age_ms > limits->keep_ms && !is_in_play(host, oldest);
    if (large && !old)
        TRY(pass_over_paused(host, db, oldest, error));
    out->awaits_games = games_may_return(host) && oldest->ends_game;
    if (oldest->world && !is_in_play(host, oldest) && !out->awaits_games)
        out->cause = old ? CUT_BY_AGE : large ? CUT_BY_SIZE : NULL;
    return STATUS_OK;
}

/* Only one that is to be acted on needs the last posted ticks. The others are too many to apply the
 * backlog for. */
static status take_survey(host *host, bool decisive, survey *out, error *error) {
    database *db;
    *out = (survey){0};
    TRY(store_borrow_reader_for(host->store, decisive ? EVERY_WORLD : NO_WORLD, &db, error));
    status status = look(host, db, out, error);
    store_return_reader(host->store, db);
    return status;
}

/* Its game may have come back since the survey, and then it stays. */
static status remove_if_unplayed(live *live, int64_t last_tick, const char *cause, error *error) {
    world_entry known;
    TRY(live_read_entry(live, &known, error));
    if (known.tick != last_tick || known.clock_speed >= 0)
        return STATUS_OK;
    TRY(live_remove(live, cause, error));
    log_at(LOG_INFO, "world %" PRId64 " was removed%s, by %s", live->id,
           known.finished ? "" : " unfinished", catalogue_cause_words(cause));
    return STATUS_OK;
}

static status take_piece(host *host, piece oldest, const char *cause, error *error) {
    status status;
    if (oldest.checkpoint < 0) {
        live *entered = host_enter(host, oldest.world);
        status = remove_if_unplayed(entered, oldest.last_tick, cause, error);
        host_leave(entered);
    } else {
        status = prune_cut(host, oldest.world, oldest.checkpoint + 1, cause, error);
    }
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
        TRY(take_survey(host, swept, &found, error));
        *search_us = clock_steady_us() - began_us;
        if (!found.cause) {
            if (!found.awaits_games)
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
    fair_lock_take(&host->retention.turn);
    host->retention.finished = true;
    status status = apply(host, &(int64_t){0}, error);
    fair_lock_release(&host->retention.turn);
    return status;
}

static void retain(host *host, int64_t unused) {
    prune_sweep_behind(host, unused); /* what a crash left mustn't count toward the size */
    int64_t poll_us = host->retention.limits.max_bytes ? SIZE_POLL_US : AGE_POLL_US, rest_us = 0;
    for (bool failing = false; host_sleep(host, rest_us);) {
        error error;
        int64_t search_us = 0;
        fair_lock_take(&host->retention.turn);
        bool failed = !host->retention.finished && apply(host, &search_us, &error);
        fair_lock_release(&host->retention.turn);
        if (failed && !failing && host_sleep(host, 0))
            log_at(LOG_ERROR, "history can't be pruned: %s", error.message);
        failing = failed || (failing && is_just_awake(host)); /* then it hasn't tried again yet */
        rest_us = failed ? RETRY_US : MAX(poll_us, MIN(REST_PER_SEARCH * search_us, AGE_POLL_US));
    }
}

status retention_start(host *host, retention_limits limits, error *error) {
    host->retention.limits = limits;
    host->retention.looked_ms = host->retention.awake_ms = age_clock_now_ms(&host->ages);
    return limits.max_bytes || limits.keep_ms ? host_spawn(host, retain, 0, error) : STATUS_OK;
}
