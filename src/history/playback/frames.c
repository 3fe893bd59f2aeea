/* Frames are read in one pass: the tracks, and a cursor into each table of spans, all move forward
 * together. So the reply can end after any frame, and has just the spans that its frames need. */
#include "history/playback/frames.h"

#include "base/json_tokens.h"
#include "history/common/columns.h"
#include "schema/reply.h"
#include "store/codecs/track_reader.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <inttypes.h>

enum {
    TICKS_MAX = 2048,         /* that a reply reaches over */
    ACTOR_TICKS_MAX = 200000, /* ticks that a step passes over are read too, so they count */
    TRACK_BYTES = 96,         /* of a track's keys */
    TEAMS_MAX = 36,
    TEAM_SPANS_MAX = 10000, /* that are read to find them */
};

static const struct {
    const char *key, *query;
} span_tables[] = {
    {"profiles", "frame_profiles"},
    {"orders", "frame_orders"},
    {"assignments", "frame_assignments"},
    {"claims", "frame_claims"},
    {"uses", "frame_uses"},
    {"squads", "frame_squads"},
    {"tokens", "frame_tokens"},
    {"smart_objects", "frame_objects"},
    {"obstacles", "frame_obstacles"},
    {"evaluations", "frame_evaluations"},
};
static const char *const clock_keys[] = {"time_us", "wall_ms", "level_tick"};
static const char *const track_keys[] = {"x", "y", "z", "health", "max_health"};

enum {
    AXES = 3, /* the lanes after these are attributes */
    TRACK_LANES = COUNT_OF(track_keys),
};

/* A number for each frame, written as changes. Zeros are held back until a change follows. */
typedef struct {
    int64_t first, last;
    uint32_t count, zeros; /* of the numbers written, and of those held back */
    buffer rest;           /* those after the first, each after a comma */
} lane;

typedef struct {
    int64_t actor;
    const char *id;
    uint32_t first, frames;
    unsigned present; /* a bit for each lane */
    lane lanes[TRACK_LANES];
} actor_track;
typedef ARRAY(actor_track *) track_array;

typedef struct {
    rows found;
    bool waiting; /* on a row that no frame has taken yet */
    json_t *rows;
} span_cursor;

typedef struct {
    database *db;
    frames_request request;
    int64_t first_tick, frames, actor_ticks;
    size_t bytes;
    arena arena;
    track_array tracks;
    lane clocks[COUNT_OF(clock_keys)];
    track_reader reader;
    track_array open, spare; /* in spawn order */
    span_cursor cursors[COUNT_OF(span_tables)];
} reel;

size_t frames_number_size(int64_t value) {
    size_t size = 2 + (value < 0);
    while (value /= 10)
        size++;
    return size;
}

static void lane_add(reel *reel, lane *lane, int64_t value) {
    if (value == lane->last && lane->count) {
        lane->zeros++;
        return;
    }
    int64_t change = (int64_t)((uint64_t)value - (uint64_t)lane->last);
    reel->bytes += 2 * (size_t)lane->zeros + frames_number_size(change);
    lane->last = value;
    if (!lane->count++) {
        lane->first = value;
        return;
    }
    for (; lane->zeros; lane->zeros--)
        put_raw(&lane->rest, ",0", 2);
    array_push(lane->rest, ',');
    token_integer(&lane->rest, change);
}

/* Gives it as a packed list. */
static json_t *lane_close(lane *lane) {
    buffer text = json_packing_begin();
    array_push(text, '[');
    token_integer(&text, lane->first);
    put_raw(&text, lane->rest.items, lane->rest.count);
    array_push(text, ']');
    array_free(lane->rest);
    return json_packing_end(&text);
}

static status add_clocks(reel *reel, int64_t tick, error *error) {
    int64_t world = reel->request.world;
    rows found = database_rows(reel->db, "frame_clocks",
                               CELLS(int_cell(world), int_cell(tick), int_cell(reel->first_tick)));
    bool exists = rows_next(&found);
    for (int i = 0; exists && i < (int)COUNT_OF(clock_keys); i++)
        lane_add(reel, &reel->clocks[i], rows_integer(&found, clock_keys[i]));
    TRY(rows_end(&found, error));
    return exists ? STATUS_OK
                  : FAIL(error, STATUS_DAMAGED, "damaged",
                         "world %" PRId64 ": the row of tick %" PRId64 " is missing", world, tick);
}

/* Gives a bit for each value that the actor has. */
static unsigned read_values(const track *actor, int64_t values[TRACK_LANES]) {
    unsigned present = (1U << AXES) - 1;
    values[0] = actor->position.x;
    values[1] = actor->position.y;
    values[2] = actor->position.z;
    EACH (each, actor->attributes) {
        for (unsigned i = AXES; i < TRACK_LANES; i++) {
            if (text_equal(each->key->text, track_keys[i])) {
                values[i] = each->value;
                present |= 1U << i;
            }
        }
    }
    return present;
}

static actor_track *track_open(reel *reel, const track *actor, unsigned present) {
    actor_track *opened = TAKE(&reel->arena, actor_track, 1);
    *opened =
        (actor_track){actor->number, arena_text(&reel->arena, actor->id->text, actor->id->length),
                      (uint32_t)reel->frames, .present = present};
    array_push(reel->tracks, opened);
    reel->bytes += TRACK_BYTES + actor->id->length;
    return opened;
}

static json_t *track_close(actor_track *closed) {
    json_t *described =
        json_pack("{sI so sI sI}", "actor", (json_int_t)closed->actor, "id", json_text(closed->id),
                  "first", (json_int_t)closed->first, "frames", (json_int_t)closed->frames);
    for (unsigned i = 0; i < TRACK_LANES; i++)
        if (closed->present >> i & 1)
            json_put(described, track_keys[i], lane_close(&closed->lanes[i]));
    return described;
}

/* An actor that gains an attribute starts a new track, so that no lane has a gap. */
static void add_tracks(reel *reel, track_list living) {
    track_array before = reel->open;
    uint32_t at = 0;
    reel->open = reel->spare;
    reel->open.count = 0;
    EACH (actor, living) {
        int64_t values[TRACK_LANES] = {0};
        unsigned present = read_values(actor, values);
        while (at < before.count && before.items[at]->actor < actor->number)
            at++;
        bool goes_on = at < before.count && before.items[at]->actor == actor->number &&
                       before.items[at]->present == present;
        actor_track *next = goes_on ? before.items[at] : track_open(reel, actor, present);
        for (unsigned i = 0; i < TRACK_LANES; i++)
            if (present >> i & 1)
                lane_add(reel, &next->lanes[i], values[i]);
        next->frames++;
        array_push(reel->open, next);
    }
    reel->spare = before;
    reel->actor_ticks += living.count * MIN(reel->request.step, TICKS_MAX);
}

/* The columns of the span tables that hold JSON. */
static const shape span_columns = {REPLY(NULL, NULL, {"tags", ANY}, {"queue", ANY}, {"slots", ANY},
                                         {"location", POINT}, {"position", POINT}, {"min", POINT},
                                         {"max", POINT})};

static void cursor_open(span_cursor *cursor, json_t *table, rows found) {
    json_t *columns = json_array();
    *cursor = (span_cursor){found, .rows = json_array()};
    cursor->waiting = rows_next(&cursor->found);
    for (int i = 0; i < sqlite3_column_count(found.statement); i++)
        json_array_append_new(columns, json_string(sqlite3_column_name(found.statement, i)));
    json_put(table, "columns", columns);
    json_put(table, "rows", cursor->rows);
}

static void add_spans(reel *reel, span_cursor *cursor, int64_t tick) {
    rows *found = &cursor->found;
    for (; cursor->waiting && rows_integer(found, "from") <= tick;
         cursor->waiting = rows_next(found)) {
        json_t *row = json_array();
        for (int i = 0; i < sqlite3_column_count(found->statement); i++) {
            cell value = rows_cell_at(found, i);
            json_array_append_new(
                row, columns_field(&span_columns, sqlite3_column_name(found->statement, i), value));
            reel->bytes += value.kind == CELL_INTEGER ? frames_number_size(value.integer)
                           : value.kind == CELL_TEXT  ? value.size + 3
                                                      : sizeof "null";
        }
        json_add_row(cursor->rows, row);
    }
}

/* The first frame has every name and span, and later ones only what changes. So if the first is
 * large there is room for a quarter as much again, or a crowd would be sent whole for each tick. */
static status add_frames(reel *reel, int64_t last, error *error) {
    size_t most = reel->request.bytes;
    for (int64_t tick = reel->request.from; tick <= last; tick += reel->request.step) {
        track_list living;
        TRY(add_clocks(reel, tick, error));
        TRY(track_reader_get(&reel->reader, tick, &living, error));
        add_tracks(reel, living);
        for (size_t i = 0; i < COUNT_OF(span_tables); i++)
            add_spans(reel, &reel->cursors[i], tick);
        if (!reel->frames++)
            most = MAX(most, reel->bytes + reel->bytes / 4);
        if (reel->bytes >= most || reel->actor_ticks >= ACTOR_TICKS_MAX)
            break;
    }
    return STATUS_OK;
}

static status fill(reel *reel, json_t *spans, error *cause) {
    frames_request asked = reel->request;
    int64_t checkpoint, last = MIN(asked.to, asked.from + TICKS_MAX - 1);
    last -= (last - asked.from) % asked.step;
    TRY(journal_checkpoint_before(reel->db, asked.world, asked.from, &checkpoint, cause));
    cells range = CELLS(int_cell(asked.world), int_cell(asked.from), int_cell(checkpoint),
                        int_cell(last), int_cell(asked.step));
    for (size_t i = 0; i < COUNT_OF(span_tables); i++) {
        json_t *table = json_object();
        json_put(spans, span_tables[i].key, table);
        cursor_open(&reel->cursors[i], table, database_rows(reel->db, span_tables[i].query, range));
    }
    status status = add_frames(reel, last, cause);
    for (size_t i = 0; i < COUNT_OF(span_tables); i++)
        status = rows_end_after(&reel->cursors[i].found, status, cause);
    return status;
}

static void put_lanes(reel *reel, json_t *reply) {
    for (size_t i = 0; i < COUNT_OF(clock_keys); i++) {
        json_t *packed = lane_close(&reel->clocks[i]);
        json_put(reply, clock_keys[i], json_unpacked(packed));
        json_decref(packed);
    }
    json_t *tracks = json_array();
    json_put(reply, "tracks", tracks);
    EACH (each, reel->tracks)
        json_add_row(tracks, track_close(*each));
}

status history_frames(database *db, frames_request request, json_t **out, error *error) {
    world_entry known;
    TRY(catalogue_get(db, request.world, &known, error));
    TRY(history_resolve_tick(db, request.world, &request.from, error));
    if (request.to == LATEST_TICK || request.to > known.recorded_tick)
        request.to = known.recorded_tick;
    if (request.to < request.from)
        return REFUSE(error, "bad_parameter", "to: expected %" PRId64 " or more, as \"from\" is",
                      request.from);
    json_t *reply =
        json_pack("{sI sI sn sI sn}", "world_id", (json_int_t)request.world, "from",
                  (json_int_t)request.from, "to", "step", (json_int_t)request.step, "next");
    reel reel = {db, request, known.first_tick, .reader = {db, request.world}};
    json_t *spans = json_object();
    status status = fill(&reel, spans, error);
    track_reader_free(&reel.reader);
    if (!status)
        status = columns_put_all(
            reply, "teams", db, "frame_teams",
            CELLS(int_cell(request.world), int_cell(TEAM_SPANS_MAX), int_cell(TEAMS_MAX)), NULL,
            error);
    put_lanes(&reel, reply);
    json_put(reply, "spans", spans);
    int64_t next = request.from + reel.frames * request.step;
    json_put(reply, "to", json_integer(next - request.step));
    if (next <= request.to)
        json_put(reply, "next", json_integer(next));
    arena_free(&reel.arena);
    array_free(reel.tracks);
    array_free(reel.open);
    array_free(reel.spare);
    return history_give(status, reply, out);
}
