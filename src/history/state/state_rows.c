/* A state's rows, and the parts that join several tables. No part is ever a tree as a whole: what
 * rows need of other tables is either merged in order, or looked up in a small index. */
#include "format/shape_json.h"
#include "history/common/columns.h"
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

status state_add_query(state_reader *reader, const char *query, const shape *row, error *error) {
    rows found = database_rows(reader->db, query, reader->when);
    while (rows_next(&found))
        state_add_row(reader, columns_object(&found, row));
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

/* Each by the actor's id. */
typedef struct {
    json_t *uses, *tokens;
} agent_index;

static status index_agents(const state_reader *reader, const agent_index *index, error *error) {
    rows uses = database_rows(reader->db, "state_uses", reader->when);
    while (rows_next(&uses))
        json_object_set_new(index->uses, rows_text(&uses, "key_unit"),
                            json_packed(columns_object(&uses, NULL)));
    TRY(rows_end(&uses, error));
    rows members = database_rows(reader->db, "state_members", reader->when);
    while (rows_next(&members))
        if (rows_integer(&members, "token"))
            json_object_set_new(index->tokens, rows_text(&members, "unit"), json_true());
    return rows_end(&members, error);
}

static void put_agent(json_t *actor, const state_reader *reader, const agent_index *index) {
    const char *id = json_text_at(actor, "id");
    json_t *claim = json_unpacked(json_object_get(reader->claims, id)),
           *use = json_unpacked(json_object_get(index->uses, id));
    json_put(actor, "claim", claim ? claim : json_null());
    json_put(actor, "use", use ? use : json_null());
    json_put(actor, "token", json_boolean(json_object_get(index->tokens, id)));
}

/* Tracks, profiles and orders all come in spawn order, so they are merged. */
static status add_actors(state_reader *reader, track_list living, const agent_index *index,
                         error *error) {
    const cell *when = reader->when.items;
    rows profiles = database_rows(reader->db, "state_profiles", reader->when),
         orders =
             database_rows(reader->db, "state_orders", CELLS(when[0], when[1], when[2], NULL_CELL));
    bool ordered = rows_next(&orders);
    EACH (tracked, living) {
        if (!rows_next(&profiles) || rows_integer(&profiles, "key_actor") != tracked->number)
            break;
        json_t *described = columns_object(&profiles, &actor_reply);
        json_put(described, "position", json_point(tracked->position));
        json_put(described, "attributes", shape_write(&attributes_shape, &tracked->attributes));
        if (ordered && rows_integer(&orders, "key_actor") == tracked->number) {
            json_object_update_new(described, columns_object(&orders, &actor_reply));
            ordered = rows_next(&orders);
        } else {
            json_object_update_new(described, json_pack("{sn s[] sn}", "current", "queue", "last"));
        }
        put_agent(described, reader, index);
        state_add_row(reader, described);
    }
    status status = rows_end(&profiles, error);
    TRY(rows_end(&orders, error));
    if (!status && json_array_size(reader->rows) != living.count)
        return FAIL(error, STATUS_DAMAGED, "damaged",
                    "the record's actors don't match its positions");
    return status;
}

status state_read_actors(state_reader *reader, error *error) {
    track_reader tracks = {reader->db, reader->when.items[0].integer};
    agent_index index = {json_object(), json_object()};
    track_list living;
    status status = track_reader_get(&tracks, reader->when.items[1].integer, &living, error);
    if (!status && !(status = index_agents(reader, &index, error)))
        status = add_actors(reader, living, &index, error);
    json_decref(index.uses);
    json_decref(index.tokens);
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
            json_t *part = columns_object(&members, &member_reply);
            if (json_is_true(json_object_get(part, "token")))
                json_array_append(tokens, json_object_get(part, "unit"));
            json_array_append_new(parts, json_packed(part));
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
