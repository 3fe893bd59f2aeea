/* A unit's timeline. Assignments, commands and claims are rows of the record. Idle spans aren't:
 * they are the ticks that it ended in the world, alive, and with no command. They are worked out
 * for the range alone, so one that reaches an edge of it is `clipped` there. */
#include "history/state/timeline.h"

#include "history/common/columns.h"
#include "history/lists/subjects.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <inttypes.h>

enum {
    LANE_ASSIGNMENTS,
    LANE_COMMANDS,
    LANE_CLAIMS,
    LANE_RESTS,
    LANES,
};

static const struct {
    const char *kind, *query;
} recorded_lanes[LANE_RESTS] = {
    {"assignment", "timeline_assignments"},
    {"command", "timeline_commands"},
    {"claim", "timeline_claims"},
};

/* How a unit ended a tick. */
enum {
    NOT_RESTING,
    RESTING_IDLE,
    RESTING_DEAD,
};

typedef struct {
    int64_t start, end; /* the end is INT64_MAX while it is open */
    json_t *described;
} lane_span;

typedef struct {
    database *db;
    timeline_question asked;
    world_entry known;
    ARRAY(lane_span) lanes[LANES];
    error *error;
} timeline_reader;

#define RANGE_CELLS(asked, last)                                                                   \
    CELLS(int_cell((asked).world), text_cell((asked).unit), int_cell((asked).from),                \
          int_cell((asked).to), int_cell(last))

/* Takes `fields`. Every span has every column, so that they make one table. */
static void add_span(timeline_reader *reader, int lane, const char *kind, json_t *fields) {
    json_t *span = json_object();
    for (const field *column = span_reply.fields; column->name; column++)
        json_put(span, column->name, json_null());
    json_put(span, "kind", json_string(kind));
    json_put(span, "clipped", json_false());
    json_object_update_new(span, fields);
    lane_span added = {json_integer_at(span, "start_tick"), json_given(span, "end_tick")
                                                                ? json_integer_at(span, "end_tick")
                                                                : INT64_MAX};
    added.described = reader->asked.packs ? json_packed(span) : span;
    array_push(reader->lanes[lane], added);
}

static status read_lane(timeline_reader *reader, int lane) {
    timeline_question *asked = &reader->asked;
    rows found = database_rows(reader->db, recorded_lanes[lane].query,
                               RANGE_CELLS(*asked, asked->limit + 1));
    for (int64_t count = 0; rows_next(&found); count++) {
        if (count == asked->limit)
            asked->to = MAX(rows_integer(&found, "start_tick") - 1, asked->from);
        else
            add_span(reader, lane, recorded_lanes[lane].kind, columns_object(&found, &span_reply));
    }
    return rows_end(&found, reader->error);
}

/* `ticks` has an item for each tick of the range. */
static status mark_rests(const timeline_reader *reader, uint8_t *ticks) {
    const timeline_question *asked = &reader->asked;
    int64_t checkpoint;
    TRY(journal_checkpoint_before(reader->db, asked->world, asked->from, &checkpoint,
                                  reader->error));
    rows found = database_rows(reader->db, "timeline_presence", RANGE_CELLS(*asked, checkpoint));
    while (rows_next(&found))
        for (int64_t tick = rows_integer(&found, "start_tick");
             tick < rows_integer(&found, "end_tick"); tick++)
            ticks[tick - asked->from] = rows_integer(&found, "dead") ? RESTING_DEAD : RESTING_IDLE;
    EACH (command, reader->lanes[LANE_COMMANDS]) {
        for (int64_t tick = MAX(command->start, asked->from);
             tick <= MIN(command->end - 1, asked->to); tick++)
            if (ticks[tick - asked->from] == RESTING_IDLE)
                ticks[tick - asked->from] = NOT_RESTING;
    }
    return rows_end(&found, reader->error);
}

static void add_rest(timeline_reader *reader, const char *kind, int64_t start, int64_t end) {
    bool open = end > reader->known.recorded_tick;
    bool clipped = (start == reader->asked.from && start > 0) || (end > reader->asked.to && !open);
    add_span(reader, LANE_RESTS, kind,
             json_pack("{sI so? sb}", "start_tick", (json_int_t)start, "end_tick",
                       open ? NULL : json_integer(end), "clipped", clipped));
}

static status read_rests(timeline_reader *reader) {
    int64_t from = reader->asked.from, count = reader->asked.to - from + 1;
    uint8_t *ticks = memory_take((size_t)count, 1);
    status status = mark_rests(reader, ticks);
    for (int64_t start = 0, end = 0; start < count; start = end) {
        while (end < count && ticks[end] == ticks[start])
            end++;
        if (ticks[start] != NOT_RESTING)
            add_rest(reader, ticks[start] == RESTING_DEAD ? "dead" : "idle", from + start,
                     from + end);
    }
    free(ticks);
    return status;
}

/* The lanes' spans that begin within the range as it now stands, by start and then by lane. */
static json_t *merge_lanes(const timeline_reader *reader) {
    json_t *items = json_array();
    size_t next[LANES] = {0};
    for (;;) {
        int first = LANES;
        int64_t earliest = reader->asked.to + 1;
        for (int lane = 0; lane < LANES; lane++) {
            if (next[lane] < reader->lanes[lane].count &&
                reader->lanes[lane].items[next[lane]].start < earliest) {
                first = lane;
                earliest = reader->lanes[lane].items[next[lane]].start;
            }
        }
        if (first == LANES)
            return items;
        json_array_append(items, reader->lanes[first].items[next[first]++].described);
    }
}

/* An actor that came and went within one tick may have commands, though no tick ended with it. */
static status check_unit(const timeline_reader *reader) {
    for (int lane = 0; lane < LANES; lane++)
        if (reader->lanes[lane].count)
            return STATUS_OK;
    return subjects_check_actor(reader->db, reader->asked.world, reader->asked.unit, reader->error);
}

static status read_timeline(timeline_reader *reader, json_t **out) {
    timeline_question *asked = &reader->asked;
    int64_t wanted_to = asked->to;
    json_t *neighbours;
    asked->to = MIN(asked->to, asked->from + TIMELINE_TICKS_MAX - 1);
    for (int lane = 0; lane < LANE_RESTS; lane++)
        TRY(read_lane(reader, lane));
    TRY(read_rests(reader));
    TRY(check_unit(reader));
    TRY(columns_first(reader->db, "timeline_neighbours",
                      CELLS(int_cell(asked->world), text_cell(asked->unit), int_cell(asked->from),
                            int_cell(asked->to)),
                      NULL, &neighbours, reader->error));
    *out = json_pack("{sI so sI sI so?}", "world_id", (json_int_t)asked->world, "unit",
                     json_text(asked->unit), "from", (json_int_t)asked->from, "to",
                     (json_int_t)asked->to, "next",
                     asked->to < wanted_to ? json_integer(asked->to + 1) : NULL);
    json_object_update_new(*out, neighbours);
    json_put(*out, "items", merge_lanes(reader));
    return STATUS_OK;
}

status history_timeline(database *db, timeline_question question, json_t **out, error *error) {
    timeline_reader reader = {db, question, .error = error};
    if (question.from > question.to)
        return REFUSE(error, "bad_parameter",
                      "\"from\" is %" PRId64 ", which is after \"to\", %" PRId64, question.from,
                      question.to);
    TRY(catalogue_get(db, question.world, &reader.known, error));
    reader.asked.from = MAX(question.from, reader.known.first_tick);
    reader.asked.to = MIN(question.to, reader.known.recorded_tick);
    TRY(history_resolve_tick(db, question.world, &reader.asked.from, error));
    TRY(history_resolve_tick(db, question.world, &reader.asked.to, error));
    status status = read_timeline(&reader, out);
    for (int lane = 0; lane < LANES; lane++) {
        EACH (span, reader.lanes[lane])
            json_decref(span->described);
        array_free(reader.lanes[lane]);
    }
    return status;
}
