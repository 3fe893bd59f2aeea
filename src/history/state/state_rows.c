/* A state's rows, and the parts that join several tables. No part is ever a tree as a whole: what
 * rows need of other tables is either merged in order, or looked up in a small index. */
#include "history/common/row_text.h"
#include "history/state/state_parts.h"
#include "store/codecs/track_reader.h"

#include <inttypes.h>
#include <stdio.h>

void state_add_row(state_reader *reader, json_t *row) {
    int64_t kept = reader->request.page_rows,
            passed = (int64_t)json_array_size(reader->rows) - kept;
    if (!kept) {
        json_add_row(reader->rows, row);
        return;
    }
    json_array_append_new(reader->rows, row);
    if (passed >= 0 && (passed < reader->page_start || passed - reader->page_start >= kept))
        json_array_set_new(reader->rows, (size_t)passed, json_null());
}

static json_t *packed_row(const rows *found, const shape *row) {
    buffer text = row_text_begin();
    row_text_columns(&text, found, row);
    return row_text_end(&text);
}

status state_add_query(state_reader *reader, const char *query, const shape *row, error *error) {
    rows found = database_rows(reader->db, query, reader->when);
    while (rows_next(&found))
        state_add_row(reader, packed_row(&found, row));
    return rows_end(&found, error);
}

void state_begin_part(state_reader *reader, json_t *into, const char *key) {
    json_put(into, key, reader->rows = json_array());
    reader->page_start = json_integer_at(reader->request.page_starts, key);
}

typedef struct {
    char text[NAME_MAX_BYTES + 48];
} spot_name;

static spot_name name_spot(const json_t *spot, const char *object) {
    spot_name made;
    if (object)
        snprintf(made.text, sizeof made.text, "slot %" PRId64 " %s", json_integer_at(spot, "slot"),
                 object);
    else
        snprintf(made.text, sizeof made.text, "cover %" PRId64 " %" PRId64,
                 json_integer_at(spot, "cover"), json_integer_at(spot, "generation"));
    return made;
}

void state_put_holder(const state_reader *reader, json_t *spot, const char *object) {
    if (json_object_size(reader->holders))
        json_object_set(spot, "holder",
                        json_object_get(reader->holders, name_spot(spot, object).text));
}

status state_reader_open(state_reader *reader, error *error) {
    reader->claims = json_object();
    reader->holders = json_object();
    rows found = database_rows(reader->db, "state_claims", reader->when);
    while (rows_next(&found)) {
        json_t *claim = columns_object(&found, &claim_reply);
        const char *object = json_text_at(claim, "object");
        if (object || json_given(claim, "cover"))
            json_object_set(reader->holders, name_spot(claim, object).text,
                            json_object_get(claim, "unit"));
        json_object_set_new(reader->claims, json_text_at(claim, "unit"),
                            json_packed(json_incref(claim)));
        json_decref(claim);
    }
    return rows_end(&found, error);
}

void state_reader_free(state_reader *reader) {
    json_decref(reader->claims);
    json_decref(reader->holders);
}

/* Rows in the order of actors' numbers, of which an actor may have one. */
typedef struct {
    rows found;
    bool more;
} actor_rows;

static actor_rows actor_rows_begin(const state_reader *reader, const char *query) {
    actor_rows begun = {database_rows(reader->db, query, reader->when)};
    begun.more = rows_next(&begun.found);
    return begun;
}

static bool actor_rows_reach(actor_rows *merged, int64_t number) {
    while (merged->more && rows_integer(&merged->found, "key_actor") < number)
        merged->more = rows_next(&merged->found);
    return merged->more && rows_integer(&merged->found, "key_actor") == number;
}

#define PUT(text, literal) put_raw(text, literal, sizeof(literal) - 1)

static void put_track(buffer *text, const track *tracked) {
    const int32_t axes[] = {tracked->position.x, tracked->position.y, tracked->position.z};
    PUT(text, ",\"position\":");
    for (int axis = 0; axis < 3; axis++) {
        array_push(*text, axis ? ',' : '[');
        row_text_scaled(text, axes[axis], LENGTH_SCALE);
    }
    PUT(text, "],\"attributes\":{");
    EACH (held, tracked->attributes) {
        row_text_key(text, cell_bytes(name_cell(held->key)));
        row_text_scaled(text, held->value, AMOUNT_SCALE);
    }
    PUT(text, "}");
}

static void put_indexed(buffer *text, const char *key, const json_t *by_id, const name *id) {
    const json_t *found = json_object_get(by_id, id->text);
    row_text_key(text, cell_bytes(text_cell(key)));
    if (found)
        json_print(text, found, false);
    else
        PUT(text, "null");
}

/* Tracks, profiles, orders and tokens all come in spawn order, so they are merged. */
static status add_actors(state_reader *reader, track_list living, const json_t *uses,
                         error *error) {
    actor_rows profiles = actor_rows_begin(reader, "state_profiles"),
               orders = actor_rows_begin(reader, "state_orders"),
               tokens = actor_rows_begin(reader, "state_tokens");
    EACH (tracked, living) {
        if (!profiles.more || rows_integer(&profiles.found, "key_actor") != tracked->number)
            break;
        buffer text = row_text_begin();
        row_text_columns(&text, &profiles.found, &actor_reply);
        profiles.more = rows_next(&profiles.found);
        put_track(&text, tracked);
        if (actor_rows_reach(&orders, tracked->number))
            row_text_columns(&text, &orders.found, &actor_reply);
        else
            PUT(&text, ",\"current\":null,\"queue\":[],\"last\":null");
        put_indexed(&text, "claim", reader->claims, tracked->id);
        put_indexed(&text, "use", uses, tracked->id);
        if (actor_rows_reach(&tokens, tracked->number))
            PUT(&text, ",\"token\":true");
        else
            PUT(&text, ",\"token\":false");
        state_add_row(reader, row_text_end(&text));
    }
    status status = rows_end(&profiles.found, error);
    status = rows_end_after(&orders.found, status, error);
    TRY(rows_end_after(&tokens.found, status, error));
    if (json_array_size(reader->rows) != living.count)
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "the record's actors don't match its positions");
    return STATUS_OK;
}

status state_read_actors(state_reader *reader, error *error) {
    track_reader tracks = {reader->db, reader->when.items[0].integer};
    json_t *uses = json_object();
    track_list living;
    rows found = database_rows(reader->db, "state_uses", reader->when);
    while (rows_next(&found))
        json_object_set_new(uses, rows_text(&found, "key_unit"), packed_row(&found, NULL));
    status status = rows_end(&found, error);
    if (!status)
        status = track_reader_get(&tracks, reader->when.items[1].integer, &living, error);
    if (!status)
        status = add_actors(reader, living, uses, error);
    json_decref(uses);
    track_reader_free(&tracks);
    return status;
}

/* Squads and members both come in the order of the squads' numbers, so they are merged. */
status state_read_squads(state_reader *reader, error *error) {
    rows squads = database_rows(reader->db, "state_squads", reader->when),
         members = database_rows(reader->db, "state_members", reader->when);
    for (bool more = rows_next(&members); rows_next(&squads);) {
        json_t *squad = columns_object(&squads, &squad_reply), *tokens = json_array(),
               *parts = json_array();
        for (; more && rows_integer(&members, "key_squad") <= rows_integer(&squads, "key_squad");
             more = rows_next(&members)) {
            if (rows_integer(&members, "token"))
                json_array_append_new(tokens, columns_plain(rows_cell(&members, "unit")));
            json_array_append_new(parts, packed_row(&members, &member_reply));
        }
        json_put(squad, "tokens", tokens);
        json_put(squad, "members", parts);
        state_add_row(reader, squad);
    }
    status status = rows_end(&squads, error);
    TRY(rows_end(&members, error));
    return status;
}

status state_read_objects(state_reader *reader, error *error) {
    rows found = database_rows(reader->db, "state_objects", reader->when);
    while (rows_next(&found)) {
        json_t *object = columns_object(&found, &smart_object_reply), *slot;
        size_t i;
        json_array_foreach (json_object_get(object, "slots"), i, slot)
            state_put_holder(reader, slot, json_text_at(object, "id"));
        state_add_row(reader, object);
    }
    return rows_end(&found, error);
}
