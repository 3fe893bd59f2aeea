/* A state's parts, and which of them a request wants. */
#include "base/nearest.h"
#include "history/common/columns.h"
#include "history/state/state_parts.h"
#include "schema/shape.h"
#include "store/worlds/journal.h"

#include <stdio.h>

static status read_sessions(state_reader *reader, error *error) {
    held_spans holdings;
    status status = held_spans_read(reader, TABLE_HOLDINGS, "session", NULL, &holdings, error);
    rows found = database_rows(reader->db, "state_sessions", reader->when);
    for (uint32_t next = 0; !status && rows_next(&found);) { /* both by the sessions' numbers */
        int64_t count = 0, number = rows_integer(&found, "number"), own;
        for (; next < holdings.spans.count &&
               (own = held_spans_cell(&holdings, holdings.spans.items[next], "session").integer) <=
                   number;
             next++)
            count += own == number;
        json_t *session = columns_object(&found, &session_reply);
        json_put(session, "assignment_count", json_integer(count));
        state_add_row(reader, session);
    }
    held_spans_free(&holdings);
    return rows_end_after(&found, status, error);
}

static const struct {
    const char *name, *query; /* it is that query's rows, or else what `read` adds */
    const shape *row;
    state_part *read;
} parts[] = {
    {"actors", .read = state_read_actors},
    {"sessions", .read = read_sessions},
    {"directors", "state_directors", &director_reply},
    {"assignments", "state_assignments", &assignment_reply},
    {"reservations", .read = state_read_reservations},
    {"claims", "state_claims", &claim_reply},
    {"squads", .read = state_read_squads},
    {"smart_objects", .read = state_read_objects},
    {"obstacles", "state_obstacles", &obstacle_reply},
    {"cover", .read = state_read_cover},
};

enum {
    PARTS = COUNT_OF(parts)
};

static status fill(json_t *state, database *db, state_request request, const bool omitted[PARTS],
                   error *error) {
    int64_t checkpoint, time_us = 0;
    cell world = int_cell(request.world), tick = int_cell(request.tick);
    TRY(database_integer(db, "get_tick", CELLS(world, tick), &time_us, error));
    json_put(state, "time", json_scaled(time_us, TIME_SCALE));
    TRY(journal_checkpoint_before(db, request.world, request.tick, &checkpoint, error));
    state_reader reader = {db, CELLS(world, tick, int_cell(checkpoint)), request};
    status status = state_reader_open(&reader, error);
    for (int part = 0; !status && part < PARTS; part++) {
        if (omitted[part] || (request.only && !shape_word_equal(parts[part].name, request.only)))
            continue;
        state_begin_part(&reader, state, parts[part].name);
        status = parts[part].query
                     ? state_add_query(&reader, parts[part].query, parts[part].row, error)
                     : parts[part].read(&reader, error);
        for (size_t i = 0; request.page_rows && i < json_array_size(reader.rows); i++)
            json_array_set_new(reader.rows, i, json_unpacked(json_array_get(reader.rows, i)));
    }
    state_reader_free(&reader);
    return status;
}

static status omit_part(const char *given, bool omitted[PARTS], error *error) {
    nearest near = {.given = given};
    for (int part = 0; part < PARTS; part++) {
        if (shape_word_equal(parts[part].name, given)) {
            omitted[part] = true;
            return STATUS_OK;
        }
        nearest_offer(&near, parts[part].name);
    }
    return REFUSE(error, "unknown_value", "omit: a state has no part \"%s\"%s", given,
                  nearest_hint(&near));
}

static status read_omitted(const char *omit, bool omitted[PARTS], error *error) {
    while (omit && *omit) {
        size_t length = strcspn(omit, ",");
        char given[NAME_MAX_BYTES + 1];
        snprintf(given, sizeof given, "%.*s", (int)MIN(length, NAME_MAX_BYTES), omit);
        TRY(omit_part(given, omitted, error));
        omit += length + (omit[length] == ',');
    }
    return STATUS_OK;
}

status history_state(database *db, state_request request, json_t **out, error *error) {
    bool omitted[PARTS] = {0};
    TRY(read_omitted(request.omit, omitted, error));
    TRY(history_resolve_tick(db, request.world, &request.tick, error));
    json_t *state = json_pack("{sI sI}", "world_id", (json_int_t)request.world, "tick",
                              (json_int_t)request.tick);
    return history_give(fill(state, db, request, omitted, error), state, out);
}
