/* The data is the API's own replies: `frames` has those of /frames in order, and `scenery` those of
 * /scenery for the first frame and then for each change. Sizes are measured as they are written. */
#include "report/map_data.h"

#include "history/common/columns.h"
#include "history/playback/frames.h"
#include "history/playback/scenery.h"
#include "store/worlds/catalogue.h"

#include <math.h>

json_t *map_scripts(void) {
    static const char *const names[] = {
        "map_text.js",  "map_time.js",    "map_storeys.js", "map_picking.js",  "map_watch.js",
        "map_crowd.js", "map_source.js",  "map_frames.js",  "map_player.js",   "map_camera.js",
        "map_style.js", "map_level.js",   "map_scene.js",   "map_scrubber.js", "map_inspector.js",
        "map_list.js",  "map_address.js", "map_stage.js",   "map_controls.js", "map_main.js"};
    json_t *all = json_array();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_array_append_new(all, json_string(names[i]));
    return all;
}

enum {
    BOOKMARKS_MAX = 500,
    NUMBERS_BYTES = 64, /* room for `to` and `step` to grow by */
};

/* One try at fitting the range in. */
typedef struct {
    database *db;
    int64_t world, step;
    int64_t next;       /* the first tick that it lacks */
    int64_t level_tick; /* of the scenery that it has so far */
    size_t room;
    json_t *frames, *scenery;
} map_packer;

/* In JSON a `<` can only be in a string, where it has an escape. */
static void print_for_script(buffer *out, const json_t *value) {
    buffer text = {0};
    json_print(&text, value, false);
    EACH (byte, text) {
        if (*byte == '<')
            put_raw(out, "\\u003c", 6);
        else
            array_push(*out, *byte);
    }
    array_free(text);
}

static size_t printed_size(const json_t *value) {
    buffer text = {0};
    print_for_script(&text, value);
    size_t size = text.count;
    array_free(text);
    return size;
}

static status read_change(const map_packer *map_packer, int64_t base, int64_t tick, json_t *pieces,
                          error *error) {
    scenery_request request = {map_packer->world, tick, base};
    do {
        json_t *piece;
        TRY(history_scenery(map_packer->db, request, &piece, error));
        json_array_append_new(pieces, piece);
        request.cursor = json_integer_at(piece, "next");
    } while (request.cursor);
    return STATUS_OK;
}

/* Reads the scenery that some frames need, and moves `*known` on to that of the last. */
static status read_changes(const map_packer *map_packer, const json_t *frames, int64_t *known,
                           json_t *pieces, error *error) {
    const json_t *changes = json_object_get(frames, "level_tick");
    int64_t tick = 0;
    for (size_t i = 0; i < json_array_size(changes); i++) {
        tick += json_integer_value(json_array_get(changes, i));
        if (tick != *known)
            TRY(read_change(map_packer, *known, tick, pieces, error));
        *known = tick;
    }
    return STATUS_OK;
}

/* Adds frames up to `*last` with their scenery. If they don't fit, it halves the range instead. */
static status add_piece(map_packer *map_packer, int64_t *last, error *error) {
    json_t *frames;
    frames_request request = {map_packer->world, map_packer->next, *last, map_packer->step,
                              FRAMES_BYTES};
    TRY(history_frames(map_packer->db, request, &frames, error));
    json_t *scenery = json_array();
    int64_t level_tick = map_packer->level_tick, to = json_integer_at(frames, "to");
    status status = read_changes(map_packer, frames, &level_tick, scenery, error);
    size_t size = printed_size(frames) + printed_size(scenery) + 1;
    if (!status && size <= map_packer->room) {
        json_array_append(map_packer->frames, frames);
        json_array_extend(map_packer->scenery, scenery);
        map_packer->room -= size;
        map_packer->level_tick = level_tick;
        map_packer->next = to + map_packer->step;
    } else {
        *last = map_packer->next + (to - map_packer->next + 1) / 2 - 1;
    }
    json_decref(frames);
    json_decref(scenery);
    return status;
}

static status pack(map_packer *map_packer, int64_t last, error *error) {
    json_array_clear(map_packer->frames);
    json_array_clear(map_packer->scenery);
    while (map_packer->next <= last)
        TRY(add_piece(map_packer, &last, error));
    return STATUS_OK;
}

/* Each try that falls short says by how much, and the next takes that much longer a step. */
static status put_frames(json_t *data, database *db, map_data_request request, error *error) {
    json_t *frames = json_object_get(data, "frames"), *scenery = json_object_get(data, "scenery");
    size_t room = request.bytes - MIN(request.bytes, printed_size(data) + NUMBERS_BYTES);
    for (int64_t step = 1;;) {
        map_packer tried = {db, request.world, step, request.from, NO_BASE, room, frames, scenery};
        TRY(pack(&tried, request.to, error));
        if (tried.next == request.from)
            return FAIL(error, STATUS_TOO_LARGE, "too_large",
                        "the map's level and first frame don't fit in %zu bytes", request.bytes);
        if (tried.next > request.to || step >= request.step_max) {
            json_put(data, "to", json_integer(tried.next - step));
            json_put(data, "step", json_integer(step));
            json_put(data, "cut", json_boolean(tried.next <= request.to));
            return STATUS_OK;
        }
        double lack = (double)(request.to - request.from + 1) / (double)(tried.next - request.from);
        step = (int64_t)MIN(ceil((double)step * lack * 1.25), (double)request.step_max);
    }
}

static status fill(json_t *data, database *db, map_data_request request, error *error) {
    json_t *world;
    TRY(history_world(db, request.world, &world, error));
    json_put(data, "world", world);
    json_put(data, "findings", request.findings ? json_incref(request.findings) : json_array());
    TRY(columns_put_all(data, "bookmarks", db, "map_bookmarks",
                        CELLS(int_cell(request.world), int_cell(request.from), int_cell(request.to),
                              int_cell(BOOKMARKS_MAX)),
                        NULL, error));
    return put_frames(data, db, request, error);
}

status map_data_write(database *db, map_data_request request, buffer *out, error *error) {
    world_entry known;
    TRY(catalogue_get(db, request.world, &known, error));
    if (request.to == LATEST_TICK || request.to > known.recorded_tick)
        request.to = known.recorded_tick;
    request.from = MAX(request.from, known.first_tick);
    TRY(history_resolve_tick(db, request.world, &request.from, error));
    TRY(catalogue_check_kept(&known, request.world, request.to, error));
    if (request.to < request.from)
        return REFUSE(error, "bad_parameter", "the world has no ticks in that range");
    json_t *data = json_pack("{sI si si sb s[] s[]}", "from", (json_int_t)request.from, "to", 0,
                             "step", 1, "cut", false, "frames", "scenery");
    status status = fill(data, db, request, error);
    if (!status)
        print_for_script(out, data);
    json_decref(data);
    return status;
}
