/* Levels come from spans and counts from events. Both are keyed by tick, and spans are cut at each
 * checkpoint, so a range is read from the checkpoint before it however long the world is. */
#include "history/findings/trends.h"

#include "base/hash.h"
#include "history/common/columns.h"
#include "history/common/history.h"
#include "history/inspection/records.h"
#include "store/facts/dictionary_reader.h"

enum {
    SLICE_TICKS = 600, /* read by one statement */
    MEAN_SCALE = 100,
};

typedef enum {
    SERIES_ASSIGNMENTS,
    SERIES_IDLE_UNITS,
    SERIES_FIRST_COUNT, /* those before are levels */
    SERIES_ALL = SERIES_FIRST_COUNT + 4,
} series;

static const char *const series_names[SERIES_ALL] = {"assignments", "idle_units", "switches",
                                                     "succeeded",   "failed",     "canceled"};
static const char *const peak_names[SERIES_FIRST_COUNT] = {"peak_assignments", "peak_idle_units"};

typedef struct {
    int64_t sums[SERIES_ALL], peaks[SERIES_FIRST_COUNT];
} bucket_sums;

enum { /* the kinds of row that the query trend_work gives */
    WORK_ALIVE,
    WORK_BUSY,
    WORK_POOL,
    WORK_SESSION_END,
};

typedef struct {
    word key;
    int64_t counted_until, alive_until, busy_until;
    int pools; /* that it is in */
} worker;

/* The units of a session's last evaluation. */
typedef struct {
    word key;
    ARRAY(worker *) members;
    uint64_t hash; /* of their text; 0 for none */
    bool ended;
} unit_pool;

typedef struct {
    database *db;
    trend_request request;
    int64_t width; /* in ticks, of every bucket but the last */
    ARRAY(bucket_sums) buckets;
    int64_t slice_tick;                                   /* the first of those being read */
    int32_t changes[SERIES_FIRST_COUNT][SLICE_TICKS + 1]; /* of each level, on each of them */
    ARRAY(int64_t) holding_ends;                          /* of those that outlast the slice */
    records workers, pools;                               /* by id; by session */
    uint32_t thin_at; /* when there are that many workers, those that have gone are dropped */
    json_t *bookmarks;
    int64_t bookmark_count;
    dictionary_reader words;
} tally;

/* Runs are a round number of ticks and then tick 0, so the last bucket may take one tick more. That
 * keeps the width round too, and in step with what sessions do at intervals. */
static void lay_buckets(tally *counts) {
    int64_t steps = counts->request.to - counts->request.from, most = counts->request.buckets;
    counts->width = steps < most ? 1 : (steps + most - 1) / most;
    int64_t count = steps < most ? steps + 1 : (steps + counts->width - 1) / counts->width;
    array_resize(counts->buckets, (size_t)count);
}

static uint32_t bucket_of(const tally *counts, int64_t tick) {
    return (uint32_t)MIN((tick - counts->request.from) / counts->width, counts->buckets.count - 1);
}

static int64_t bucket_start(const tally *counts, uint32_t index) {
    return index < counts->buckets.count ? counts->request.from + index * counts->width
                                         : counts->request.to + 1;
}

/* Adds one on each of the slice's ticks from `from` up to but not including `until`. */
static void raise_level(tally *counts, series which, int64_t from, int64_t until) {
    from = MAX(from - counts->slice_tick, 0);
    until = MIN(until - counts->slice_tick, SLICE_TICKS);
    if (from >= until)
        return;
    counts->changes[which][from]++;
    counts->changes[which][until]--;
}

static void take_holding(tally *counts, const rows *found) {
    int64_t until = rows_integer(found, "until");
    raise_level(counts, SERIES_ASSIGNMENTS, rows_integer(found, "tick"), until);
    if (until > counts->slice_tick + SLICE_TICKS)
        array_push(counts->holding_ends, until);
}

static void count_idleness(tally *counts, worker *unit, int64_t until) {
    if (unit->pools)
        raise_level(counts, SERIES_IDLE_UNITS, MAX(unit->counted_until, unit->busy_until),
                    MIN(until, unit->alive_until));
    unit->counted_until = until;
}

static worker *worker_of(tally *counts, const char *id) {
    return records_get(&counts->workers, word_of(id), sizeof(worker));
}

static bool is_gone(void *tick, void *record) {
    const worker *unit = record;
    return !unit->pools && MAX(unit->alive_until, unit->busy_until) < *(const int64_t *)tick;
}

static void count_members(tally *counts, const unit_pool *pool, int64_t tick, int change) {
    EACH (member, pool->members) {
        count_idleness(counts, *member, tick);
        (*member)->pools += change;
    }
}

/* `members` is as in pool_spans, or empty. Most spans have the members of the one before. */
static status change_pool(tally *counts, unit_pool *pool, int64_t tick, cell members,
                          error *error) {
    uint64_t hash = members.size ? hash_bytes(members.text, members.size, 0) : 0;
    if (hash == pool->hash)
        return STATUS_OK;
    TRY(dictionary_read_members(&counts->words, ANY_TICK, &members, error));
    pool->hash = hash;
    count_members(counts, pool, tick, -1);
    array_free(pool->members);
    json_t *runs = json_loadb(members.text, members.size, 0, NULL);
    for (size_t run = 0; run < json_array_size(runs); run++) {
        const json_t *listed = json_array_get(json_array_get(runs, run), 3);
        for (size_t i = 0; i < json_array_size(listed); i++) {
            const json_t *member = json_array_get(listed, i);
            const char *id =
                json_string_value(json_is_array(member) ? json_array_get(member, 0) : member);
            if (id)
                array_push(pool->members, worker_of(counts, id));
        }
    }
    json_decref(runs);
    count_members(counts, pool, tick, 1);
    return STATUS_OK;
}

static status take_work(tally *counts, const rows *found, error *error) {
    int64_t tick = rows_integer(found, "tick"), number = rows_integer(found, "number"),
            kind = rows_integer(found, "kind");
    if (counts->workers.all.count >= counts->thin_at) {
        records_sweep(&counts->workers, is_gone, &tick);
        counts->thin_at = 2 * counts->workers.all.count + 16;
    }
    if (kind == WORK_ALIVE || kind == WORK_BUSY) {
        worker *unit = worker_of(counts, rows_text(found, "who"));
        count_idleness(counts, unit, tick);
        *(kind == WORK_BUSY ? &unit->busy_until : &unit->alive_until) = number;
        return STATUS_OK;
    }
    /* A session may be evaluated on the tick that it ends, and those rows come in any order. */
    unit_pool *pool = records_get(&counts->pools, hash_mix((word)number), sizeof *pool);
    if (!pool->ended)
        TRY(change_pool(counts, pool, tick, rows_cell(found, "who"), error));
    pool->ended |= kind == WORK_SESSION_END;
    return STATUS_OK;
}

static void take_event(tally *counts, const rows *found) {
    int64_t tick = rows_integer(found, "tick");
    const char *counted = rows_text(found, "counted");
    if (tick < counts->request.from)
        return;
    for (series i = SERIES_FIRST_COUNT; counted && i < SERIES_ALL; i++)
        if (text_equal(counted, series_names[i]))
            counts->buckets.items[bucket_of(counts, tick)].sums[i]++;
    if (!counted && counts->bookmark_count++ < TREND_BOOKMARKS_MAX)
        json_array_append_new(counts->bookmarks,
                              json_pack("{sI so}", "tick", (json_int_t)tick, "text",
                                        json_text(rows_text(found, "text"))));
}

static rows slice_rows(const tally *counts, const char *query, int64_t from) {
    return database_rows(counts->db, query,
                         CELLS(int_cell(counts->request.world), int_cell(from),
                               int_cell(MIN(from + SLICE_TICKS - 1, counts->request.to))));
}

static status read_pass(tally *counts, const char *query, void take(tally *, const rows *),
                        int64_t from, error *error) {
    rows found = slice_rows(counts, query, from);
    while (rows_next(&found))
        take(counts, &found);
    return rows_end(&found, error);
}

static status read_work(tally *counts, const char *query, int64_t from, error *error) {
    status status = STATUS_OK;
    rows found = slice_rows(counts, query, from);
    while (!status && rows_next(&found))
        status = take_work(counts, &found, error);
    dictionary_reader_free(&counts->words);
    return rows_end_after(&found, status, error);
}

static void open_slice(tally *counts, int64_t tick) {
    counts->slice_tick = tick;
    memset(counts->changes, 0, sizeof counts->changes);
    uint32_t kept = 0;
    EACH (until, counts->holding_ends) {
        raise_level(counts, SERIES_ASSIGNMENTS, tick, *until);
        if (*until > tick + SLICE_TICKS)
            counts->holding_ends.items[kept++] = *until;
    }
    counts->holding_ends.count = kept;
}

static void close_slice(tally *counts) {
    int64_t first = counts->slice_tick, end = MIN(first + SLICE_TICKS, counts->request.to + 1);
    EACH (unit, counts->workers.all)
        count_idleness(counts, *unit, end);
    for (series i = 0; i < SERIES_FIRST_COUNT; i++) {
        int64_t level = 0;
        for (int64_t tick = first; tick < end; tick++) {
            level += counts->changes[i][tick - first];
            if (tick < counts->request.from)
                continue;
            bucket_sums *bucket = &counts->buckets.items[bucket_of(counts, tick)];
            bucket->sums[i] += level;
            bucket->peaks[i] = MAX(bucket->peaks[i], level);
        }
    }
}

static status read_range(tally *counts, error *error) {
    const trend_request *request = &counts->request;
    int64_t tick = 0;
    TRY(database_integer(counts->db, "trend_epoch",
                         CELLS(int_cell(request->world), int_cell(request->from)), &tick, error));
    TRY(read_work(counts, "trend_first_pools", tick, error));
    for (; tick <= request->to; tick += SLICE_TICKS) {
        open_slice(counts, tick);
        TRY(read_pass(counts, "trend_holdings", take_holding, tick, error));
        TRY(read_work(counts, "trend_work", tick, error));
        TRY(read_pass(counts, "trend_events", take_event, tick, error));
        close_slice(counts);
    }
    return STATUS_OK;
}

/* Adds `time` and `played_at`, which are null if the tick is missing. */
static status put_moment(const tally *counts, int64_t tick, json_t *into, error *error) {
    rows found = database_rows(counts->db, "trend_moment",
                               CELLS(int_cell(counts->request.world), int_cell(tick)));
    bool there = rows_next(&found);
    json_put(into, "time", columns_plain(there ? rows_cell(&found, "time") : NULL_CELL));
    json_put(into, "played_at", columns_plain(there ? rows_cell(&found, "played_at") : NULL_CELL));
    return rows_end(&found, error);
}

static status describe(const tally *counts, json_t *items, error *error) {
    for (uint32_t index = 0; index < counts->buckets.count; index++) {
        int64_t from = bucket_start(counts, index), ticks = bucket_start(counts, index + 1) - from;
        const int64_t *sums = counts->buckets.items[index].sums;
        json_t *item =
            json_pack("{sI sI}", "from", (json_int_t)from, "to", (json_int_t)(from + ticks - 1));
        json_array_append_new(items, item);
        TRY(put_moment(counts, from, item, error));
        for (series i = 0; i < SERIES_ALL; i++)
            json_put(item, series_names[i],
                     i < SERIES_FIRST_COUNT
                         ? json_scaled((sums[i] * MEAN_SCALE + ticks / 2) / ticks, MEAN_SCALE)
                         : json_integer(sums[i]));
        for (series i = 0; i < SERIES_FIRST_COUNT; i++)
            json_put(item, peak_names[i], json_integer(counts->buckets.items[index].peaks[i]));
    }
    for (size_t i = 0; i < json_array_size(counts->bookmarks); i++) {
        json_t *mark = json_array_get(counts->bookmarks, i);
        TRY(put_moment(counts, json_integer_at(mark, "tick"), mark, error));
    }
    return STATUS_OK;
}

status trends_read(database *db, const trend_request *request, json_t **out, json_t **bookmarks,
                   error *error) {
    tally counts = {db, *request, .bookmarks = json_array(), .words = {db, request->world}};
    lay_buckets(&counts);
    json_t *items = json_array(),
           *trends = json_pack("{sI sI sI so}", "from", (json_int_t)request->from, "to",
                               (json_int_t)request->to, "bucket_ticks", (json_int_t)counts.width,
                               "items", items);
    status status = read_range(&counts, error);
    if (!status)
        status = describe(&counts, items, error);
    if (!status && bookmarks)
        *bookmarks = json_pack("{sI sO}", "count", (json_int_t)counts.bookmark_count, "items",
                               counts.bookmarks);
    json_decref(counts.bookmarks);
    array_free(counts.buckets);
    array_free(counts.holding_ends);
    EACH (pool, counts.pools.all)
        array_free(((unit_pool *)*pool)->members);
    records_free(&counts.pools);
    records_free(&counts.workers);
    return history_give(status, trends, out);
}
