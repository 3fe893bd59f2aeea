#include "store/worlds/catalogue.h"

#include "os/clock.h"
#include "store/codecs/blob.h"
#include "store/worlds/pruning.h"

#include <inttypes.h>

enum {
    IDS_NAMED_MAX = 12
};

const char *catalogue_cause_words(const char *cause) {
    return text_equal(cause, CUT_BY_SIZE)  ? "--max-size"
           : text_equal(cause, CUT_BY_AGE) ? "--keep"
                                           : "request";
}

status catalogue_refuse_id(database *db, const id_kind *kind, int64_t id, error *error) {
    rows found = database_rows(db, kind->query, CELLS(int_cell(IDS_NAMED_MAX)));
    int64_t count = rows_next(&found) ? rows_integer(&found, "count") : 0;
    error_set(error, STATUS_NOT_FOUND, kind->code, "there is no %s %" PRId64, kind->noun, id);
    if (count > IDS_NAMED_MAX)
        error_set(error, STATUS_NOT_FOUND, kind->code,
                  "%s; the store has %" PRId64 " %ss, with ids from %" PRId64 " to %" PRId64,
                  error->message, count, kind->noun, rows_integer(&found, "first"),
                  rows_integer(&found, "last"));
    else
        error_set(error, STATUS_NOT_FOUND, kind->code, "%s; the store has %s%s%s", error->message,
                  count ? kind->noun : "none",
                  count > 1 ? "s "
                  : count   ? " "
                            : "",
                  count ? rows_text(&found, "listed") : "");
    TRY(rows_end(&found, error));
    return STATUS_NOT_FOUND;
}

static status refuse_missing(database *db, int64_t world, error *error) {
    static const id_kind worlds = {"world", "unknown_world", "known_worlds"};
    rows found = database_rows(db, "get_cut", CELLS(int_cell(world)));
    bool removed = rows_next(&found);
    if (removed)
        error_set(error, STATUS_GONE, "pruned", "world %" PRId64 " was removed by %s, at %s", world,
                  catalogue_cause_words(rows_text(&found, "cause")), rows_text(&found, "cut_at"));
    TRY(rows_end(&found, error));
    return removed ? STATUS_GONE : catalogue_refuse_id(db, &worlds, world, error);
}

status catalogue_get(database *db, int64_t world, world_entry *out, error *error) {
    rows found = database_rows(db, "get_world_entry", CELLS(int_cell(world)));
    bool exists = rows_next(&found);
    if (exists)
        *out = (world_entry){
            .tick = rows_integer(&found, "tick"),
            .recorded_tick = rows_integer(&found, "recorded_tick"),
            .first_tick = rows_integer(&found, "first_tick"),
            .rules_version = rows_integer(&found, "rules_version"),
            .finished = rows_integer(&found, "finished"),
            .pinned = rows_integer(&found, "pinned"),
            .pruned = rows_integer(&found, "pruned"),
            .latest_wall_ms = rows_integer(&found, "latest_wall_ms"),
            .clock_speed = rows_integer(&found, "clock_speed"),
            .clock_until = rows_integer(&found, "clock_until"),
            .imported = rows_integer(&found, "imported"),
            .taped = rows_integer(&found, "taped"),
            .streamed = rows_integer(&found, "streamed"),
            .partial = rows_integer(&found, "partial"),
            .cut_short = rows_integer(&found, "cut_short"),
            .fork_tick = rows_integer(&found, "fork_tick"),
            .patched_ops = rows_integer(&found, "patched_ops"),
            .diverged_tick = rows_integer(&found, "diverged_tick"),
            .sender = rows_integer(&found, "sender"),
        };
    TRY(rows_end(&found, error));
    return exists ? STATUS_OK : refuse_missing(db, world, error);
}

status catalogue_refuse_tick(const world_entry *known, int64_t world, int64_t tick, error *error) {
    bool early = tick < known->first_tick;
    return FAIL(error, early ? STATUS_GONE : STATUS_NOT_FOUND, early ? "pruned" : "unknown_tick",
                "world %" PRId64 " has no tick %" PRId64 "; its first is %" PRId64
                ", and its last%s is %" PRId64,
                world, tick, known->first_tick, known->finished ? "" : " so far", known->tick);
}

status catalogue_check_kept(const world_entry *known, int64_t world, int64_t tick, error *error) {
    return tick < known->first_tick ? catalogue_refuse_tick(known, world, tick, error) : STATUS_OK;
}

status catalogue_check_still_kept(database *db, int64_t world, int64_t tick, error *error) {
    world_entry known = {0};
    TRY(catalogue_get(db, world, &known, error));
    if (tick >= known.first_tick)
        return STATUS_OK;
    return FAIL(error, STATUS_GONE, "pruned",
                "world %" PRId64 " was pruned while it was being read from tick %" PRId64
                "; its first is now %" PRId64,
                world, tick, known.first_tick);
}

status catalogue_add(database *db, const new_world *world, int64_t *id, error *error) {
    TRY(database_run(db, "add_world",
                     CELLS(text_cell(world->uuid), text_cell(world->name), world->labels,
                           int_cell(world->seed), int_cell(world->rules_version),
                           int_cell(clock_wall_ms())),
                     error));
    *id = sqlite3_last_insert_rowid(database_handle(db));
    packer packer = {0};
    buffer packed = {0};
    blob_pack(&packer, world->scenario, &packed);
    status status = database_run(
        db, "add_scenario",
        CELLS(int_cell(*id), text_cell(CODEC_ZSTD), blob_cell(buffer_bytes(&packed))), error);
    packer_free(&packer);
    array_free(packed);
    return status;
}

status catalogue_add_refusal(database *db, int64_t world, const error *refusal, error *error) {
    return database_run(db, "add_refusal",
                        CELLS(int_cell(world), int_cell(clock_wall_ms()), text_cell(refusal->code),
                              text_cell(refusal->message), text_cell(refusal->pointer),
                              int_cell(REFUSALS_KEPT)),
                        error);
}
