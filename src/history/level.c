/* A world's level as it stood at the end of a tick. */
#include "format/shape_json.h"
#include "history/columns.h"
#include "history/history.h"
#include "history/tactics.h"
#include "store/journal.h"

#include <inttypes.h>

json_t *json_heading(heading facing) {
    return json_pack("[ooi]", json_scaled(facing.x, AMOUNT_SCALE),
                     json_scaled(facing.y, AMOUNT_SCALE), 0);
}

static json_t *describe_group(int64_t number, const cover_group *group) {
    json_t *points = json_array();
    int64_t index = number * GROUP_POINTS_MAX;
    EACH (cover, group->points)
        json_array_append_new(
            points, json_pack("{sI sI so so ss so so sn}", "cover", (json_int_t)index++,
                              "generation", (json_int_t)group->generation, "location",
                              json_point(cover->position), "facing", json_heading(cover->facing),
                              "quality", cover_quality_words[cover->quality], "height",
                              json_scaled(cover->height, LENGTH_SCALE), "authored_id",
                              json_text(name_text(group->id)), "holder"));
    return points;
}

/* As it could be posted, but with its column and row even if they are 0. */
static json_t *describe_sector(const void *sector) {
    json_t *described = json_pack("{si si}", "column", 0, "row", 0);
    json_object_update_new(described, shape_write(&sector_shape, sector));
    return described;
}

status tactics_describe_level_row(table_id table, level_row row, json_t **out, error *error) {
    document decoded = {0};
    void *sector;
    cover_group group;
    status status = table == TABLE_SECTORS
                        ? level_row_sector(row, document_home(&decoded), &sector, error)
                        : level_row_cover(row, document_home(&decoded), &group, error);
    if (!status)
        *out =
            table == TABLE_SECTORS ? describe_sector(sector) : describe_group(row.number, &group);
    document_free(&decoded);
    return status;
}

static status add_sector(void *sectors, level_row row, error *error) {
    json_t *sector;
    TRY(tactics_describe_level_row(TABLE_SECTORS, row, &sector, error));
    json_array_append_new(sectors, sector);
    return STATUS_OK;
}

static status add_group(void *cover, level_row row, error *error) {
    json_t *points;
    TRY(tactics_describe_level_row(TABLE_COVER, row, &points, error));
    json_array_extend(cover, points);
    json_decref(points);
    return STATUS_OK;
}

/* `cover` is in the order of its indexes. */
static json_t *find_cover(const json_t *cover, int64_t index) {
    for (size_t low = 0, high = json_array_size(cover); low < high;) {
        size_t middle = (low + high) / 2;
        int64_t there = json_integer_at(json_array_get(cover, middle), "cover");
        if (there == index)
            return json_array_get(cover, middle);
        if (there < index)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

status tactics_put_cover(json_t *state, database *db, cells when, const json_t *claims,
                         error *error) {
    json_t *cover = json_array();
    json_put(state, "cover", cover);
    TRY(level_rows_visit(db, when.items[0].integer, when.items[1].integer, TABLE_COVER, add_group,
                         cover, error));
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i);
        json_t *held = find_cover(cover, json_integer_at(claim, "cover"));
        if (held &&
            json_equal(json_object_get(held, "generation"), json_object_get(claim, "generation")))
            json_object_set(held, "holder", json_object_get(claim, "unit"));
    }
    return STATUS_OK;
}

/* A level that the game posts may have no sectors yet. */
static status require_level(database *db, int64_t world, error *error) {
    json_t *scenario;
    TRY(history_scenario(db, world, &scenario, error));
    bool has_level = json_is_object(json_object_get(scenario, "level"));
    json_decref(scenario);
    return has_level
               ? STATUS_OK
               : FAIL(error, STATUS_NOT_FOUND, "no_level", "world %" PRId64 " has no level", world);
}

static status fill(json_t *level, database *db, int64_t world, int64_t tick, error *error) {
    json_t *sectors = json_array();
    int64_t checkpoint;
    json_put(level, "sectors", sectors);
    TRY(level_rows_visit(db, world, tick, TABLE_SECTORS, add_sector, sectors, error));
    if (!json_array_size(sectors))
        TRY(require_level(db, world, error));
    TRY(journal_checkpoint_before(db, world, tick, &checkpoint, error));
    cells when = CELLS(int_cell(world), int_cell(tick), int_cell(checkpoint));
    TRY(columns_put_all(level, "obstacles", db, "state_obstacles", when, error));
    TRY(columns_put_all(level, "claims", db, "state_claims", when, error));
    TRY(tactics_put_cover(level, db, when, json_object_get(level, "claims"), error));
    json_object_del(level, "claims");
    return STATUS_OK;
}

status history_level(database *db, int64_t world, int64_t tick, json_t **out, error *error) {
    TRY(history_resolve_tick(db, world, &tick, error));
    json_t *level = json_pack("{sI sI}", "world_id", (json_int_t)world, "tick", (json_int_t)tick);
    return history_give(fill(level, db, world, tick, error), level, out);
}
