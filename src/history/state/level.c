/* A world's level as it stood at the end of a tick. */
#include "format/shape_json.h"
#include "history/common/tactics.h"
#include "history/state/state_parts.h"
#include "store/worlds/journal.h"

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
static json_t *describe_sector(const void *sector, shape_writer *write) {
    json_t *described = json_pack("{si si}", "column", 0, "row", 0);
    json_object_update_new(described, write(&sector_shape, sector));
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
        *out = table == TABLE_SECTORS ? describe_sector(sector, shape_write)
                                      : describe_group(row.number, &group);
    document_free(&decoded);
    return status;
}

static status add_sector(void *reader, level_row row, error *error) {
    document decoded = {0};
    void *sector;
    status status = level_row_sector(row, document_home(&decoded), &sector, error);
    if (!status)
        state_add_row(reader, describe_sector(sector, shape_write_packed));
    document_free(&decoded);
    return status;
}

static status add_group(void *reader, level_row row, error *error) {
    json_t *points, *point;
    size_t i;
    TRY(tactics_describe_level_row(TABLE_COVER, row, &points, error));
    json_array_foreach (points, i, point) {
        state_put_holder(reader, point, NULL);
        state_add_row(reader, json_incref(point));
    }
    json_decref(points);
    return STATUS_OK;
}

static status visit_rows(state_reader *reader, table_id table, level_row_visitor *add,
                         error *error) {
    const cell *when = reader->when.items;
    return level_rows_visit(reader->db, when[0].integer, when[1].integer, table, add, reader,
                            error);
}

status state_read_cover(state_reader *reader, error *error) {
    return visit_rows(reader, TABLE_COVER, add_group, error);
}

/* A level that the game posts may have no sectors yet. */
static status require_level(database *db, int64_t world, error *error) {
    json_t *level;
    TRY(history_scenario_part(db, world, "level", &level, error));
    bool has_level = json_is_object(level);
    json_decref(level);
    return has_level
               ? STATUS_OK
               : FAIL(error, STATUS_NOT_FOUND, "no_level", "world %" PRId64 " has no level", world);
}

static status put_parts(state_reader *reader, json_t *level, error *error) {
    state_begin_part(reader, level, "sectors");
    TRY(visit_rows(reader, TABLE_SECTORS, add_sector, error));
    if (!json_array_size(reader->rows))
        TRY(require_level(reader->db, reader->when.items[0].integer, error));
    state_begin_part(reader, level, "obstacles");
    TRY(state_add_query(reader, "state_obstacles", &obstacle_reply, error));
    TRY(state_reader_open(reader, error));
    state_begin_part(reader, level, "cover");
    return state_read_cover(reader, error);
}

static status fill(json_t *level, database *db, int64_t world, int64_t tick, error *error) {
    int64_t checkpoint;
    TRY(journal_checkpoint_before(db, world, tick, &checkpoint, error));
    state_reader reader = {db, CELLS(int_cell(world), int_cell(tick), int_cell(checkpoint))};
    status status = put_parts(&reader, level, error);
    state_reader_free(&reader);
    return status;
}

status history_level(database *db, int64_t world, int64_t tick, json_t **out, error *error) {
    TRY(history_resolve_tick(db, world, &tick, error));
    json_t *level = json_pack("{sI sI}", "world_id", (json_int_t)world, "tick", (json_int_t)tick);
    return history_give(fill(level, db, world, tick, error), level, out);
}
