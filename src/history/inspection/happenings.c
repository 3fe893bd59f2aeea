/* Reads the rows of a window of ticks, and puts them in the order that they happened. */
#include "history/inspection/inspector_parts.h"

#include "store/codecs/blob.h"
#include "store/facts/definition_rows.h"

#include <stddef.h>

typedef enum {
    OF_A_TICK,
    STANDING, /* until it is replaced, so the first window needs the earlier ones too */
    SPANNING, /* within an epoch. Each window is given what holds in it, up to the window's end */
    LASTING,  /* until its end_tick, across any number of windows */
} reach;

static const struct {
    const char *query;
    reach extent;
} streams[STREAMS] = {
    [DEFINITIONS] = {"inspect_definitions", STANDING},
    [PROFILES] = {"inspect_profiles", SPANNING},
    [TOKENS] = {"inspect_tokens", SPANNING},
    [QUEUES] = {"inspect_queues", SPANNING},
    [SESSIONS] = {"inspect_sessions", LASTING},
    [SETUPS] = {"inspect_setups", STANDING},
    [HEARD] = {"inspect_executions", LASTING},
    [EXECUTIONS] = {"inspect_executions", LASTING},
    [ASSIGNMENTS] = {"inspect_assignments", LASTING},
    [CLAIMS] = {"inspect_claims", LASTING},
    [USED_SLOTS] = {"inspect_used_slots", SPANNING},
    [REJECTIONS] = {"inspect_rejections", OF_A_TICK},
    [EVALUATIONS] = {"inspect_evaluations", OF_A_TICK},
};

typedef struct {
    const char *name;
    size_t offset;
} member;

// clang-format off
#define MEMBER(name) {#name, offsetof(happening, name)}
static const member members[] = {
    MEMBER(tick), MEMBER(seq), MEMBER(end_tick), MEMBER(session), MEMBER(number), MEMBER(variant),
    MEMBER(flag), MEMBER(x), MEMBER(y), MEMBER(z), MEMBER(unit), MEMBER(target), MEMBER(command),
    MEMBER(name), MEMBER(result), MEMBER(reason)};
// clang-format on

/* A query's first columns are members, by their names. */
typedef struct {
    size_t offsets[COUNT_OF(members)];
    int count;
} column_map;

static column_map map_columns(const rows *found) {
    column_map map = {0};
    for (int column = 0; column == map.count && column < sqlite3_column_count(found->statement);
         column++)
        for (size_t i = 0; i < COUNT_OF(members); i++)
            if (text_equal(members[i].name, sqlite3_column_name(found->statement, column)))
                map.offsets[map.count++] = members[i].offset;
    return map;
}

static happening read_row(inspector *inspector, const rows *found, const column_map *map) {
    happening row = {.end_tick = INT64_MAX, .x = INT64_MAX};
    for (int column = 0; column < map->count; column++) {
        cell value = rows_cell_at(found, column);
        if (value.kind == CELL_TEXT)
            value.integer = (int64_t)inspector_word(inspector, value.text);
        if (value.kind)
            memcpy((char *)&row + map->offsets[column], &value.integer, sizeof value.integer);
    }
    return row;
}

static status decode(window *into, const rows *found, happening *row, error *error) {
    shape_home home = document_home(&into->decoded);
    if (row->stream == SETUPS) {
        session_spec *setup = TAKE(home.arena, session_spec, 1);
        row->value = setup;
        return blob_decode(rows_cell(found, "setup"), "a session's plan", home,
                           &session_setup_shape, setup, error);
    }
    definition_row defined = {0};
    if (row->stream == DEFINITIONS && rows_integer(found, "wanted"))
        TRY(definition_row_read(found, home, &defined, error));
    row->value = defined.value;
    return STATUS_OK;
}

static void count_open(inspector *inspector, const happening *row, int64_t change) {
    open_rows *open = records_get(&inspector->tables[TABLE_OF_OPEN_ROWS],
                                  key_of(row->stream, (word)row->tick), sizeof *open);
    *open = (open_rows){open->key, row->stream, row->tick, open->count + change};
}

static void add_row(inspector *inspector, window *into, happening row, bool begins) {
    reach extent = streams[row.stream].extent;
    bool ends = extent == LASTING && row.end_tick <= into->to;
    row.at = row.tick;
    if (extent == SPANNING) {
        row.at = MAX(row.tick, into->from);
        row.end_tick = MIN(row.end_tick, into->to + 1);
    }
    if (begins)
        array_push(into->streams[row.stream].all, row);
    if (extent == LASTING && begins != ends)
        count_open(inspector, &row, begins ? 1 : -1);
    row.at = row.end_tick;
    row.ending = true;
    if (ends)
        array_push(into->streams[row.stream].all, row);
}

/* The rows that began from `low` to `high`. Unless `begins`, only their endings are wanted. */
static status read_rows(inspector *inspector, window *into, stream_id stream, int64_t low,
                        int64_t high, bool begins, error *error) {
    status status = STATUS_OK;
    rows found = database_rows(
        inspector->db, streams[stream].query,
        CELLS(int_cell(stream == HEARD ? inspector->recording : inspector->world), int_cell(low),
              int_cell(high), int_cell(into->from), int_cell(!inspector->begun),
              int_cell(inspector->recording), int_cell(into->to)));
    column_map map = {0};
    while (!status && rows_next(&found)) {
        if (!map.count)
            map = map_columns(&found);
        happening row = read_row(inspector, &found, &map);
        row.stream = stream;
        if (!(status = decode(into, &found, &row, error)))
            add_row(inspector, into, row, begins);
    }
    return rows_end_after(&found, status, error);
}

static bool is_closed(void *unused, void *record) {
    (void)unused;
    return ((const open_rows *)record)->count <= 0;
}

static int compare_happenings(const void *left, const void *right) {
    const happening *a = left, *b = right;
    if (a->at != b->at)
        return a->at > b->at ? 1 : -1;
    return a->seq != b->seq ? (a->seq > b->seq ? 1 : -1) : a->ending - b->ending;
}

static status read_stream(inspector *inspector, window *into, stream_id stream, error *error) {
    const records *open = &inspector->tables[TABLE_OF_OPEN_ROWS];
    reach extent = streams[stream].extent;
    for (uint32_t i = 0; extent == LASTING && i < open->all.count; i++) {
        const open_rows *earlier = open->all.items[i];
        if (earlier->stream == stream)
            TRY(read_rows(inspector, into, stream, earlier->tick, earlier->tick, false, error));
    }
    int64_t low = extent == SPANNING                        ? into->checkpoint + 1
                  : extent == OF_A_TICK || inspector->begun ? into->from
                                                            : -1;
    TRY(read_rows(inspector, into, stream, low, into->to, true, error));
    if (extent == LASTING && into->streams[stream].all.count)
        qsort(into->streams[stream].all.items, into->streams[stream].all.count, sizeof(happening),
              compare_happenings);
    return STATUS_OK;
}

/* A tick whose row is missing has the time of the one before. */
static status read_times(inspector *inspector, window *into, error *error) {
    array_resize(into->times_us, (size_t)(into->to + 1 - into->from));
    rows found =
        database_rows(inspector->db, "inspect_times",
                      CELLS(int_cell(inspector->world), int_cell(into->from), int_cell(into->to)));
    while (rows_next(&found))
        into->times_us.items[rows_integer(&found, "tick") - into->from] =
            rows_integer(&found, "time_us");
    int64_t before = now(inspector).us;
    EACH (time, into->times_us)
        before = *time = MAX(*time, before);
    return rows_end(&found, error);
}

status window_read(inspector *inspector, window *into, error *error) {
    bool is_fork = inspector->recording && inspector->recording != inspector->world;
    TRY(read_times(inspector, into, error));
    for (stream_id stream = 0; stream < STREAMS; stream++)
        if (stream != HEARD || is_fork)
            TRY(read_stream(inspector, into, stream, error));
    records_sweep(&inspector->tables[TABLE_OF_OPEN_ROWS], is_closed, NULL);
    return STATUS_OK;
}

void window_free(window *window) {
    array_free(window->times_us);
    for (stream_id stream = 0; stream < STREAMS; stream++)
        array_free(window->streams[stream].all);
    document_free(&window->decoded);
    track_reader_free(&window->before);
}
