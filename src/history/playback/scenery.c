/* Sectors come first and then groups of cover, each by number. The cost grows with how many there
 * are, and not with how often they have changed. */
#include "history/playback/scenery.h"

#include "bake/facets.h"
#include "engine/tick/scenario.h"
#include "format/shape_json.h"
#include "history/playback/frames.h"
#include "store/facts/level_rows.h"
#include "store/worlds/journal.h"

enum {
    PIECE_BYTES = 500000,
    ITEM_BYTES = 160,  /* of a sector's or a group's keys */
    GROUND_METRES = 8, /* a low box that is wider than this both ways is a platform */
};

/* A cursor is a sector's number, or this plus a group's. */
#define COVER_CURSOR (INT64_C(1) << 32)

typedef struct {
    int64_t metre, crouch_height, stand_height;
    size_t bytes;
} sketch;

static status read_measures(database *db, int64_t world, sketch *out, error *error) {
    document decoded = {0};
    scenario read = {0};
    status status = journal_decode_scenario(db, world, document_home(&decoded), &read, error);
    if (!status) {
        level_settings all = level_settings_of(read.level ? read.level : &(level_spec){0},
                                               read.settings.units_per_metre);
        *out = (sketch){all.metre, all.cover.crouch_height, all.cover.stand_height};
    }
    document_free(&decoded);
    return status;
}

static void add_number(sketch *sketch, json_t *numbers, int64_t value) {
    json_array_append_new(numbers, json_integer(value));
    sketch->bytes += frames_number_size(value);
}

static void add_outline(sketch *sketch, json_t *sector, const char *key, const point *corners,
                        uint32_t count) {
    json_t *outline = json_array();
    json_t *heights = json_object_get(json_object_get(sector, "heights"), key);
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (uint32_t i = 0; i < count; i++) {
        low = MIN(low, corners[i].z);
        high = MAX(high, corners[i].z);
        add_number(sketch, outline, corners[i].x);
        add_number(sketch, outline, corners[i].y);
    }
    json_array_append_new(json_object_get(sector, key), outline);
    add_number(sketch, heights, low);
    add_number(sketch, heights, high);
}

static void add_box(sketch *sketch, json_t *sector, const level_box *box) {
    int64_t height = (int64_t)box->max.z - box->min.z;
    int64_t narrowest = MIN((int64_t)box->max.x - box->min.x, (int64_t)box->max.y - box->min.y);
    bool wide = narrowest > GROUND_METRES * sketch->metre;
    const char *key = wide && box->walkable                    ? "floors"
                      : height >= sketch->stand_height         ? "walls"
                      : wide || height < sketch->crouch_height ? "floors"
                                                               : "low_walls";
    int32_t foot = text_equal(key, "floors") ? box->max.z : box->min.z; /* a floor is its top */
    point corners[4] = {{box->min.x, box->min.y, foot},
                        {box->max.x, box->min.y, foot},
                        box->max,
                        {box->min.x, box->max.y, foot}};
    add_outline(sketch, sector, key, corners, 4);
}

static void add_mesh(sketch *sketch, json_t *sector, const level_mesh *mesh) {
    EACH (each, mesh->faces) {
        plan_face face = plan_face_of(mesh, each->items);
        if (face.is_floor)
            add_outline(sketch, sector, "floors", face.corners, 3);
        else if (face.is_wall && face.height >= sketch->crouch_height)
            add_outline(sketch, sector, face.height >= sketch->stand_height ? "walls" : "low_walls",
                        face.corners, 3);
    }
}

/* Here and below, a row with no codec is one that the tick didn't have. */
static status add_sector(sketch *sketch, json_t *all, level_row row, shape_home home,
                         error *error) {
    void *read = &(sector_spec){0};
    if (row.codec)
        TRY(level_row_sector(row, home, &read, error));
    const sector_spec *sector = read;
    json_t *described = json_pack(
        "{sI s[] s[] s[] s[] s{s[] s[] s[] s[]}}", "number", (json_int_t)row.number, "floors",
        "walkable", "walls", "low_walls", "heights", "floors", "walkable", "walls", "low_walls");
    json_array_append_new(all, described);
    polygon_list polygons = sector->polygons.count || !sector->navmeshes.count
                                ? sector->polygons
                                : sector->navmeshes.items[0].polygons;
    EACH (corners, polygons)
        add_outline(sketch, described, "walkable", corners->items, corners->count);
    EACH (box, sector->boxes)
        add_box(sketch, described, box);
    EACH (mesh, sector->meshes)
        add_mesh(sketch, described, mesh);
    return STATUS_OK;
}

static status add_group(sketch *sketch, json_t *all, level_row row, shape_home home, error *error) {
    cover_group group = {0};
    if (row.codec)
        TRY(level_row_cover(row, home, &group, error));
    json_t *points = json_array(), *heights = json_array();
    EACH (cover, group.points) {
        int64_t values[] = {cover->position.x, cover->position.y, cover->facing.x, cover->facing.y,
                            cover->quality};
        for (size_t i = 0; i < COUNT_OF(values); i++)
            add_number(sketch, points, values[i]);
        add_number(sketch, heights, cover->position.z);
    }
    json_array_append_new(all, json_pack("{sI so so so}", "number", (json_int_t)row.number,
                                         "authored_id", json_text(name_text(group.id)), "points",
                                         points, "heights", heights));
    return STATUS_OK;
}

/* Adds the sector or the group at or after the cursor if it differs, and moves the cursor past it.
 * After the last group, the cursor is negative. */
static status add_next(database *db, scenery_request *request, sketch *sketch, json_t *reply,
                       error *cause) {
    int64_t start = request->cursor < COVER_CURSOR ? 0 : COVER_CURSOR;
    rows found =
        database_rows(db, start ? "scenery_next_cover" : "scenery_next_sector",
                      CELLS(int_cell(request->world), int_cell(request->tick),
                            int_cell(request->base), int_cell(request->cursor - start - 1)));
    if (!rows_next(&found) || rows_integer(&found, "number") >= COVER_CURSOR) {
        request->cursor = start ? -1 : COVER_CURSOR;
        return rows_end(&found, cause);
    }
    level_row row = {rows_integer(&found, "number"), rows_text(&found, "codec"),
                     cell_bytes(rows_cell(&found, "data"))};
    request->cursor = start + row.number + 1;
    if (rows_integer(&found, "unchanged"))
        return rows_end(&found, cause);
    document decoded = {0};
    shape_home home = document_home(&decoded);
    status status = start ? add_group(sketch, json_object_get(reply, "cover"), row, home, cause)
                          : add_sector(sketch, json_object_get(reply, "sectors"), row, home, cause);
    sketch->bytes += ITEM_BYTES;
    document_free(&decoded);
    return rows_end_after(&found, status, cause);
}

status history_scenery(database *db, scenery_request request, json_t **out, error *error) {
    sketch sketch = {0};
    TRY(history_resolve_tick(db, request.world, &request.tick, error));
    if (request.base != NO_BASE)
        TRY(history_resolve_tick(db, request.world, &request.base, error));
    TRY(read_measures(db, request.world, &sketch, error));
    json_t *reply = json_pack("{sI sI so s[] s[]}", "world_id", (json_int_t)request.world, "tick",
                              (json_int_t)request.tick, "units_per_metre",
                              json_scaled(sketch.metre, LENGTH_SCALE), "sectors", "cover");
    status status = STATUS_OK;
    while (!status && request.cursor >= 0 && sketch.bytes < PIECE_BYTES)
        status = add_next(db, &request, &sketch, reply, error);
    json_put(reply, "next", request.cursor < 0 ? json_null() : json_integer(request.cursor));
    return history_give(status, reply, out);
}
