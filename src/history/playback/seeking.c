#include "history/playback/seeking.h"

#include "history/common/columns.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

enum {
    LIVES_MAX = 50
};

typedef struct {
    int64_t time_us, wall_ms;
} tick_clocks;

static status read_clocks(database *db, int64_t world, int64_t tick, tick_clocks *out,
                          error *error) {
    rows found = database_rows(db, "get_tick", CELLS(int_cell(world), int_cell(tick)));
    bool exists = rows_next(&found);
    if (exists)
        *out = (tick_clocks){rows_integer(&found, "time_us"), rows_integer(&found, "wall_ms")};
    TRY(rows_end(&found, error));
    return exists ? STATUS_OK
                  : FAIL(error, STATUS_DAMAGED, "damaged",
                         "world %" PRId64 ": the row of tick %" PRId64 " is missing", world, tick);
}

status history_moment(database *db, int64_t world, int64_t tick, json_t **out, error *error) {
    tick_clocks clocks = {0};
    TRY(history_resolve_tick(db, world, &tick, error));
    TRY(read_clocks(db, world, tick, &clocks, error));
    *out = json_pack("{sI sI sI sI}", "world_id", (json_int_t)world, "tick", (json_int_t)tick,
                     "time_us", (json_int_t)clocks.time_us, "wall_ms", (json_int_t)clocks.wall_ms);
    return STATUS_OK;
}

status history_tick_at_time(database *db, int64_t world, int64_t time_us, int64_t *tick,
                            error *error) {
    world_entry known;
    tick_clocks start = {0}, end = {0}, tried = {0};
    TRY(catalogue_get(db, world, &known, error));
    int64_t low = known.first_tick, high = MAX(known.recorded_tick, low);
    TRY(read_clocks(db, world, low, &start, error));
    TRY(read_clocks(db, world, high, &end, error));
    if (time_us < start.time_us || time_us > end.time_us) {
        bool early = time_us < start.time_us;
        return FAIL(error, early ? STATUS_GONE : STATUS_NOT_FOUND,
                    early ? "pruned" : "unknown_tick",
                    "world %" PRId64 " has no time_us %" PRId64 "; its first is %" PRId64
                    ", and its last is %" PRId64,
                    world, time_us, start.time_us, end.time_us);
    }
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        TRY(read_clocks(db, world, middle, &tried, error));
        if (tried.time_us > time_us)
            high = middle - 1;
        else
            low = middle;
    }
    *tick = low;
    return STATUS_OK;
}

status history_lives(database *db, int64_t world, const char *text, int64_t tick, json_t **out,
                     error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    TRY(history_resolve_tick(db, world, &tick, error));
    json_t *reply = json_pack("{sI sI}", "world_id", (json_int_t)world, "tick", (json_int_t)tick);
    status status = columns_put_all(reply, "items", db, "map_lives",
                                    CELLS(int_cell(world), text_cell(text), int_cell(tick),
                                          int_cell(known.first_tick), int_cell(LIVES_MAX),
                                          int_cell(known.recorded_tick)),
                                    NULL, error);
    return history_give(status, reply, out);
}

status history_opening_tick(database *db, int64_t world, int64_t *tick, error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    *tick = LATEST_TICK;
    TRY(history_resolve_tick(db, world, tick, error));
    if (!known.finished)
        return STATUS_OK;
    rows found = database_rows(db, "map_last_assignment",
                               CELLS(int_cell(world), int_cell(known.first_tick), int_cell(*tick)));
    if (rows_next(&found))
        *tick = rows_integer(&found, "tick");
    return rows_end(&found, error);
}
