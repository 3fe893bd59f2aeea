/* Reads one thing from the record as JSON: a world, its scenario, a tick's input and reply, or a
 * session with its plan and sources. history/common/history.h declares these. */
#include "engine/tick/scenario.h"
#include "format/reply_text.h"
#include "history/common/columns.h"
#include "history/common/history.h"
#include "history/lists/pruned.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <inttypes.h>

status history_world(database *db, int64_t world, json_t **out, error *error) {
    world_entry entry;
    TRY(catalogue_get(db, world, &entry, error));
    TRY(columns_first(db, "world_row", CELLS(int_cell(world)), &world_reply, out, error));
    return *out ? STATUS_OK
                : FAIL(error, STATUS_DAMAGED, "damaged",
                       "world %" PRId64 ": its last tick is missing", world);
}

/* A reply's names go into its text unchecked. */
static status check_names(const names *names, error *error) {
    EACH (each, names->all) {
        json_t *text = json_stringn((*each)->text, (*each)->length);
        if (!text)
            return FAIL(error, STATUS_DAMAGED, "damaged",
                        "a recorded reply has text that isn't UTF-8");
        json_decref(text);
    }
    return STATUS_OK;
}

static status describe_reply(const journal_entry *entry, json_t **out, error *error) {
    document decoded = {0};
    tick_reply reply;
    status status =
        shape_decode_all(entry->reply, document_home(&decoded), &tick_reply_shape, &reply, error);
    if (!status && !(status = check_names(&decoded.names, error)))
        *out = reply_write(entry->tick, entry->time_us, entry->hash, &reply);
    document_free(&decoded);
    return status;
}

static status describe_tick(const journal_entry *entry, bool with_input, json_t **out,
                            error *error) {
    json_t *whole = NULL, *input;
    TRY(describe_reply(entry, &whole, error));
    status status = with_input ? shape_write_encoded(entry->input, &tick_input_shape,
                                                     shape_write_packed, &input, error)
                               : STATUS_OK;
    if (with_input && !status)
        json_object_update_new(whole, input);
    return history_give(status, whole, out);
}

static status read_tick(database *db, int64_t world, int64_t tick, bool with_input, json_t **out,
                        error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    if (tick < known.first_tick || tick > known.tick)
        return catalogue_refuse_tick(&known, world, tick, error);
    journal_reader journal = {db, world};
    journal_entry entry;
    status status = journal_read(&journal, tick, &entry, error);
    if (!status)
        status = describe_tick(&entry, with_input, out, error);
    journal_reader_free(&journal);
    return status;
}

status history_reply(database *db, int64_t world, int64_t tick, json_t **out, error *error) {
    return read_tick(db, world, tick, false, out, error);
}

status history_tick(database *db, int64_t world, int64_t tick, json_t **out, error *error) {
    return read_tick(db, world, tick, true, out, error);
}

status history_scenario(database *db, int64_t world, shape_writer *write, json_t **out,
                        error *error) {
    world_entry known;
    TRY(catalogue_get(db, world, &known, error));
    buffer encoded = {0};
    status status = journal_scenario(db, world, &encoded, error);
    if (!status)
        status = shape_write_encoded(buffer_bytes(&encoded), &scenario_shape, write, out, error);
    array_free(encoded);
    return status;
}

status history_scenario_part(database *db, int64_t world, const char *key, json_t **out,
                             error *error) {
    json_t *whole;
    TRY(history_scenario(db, world, shape_write_packed, &whole, error));
    *out = json_unpacked(json_object_get(whole, key));
    json_decref(whole);
    return STATUS_OK;
}

status history_locate_session(database *db, int64_t session_id, session_place *out, error *error) {
    static const id_kind sessions = {"session", "unknown_session", "known_sessions"};
    rows found = database_rows(db, "locate_session", CELLS(int_cell(session_id)));
    bool exists = rows_next(&found);
    *out = exists ? (session_place){rows_integer(&found, "world_id"), rows_integer(&found, "seq"),
                                    rows_integer(&found, "tick"), rows_integer(&found, "end_tick")}
                  : (session_place){0};
    TRY(rows_end(&found, error));
    return exists ? STATUS_OK : catalogue_refuse_id(db, &sessions, session_id, error);
}

status history_put_setup(database *db, const session_place *place, int64_t tick,
                         shape_writer *write, json_t *into, error *error) {
    document decoded = {0};
    session_spec setup;
    status status = STATUS_OK;
    rows found =
        database_rows(db, "session_setup",
                      CELLS(int_cell(place->world), int_cell(place->number), int_cell(tick)));
    if (rows_next(&found) &&
        !(status = blob_decode(rows_cell(&found, "setup"), "a session's plan",
                               document_home(&decoded), &session_setup_shape, &setup, error))) {
        json_object_update_new(into, write(&session_setup_shape, &setup));
        json_put(into, "setup_tick", json_integer(rows_integer(&found, "tick")));
    }
    document_free(&decoded);
    TRY(rows_end(&found, error));
    return status;
}

status history_session(database *db, int64_t session_id, shape_writer *write, json_t **out,
                       error *error) {
    session_place place;
    json_t *row;
    TRY(history_locate_session(db, session_id, &place, error));
    TRY(columns_first(db, "session_row", CELLS(int_cell(session_id)), &session_reply, &row, error));
    status status = history_put_setup(db, &place, INT64_MAX, write, row, error);
    if (!status)
        status = pruned_put_session(db, session_id, place.world, row, error);
    return history_give(status, row, out);
}
