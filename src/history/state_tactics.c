/* A state's smart objects and squads, and each actor's part in them. */
#include "history/columns.h"
#include "history/tactics.h"

/* An object of the same items, by their ids. */
static json_t *index_by_id(const json_t *items) {
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        json_object_set(index, json_text_at(item, "id"), item);
    }
    return index;
}

status tactics_put_objects(json_t *state, database *db, cells when, const json_t *claims,
                           error *error) {
    TRY(columns_put_all(state, "smart_objects", db, "state_objects", when, error));
    json_t *objects = index_by_id(json_object_get(state, "smart_objects"));
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i),
                     *object = json_object_get(objects, json_text_at(claim, "object"));
        json_object_set(json_array_get(json_object_get(object, "slots"),
                                       (size_t)json_integer_at(claim, "slot")),
                        "holder", json_object_get(claim, "unit"));
    }
    json_decref(objects);
    return STATUS_OK;
}

/* Squads and members both come in the order of the squads' numbers, so they are merged. */
status tactics_put_squads(json_t *state, database *db, cells when, error *error) {
    json_t *all = json_array();
    json_put(state, "squads", all);
    rows squads = database_rows(db, "state_squads", when),
         members = database_rows(db, "state_members", when);
    for (bool more = rows_next(&members); rows_next(&squads);) {
        json_t *squad = columns_object(&squads, 1), *tokens = json_array(), *parts = json_array();
        for (; more && rows_integer(&members, 0) <= rows_integer(&squads, 0);
             more = rows_next(&members)) {
            json_t *part = columns_object(&members, 1);
            if (json_is_true(json_object_get(part, "token")))
                json_array_append(tokens, json_object_get(part, "unit"));
            json_array_append_new(parts, part);
        }
        json_put(squad, "tokens", tokens);
        json_put(squad, "members", parts);
        json_array_append_new(all, squad);
    }
    status status = rows_end(&squads, error);
    TRY(rows_end(&members, error));
    return status;
}

static status put_uses(const json_t *actors, database *db, cells when, error *error) {
    rows found = database_rows(db, "state_uses", when);
    while (rows_next(&found))
        json_object_set_new(json_object_get(actors, rows_text(&found, 0)), "use",
                            columns_object(&found, 1));
    return rows_end(&found, error);
}

static status put_tokens(const json_t *actors, database *db, cells when, error *error) {
    rows found = database_rows(db, "state_members", when);
    while (rows_next(&found))
        json_object_set_new(json_object_get(actors, rows_text(&found, 1)), "token",
                            json_boolean(rows_integer(&found, 2)));
    return rows_end(&found, error);
}

status tactics_fill_actors(json_t *actors, database *db, cells when, const json_t *claims,
                           error *error) {
    for (size_t i = 0; i < json_array_size(actors); i++) {
        json_t *actor = json_array_get(actors, i);
        json_put(actor, "claim", json_null());
        json_put(actor, "use", json_null());
        json_put(actor, "token", json_false());
    }
    json_t *by_id = index_by_id(actors);
    for (size_t i = 0; i < json_array_size(claims); i++) {
        json_t *claim = json_array_get(claims, i);
        json_object_set(json_object_get(by_id, json_text_at(claim, "unit")), "claim", claim);
    }
    status status = put_uses(by_id, db, when, error);
    if (!status)
        status = put_tokens(by_id, db, when, error);
    json_decref(by_id);
    return status;
}
