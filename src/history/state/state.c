/* A state's parts, and which of them a request wants. */
#include "base/nearest.h"
#include "history/common/columns.h"
#include "history/state/state_parts.h"
#include "schema/shape.h"
#include "store/worlds/journal.h"

#include <stdio.h>

static const struct {
    const char *name, *query; /* it is that query's rows, or else what `read` adds */
    const shape *row;
    state_part *read;
    table_id shared; /* whose spans other parts need too; or TABLES */
} parts[] = {
    {"actors", .read = state_read_actors, TABLE_MEMBERS},
    {"sessions", .read = state_read_sessions, TABLE_HOLDINGS},
    {"directors", "state_directors", &director_reply, .shared = TABLES},
    {"assignments", .read = state_read_assignments, TABLE_HOLDINGS},
    {"reservations", .read = state_read_reservations, TABLE_HOLDINGS},
    {"claims", "state_claims", &claim_reply, .shared = TABLES},
    {"squads", .read = state_read_squads, TABLE_MEMBERS},
    {"smart_objects", .read = state_read_objects, TABLES},
    {"obstacles", "state_obstacles", &obstacle_reply, .shared = TABLES},
    {"cover", .read = state_read_cover, TABLES},
};

enum {
    PARTS = COUNT_OF(parts)
};

static status read_part(state_reader *reader, json_t *state, int part, error *error) {
    held_spans_keep_only(reader, parts[part].shared);
    state_begin_part(reader, state, parts[part].name);
    TRY(parts[part].query ? state_add_query(reader, parts[part].query, parts[part].row, error)
                          : parts[part].read(reader, error));
    for (size_t i = 0; reader->request.page_rows && i < json_array_size(reader->rows); i++)
        json_array_set_new(reader->rows, i, json_unpacked(json_array_get(reader->rows, i)));
    return STATUS_OK;
}

/* Parts that share spans are read together, so that those can be released before the next are read.
 * Each part's key is put first, to keep its place in the state. */
static status read_parts(state_reader *reader, json_t *state, const bool omitted[PARTS],
                         error *error) {
    const char *only = reader->request.only;
    bool wanted[PARTS];
    for (int part = 0; part < PARTS; part++) {
        wanted[part] = !omitted[part] && (!only || shape_word_equal(parts[part].name, only));
        if (wanted[part])
            json_put(state, parts[part].name, json_null());
    }
    for (table_id shared = 0; shared <= TABLES; shared++)
        for (int part = 0; part < PARTS; part++)
            if (wanted[part] && parts[part].shared == shared)
                TRY(read_part(reader, state, part, error));
    return STATUS_OK;
}

static status fill(json_t *state, database *db, state_request request, const bool omitted[PARTS],
                   error *error) {
    int64_t checkpoint, time_us = 0;
    cell world = int_cell(request.world), tick = int_cell(request.tick);
    TRY(database_integer(db, "get_tick", CELLS(world, tick), &time_us, error));
    json_put(state, "time", json_scaled(time_us, TIME_SCALE));
    TRY(journal_checkpoint_before(db, request.world, request.tick, &checkpoint, error));
    state_reader reader = {db, CELLS(world, tick, int_cell(checkpoint)), request};
    status status = state_reader_open(&reader, error);
    if (!status)
        status = read_parts(&reader, state, omitted, error);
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
