/* An import is written in slices, so that ticks don't wait for it. Until the last, its world is
 * listed as deleted: nothing shows it, and after a crash it is swept away as any other is. */
#include "host/clips.h"

#include "history/common/wall_time.h"
#include "host/live.h"
#include "replay/replay.h"
#include "store/clips/clip_copy.h"
#include "store/worlds/removal.h"

enum {
    SLICE_PAUSES_MAX = 256 /* a few megabytes, which bounds the log when nobody waits */
};

/* A clip has no gaps, so it runs from the first tick that was played in the time to the last. */
static status narrow_by_time(database *db, const clip_request *request, clip_range *range,
                             error *error) {
    int64_t since_ms = NO_TIME, until_ms = NO_TIME;
    if (request->since)
        TRY(wall_time_parse(db, request->since, &since_ms, error));
    if (request->until)
        TRY(wall_time_parse(db, request->until, &until_ms, error));
    tick_ranges played = {0};
    status status = wall_time_ranges(db, range->world, (tick_range){range->from, range->to},
                                     since_ms, until_ms, &played, error);
    if (!status && played.count)
        *range = (clip_range){range->world, played.items[0].from, array_last(played)->to};
    else if (!status)
        status = wall_time_refuse(db, range->world, STATUS_BAD_INPUT, "out_of_range",
                                  "none of those ticks was played in that time", error);
    array_free(played);
    return status;
}

status clips_export(database *db, const clip_request *request, clip **out, error *error) {
    replay_request ticks = {request->world, request->session_id, request->from, request->to};
    status status = replay_find_range(db, &ticks, error);
    if (status) {
        error->pointer[0] = '\0'; /* it points into a body, and here there is none */
        return status;
    }
    clip_range range = {ticks.world, ticks.from, ticks.to};
    TRY(narrow_by_time(db, request, &range, error));
    return clip_create(db, range, out, error);
}

typedef struct {
    store *store;
    int64_t world;
    bool has_turn;
    unsigned pauses; /* in this slice */
} clip_importer;

static status give_way(void *context, error *error) {
    clip_importer *importer = context;
    if (++importer->pauses < SLICE_PAUSES_MAX && !store_is_wanted(importer->store))
        return STATUS_OK;
    database *same;
    *importer = (clip_importer){importer->store, importer->world};
    TRY(store_end(importer->store, STATUS_OK, error));
    TRY(store_begin(importer->store, &same, error));
    store_charge(importer->store, importer->world);
    importer->has_turn = true;
    return STATUS_OK;
}

static status reserve(database *db, int64_t last_tick, int64_t *world, error *error) {
    TRY(database_integer(db, "reserve_world", NO_CELLS, world, error));
    return database_run(db, "begin_import", CELLS(int_cell(*world), int_cell(last_tick)), error);
}

static status copy_in(host *host, const clip *clip, int64_t world, error *error) {
    store *store = host->store;
    clip_importer importer = {store, world, .has_turn = true};
    clip_sink sink = {.world = world, .imports = true, .pause = give_way, .context = &importer};
    TRY(store_begin(store, &sink.db, error));
    store_charge(store, world);
    status status = clip_copy(clip_database(clip), clip_contents(clip), &sink, error);
    time_stamp now = age_clock_stamp(&host->ages);
    if (!status)
        status = database_run(sink.db, "note_import",
                              CELLS(int_cell(world), int_cell(now.wall_ms), int_cell(now.skew_ms)),
                              error);
    return importer.has_turn ? store_end(store, status, error) : status;
}

status clips_add(host *host, const clip *checked, int64_t *world, error *cause) {
    store *store = host_store(host);
    database *db;
    TRY(store_begin(store, &db, cause));
    TRY(store_end(store, reserve(db, clip_contents(checked).to, world, cause), cause));
    status status = copy_in(host, checked, *world, cause);
    if (status) {
        host_abandon_world(host, *world);
        removal_sweep(store, &(error){0}); /* not left to upkeep, as the command line exits next */
    }
    return status;
}
