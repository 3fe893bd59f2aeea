#include "store/facts/level_rows.h"

#include "store/codecs/blob.h"
#include "store/codecs/point_steps.h"

#include <inttypes.h>

#define COVER_CODEC "cover1"

uint32_t level_row_count(const level *level, table_id table) {
    return table == TABLE_SECTORS ? level_sector_count(level) : level_group_count(level);
}

static void put_group(buffer *out, const cover_group *group) {
    point last = {0};
    put_signed(out, group->generation);
    put_name(out, group->id);
    put_unsigned(out, group->points.count);
    EACH (cover, group->points) {
        put_point_step(out, &last, cover->position);
        put_heading(out, cover->facing);
        put_unsigned(out, cover->quality);
        put_signed(out, cover->height);
    }
}

level_row level_row_make(const level *level, table_id table, uint32_t number, buffer *room) {
    room->count = 0;
    if (table == TABLE_SECTORS)
        shape_encode(room, &sector_shape, level_sector(level, number));
    else
        put_group(room, level_group(level, number));
    blob_seal(room);
    return (level_row){number, table == TABLE_SECTORS ? CODEC_RAW : COVER_CODEC,
                       buffer_bytes(room)};
}

static bool is_readable(level_row row, const char *codec) {
    return row.number >= 0 && row.number <= UINT32_MAX && text_equal(row.codec, codec);
}

static status refuse(const char *what, level_row row, error *error) {
    return FAIL(error, STATUS_DAMAGED, "damaged", "%s %" PRId64 " is damaged: it doesn't decode",
                what, row.number);
}

status level_row_sector(level_row row, shape_home home, void **sector, error *error) {
    *sector = arena_take(home.arena, 1, shape_size(&sector_shape));
    if (!is_readable(row, CODEC_RAW) || !blob_unseal(&row.data) ||
        shape_decode_all(row.data, home, &sector_shape, *sector, error))
        return refuse("sector", row, error);
    return STATUS_OK;
}

status level_row_cover(level_row row, shape_home home, cover_group *out, error *error) {
    blob_unseal(&row.data); /* which leaves it empty, and so refused, if unsound */
    decoder in = {row.data, home.names};
    point last = {0};
    *out = (cover_group){.generation = get_signed(&in)};
    out->id = get_name(&in);
    out->points.count = get_below(&in, GROUP_POINTS_MAX + 1);
    out->points.items = TAKE(home.arena, cover_point, out->points.count);
    EACH (cover, out->points) {
        cover->position = get_point_step(&in, &last);
        cover->facing = get_heading(&in);
        cover->quality = get_below(&in, COVER_HIGH + 1);
        cover->height = (int32_t)get_signed(&in);
    }
    if (!is_readable(row, COVER_CODEC) || in.failed || in.rest.size)
        return refuse("cover group", row, error);
    return STATUS_OK;
}

status level_rows_visit(database *db, int64_t world, int64_t tick, table_id table,
                        level_row_visitor *visit, void *context, error *cause) {
    const char *query = table == TABLE_SECTORS ? "state_next_sector" : "state_next_cover";
    for (int64_t number = INT64_MIN;;) {
        rows found =
            database_rows(db, query, CELLS(int_cell(world), int_cell(tick), int_cell(number)));
        if (!rows_next(&found))
            return rows_end(&found, cause);
        number = rows_integer(&found, "number");
        level_row row = {number, rows_text(&found, "codec"), cell_bytes(rows_cell(&found, "data"))};
        status status = visit(context, row, cause);
        TRY(rows_end_after(&found, status, cause));
    }
}
