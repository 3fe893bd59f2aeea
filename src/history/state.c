/* A world as it stood at the end of a tick. */
#include "base/nearest.h"
#include "format/shape_json.h"
#include "history/columns.h"
#include "history/history.h"
#include "history/tactics.h"
#include "store/journal.h"
#include "store/track_reader.h"

#include <stdio.h>

enum {
    PART_ACTORS,
    PART_SESSIONS,
    PART_DIRECTORS,
    PART_ASSIGNMENTS,
    PART_RESERVATIONS,
    PART_CLAIMS,
    PART_SQUADS,
    PART_OBJECTS,
    PART_OBSTACLES,
    PART_COVER,
    PARTS,
};
static const char *const part_names[PARTS] = {
    "actors", "sessions", "directors",     "assignments", "reservations",
    "claims", "squads",   "smart_objects", "obstacles",   "cover"};

/* Tracks, profiles and orders all come in spawn order, so they are merged. */
static status put_actors(json_t *state, database *db, cells when, const track_list *living,
                         error *error) {
    json_t *actors = json_array();
    json_put(state, "actors", actors);
    rows profiles = database_rows(db, "state_profiles", when),
         orders = database_rows(db, "state_orders",
                                CELLS(when.items[0], when.items[1], when.items[2], NULL_CELL));
    bool ordered = rows_next(&orders);
    EACH (tracked, *living) {
        if (!rows_next(&profiles) || rows_integer(&profiles, 0) != tracked->number)
            break;
        json_t *described = columns_object(&profiles, 1);
        json_put(described, "position", json_point(tracked->position));
        json_put(described, "attributes", shape_write(&attributes_shape, &tracked->attributes));
        if (ordered && rows_integer(&orders, 0) == tracked->number) {
            json_object_update_new(described, columns_object(&orders, 1));
            ordered = rows_next(&orders);
        } else {
            json_object_update_new(described, json_pack("{sn s[] sn}", "current", "queue", "last"));
        }
        json_array_append_new(actors, described);
    }
    status status = rows_end(&profiles, error);
    TRY(rows_end(&orders, error));
    if (!status && json_array_size(actors) != living->count)
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "the record's actors don't match its positions");
    return status;
}

/* Sessions are numbered from 1 in start order, so a number gives the session's place. */
static status put_assignments(json_t *state, database *db, cells when, error *error) {
    json_t *assignments = json_array(), *sessions = json_object_get(state, "sessions");
    json_put(state, "assignments", assignments);
    rows found = database_rows(db, "state_assignments", when);
    while (rows_next(&found)) {
        json_t *count = json_object_get(
            json_array_get(sessions, (size_t)rows_integer(&found, 0) - 1), "assignment_count");
        json_integer_set(count, json_integer_value(count) + 1);
        json_array_append_new(assignments, columns_object(&found, 1));
    }
    return rows_end(&found, error);
}

static status put_living(json_t *state, database *db, cells when, const json_t *claims,
                         error *error) {
    track_reader tracks = {db, when.items[0].integer};
    track_list living;
    status status = track_reader_get(&tracks, when.items[1].integer, &living, error);
    if (!status)
        status = put_actors(state, db, when, &living, error);
    track_reader_free(&tracks);
    return status ? status
                  : tactics_fill_actors(json_object_get(state, "actors"), db, when, claims, error);
}

/* The small parts, which others are made from, are always read. */
static status put_parts(json_t *state, database *db, cells when, json_t *claims,
                        const bool omitted[PARTS], error *error) {
    if (!omitted[PART_ACTORS])
        TRY(put_living(state, db, when, claims, error));
    TRY(columns_put_all(state, "sessions", db, "state_sessions", when, error));
    TRY(columns_put_all(state, "directors", db, "state_directors", when, error));
    TRY(put_assignments(state, db, when, error));
    TRY(columns_put_all(state, "reservations", db, "state_reservations", when, error));
    json_object_set(state, "claims", claims);
    if (!omitted[PART_SQUADS])
        TRY(tactics_put_squads(state, db, when, error));
    if (!omitted[PART_OBJECTS])
        TRY(tactics_put_objects(state, db, when, claims, error));
    if (!omitted[PART_OBSTACLES])
        TRY(columns_put_all(state, "obstacles", db, "state_obstacles", when, error));
    if (!omitted[PART_COVER])
        TRY(tactics_put_cover(state, db, when, claims, error));
    for (int part = 0; part < PARTS; part++)
        if (omitted[part])
            json_object_del(state, part_names[part]);
    return STATUS_OK;
}

static status fill(json_t *state, database *db, int64_t world, int64_t tick,
                   const bool omitted[PARTS], error *error) {
    int64_t checkpoint, time_us = 0;
    TRY(database_integer(db, "get_tick", CELLS(int_cell(world), int_cell(tick)), &time_us, error));
    json_put(state, "time", json_scaled(time_us, TIME_SCALE));
    TRY(journal_checkpoint_before(db, world, tick, &checkpoint, error));
    cells when = CELLS(int_cell(world), int_cell(tick), int_cell(checkpoint));
    json_t *read = json_object();
    status status = columns_put_all(read, "claims", db, "state_claims", when, error);
    if (!status)
        status = put_parts(state, db, when, json_object_get(read, "claims"), omitted, error);
    json_decref(read);
    return status;
}

static status omit_part(const char *given, bool omitted[PARTS], error *error) {
    nearest near = {.given = given};
    for (int part = 0; part < PARTS; part++) {
        if (shape_word_equal(part_names[part], given)) {
            omitted[part] = true;
            return STATUS_OK;
        }
        nearest_offer(&near, part_names[part]);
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

status history_state(database *db, int64_t world, int64_t tick, const char *omit, json_t **out,
                     error *error) {
    bool omitted[PARTS] = {0};
    TRY(read_omitted(omit, omitted, error));
    TRY(history_resolve_tick(db, world, &tick, error));
    json_t *state = json_pack("{sI sI}", "world_id", (json_int_t)world, "tick", (json_int_t)tick);
    return history_give(fill(state, db, world, tick, omitted, error), state, out);
}
