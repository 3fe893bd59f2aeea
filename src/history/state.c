/* A world as it stood at the end of a tick. */
#include "format/shape_json.h"
#include "history/columns.h"
#include "history/history.h"

#include "store/journal.h"
#include "store/track_reader.h"

/* Tracks, profiles and orders all come in spawn order, so they are merged. */
static status put_actors(json_t *state, database *db, cells when, const track_list *living,
                         error *error) {
    json_t *actors = json_array();
    json_put(state, "actors", actors);
    rows profiles = database_rows(db, "state_profiles", when),
         orders = database_rows(db, "state_orders", when);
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

static status fill(json_t *state, track_reader *tracks, int64_t tick, error *error) {
    database *db = tracks->db;
    int64_t checkpoint, time_us = 0;
    track_list living;
    TRY(database_integer(db, "get_tick", CELLS(int_cell(tracks->world), int_cell(tick)), &time_us,
                         error));
    json_put(state, "time", json_scaled(time_us, TIME_SCALE));
    TRY(journal_checkpoint_before(db, tracks->world, tick, &checkpoint, error));
    TRY(track_reader_get(tracks, tick, &living, error));
    cells when = CELLS(int_cell(tracks->world), int_cell(tick), int_cell(checkpoint));
    TRY(put_actors(state, db, when, &living, error));
    TRY(columns_put_all(state, "sessions", db, "state_sessions", when, error));
    TRY(columns_put_all(state, "directors", db, "state_directors", when, error));
    TRY(put_assignments(state, db, when, error));
    return columns_put_all(state, "reservations", db, "state_reservations", when, error);
}

status history_state(database *db, int64_t world, int64_t tick, json_t **out, error *error) {
    TRY(history_resolve_tick(db, world, &tick, error));
    json_t *state = json_pack("{sI sI}", "world_id", (json_int_t)world, "tick", (json_int_t)tick);
    track_reader tracks = {db, world};
    status status = fill(state, &tracks, tick, error);
    track_reader_free(&tracks);
    return history_give(status, state, out);
}
