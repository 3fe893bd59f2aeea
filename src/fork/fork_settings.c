#include "fork/fork_settings.h"

#include "base/nearest.h"
#include "format/json_pointer.h"
#include "history/state/definitions.h"
#include "store/worlds/catalogue.h"

typedef struct {
    host *host;
    database *db;
    int64_t origin, tick, last_tick;
    arena home;
    json_t *edited; /* a set of definitions */
} setter;

/* Takes the text. */
static const char *kept(setter *set, json_t *text) {
    const char *copy = arena_text(&set->home, json_string_value(text), json_string_length(text));
    json_decref(text);
    return copy;
}

static const char *joined(setter *set, const char *kind, const char *name) {
    return kept(set, json_sprintf("%s %s", kind, name));
}

/* For a message. */
static const char *pointer_to(setter *set, const char *key) {
    int length = (int)strcspn(key, " ");
    const char *session = definitions_session_of(key);
    return kept(set, session ? json_sprintf("/sessions/%s/%.*s", session, length, key)
                             : json_sprintf("/%.*s%s%s", length, key, key[length] ? "/" : "",
                                            key + length + !!key[length]));
}

/* A place in the scenario's `sessions` stands for the session that is there. */
static status find_session(setter *set, const char **name, error *error) {
    json_t *sessions = NULL;
    if (!**name || (*name)[strspn(*name, "0123456789")])
        return STATUS_OK;
    TRY(history_scenario_part(set->db, set->origin, "sessions", &sessions, error));
    const char *listed = json_text_at(json_array_get(sessions, strtoul(*name, NULL, 10)), "name");
    if (listed)
        *name = arena_text(&set->home, listed, strlen(listed));
    json_decref(sessions);
    return STATUS_OK;
}

/* Takes the start of the pointer, and gives the key of the definition that it names. */
static status take_key(setter *set, const char **pointer, const char **key, error *error) {
    const char *kind = json_pointer_next(pointer, &set->home), *name, *part;
    const field *defined = definition_kind_find(kind);
    if (defined && defined->shape->kind != SHAPE_MAP) {
        *key = kind;
        return STATUS_OK;
    }
    name = json_pointer_next(pointer, &set->home);
    if (defined && name) {
        *key = joined(set, kind, name);
        return STATUS_OK;
    }
    part = json_pointer_next(pointer, &set->home);
    if (!text_equal(kind, "sessions") || !name || !part ||
        !text_lists("plan inline_plan unit_sources target_sources", part))
        return REFUSE(error, "bad_pointer",
                      "a fork can change one definition, such as /capacity or /plans/NAME, or a "
                      "session's plan or sources, such as /sessions/NAME/inline_plan");
    TRY(find_session(set, &name, error));
    TRY(database_integer(set->db, "fork_session_start",
                         CELLS(int_cell(set->origin), text_cell(name), int_cell(set->tick)),
                         &set->tick, error));
    *key = joined(set, text_equal(part, "inline_plan") ? "plan" : part, name);
    return STATUS_OK;
}

/* Looks at ticks ever further apart. */
static status find_definition(setter *set, const char *key, json_t **out, nearest *near,
                              error *error) {
    for (int64_t ahead = 0, tick = -1; !*out && tick < set->last_tick; ahead += 1 + ahead / 2) {
        json_t *standing, *value;
        const char *other;
        tick = MIN(set->tick + ahead, set->last_tick);
        TRY(history_definitions(set->db, set->origin, tick, host_extensions(set->host), &standing,
                                error));
        *out = json_deep_copy(json_given(standing, key));
        json_object_foreach (standing, other, value)
            nearest_offer(near, pointer_to(set, other));
        json_decref(standing);
    }
    return STATUS_OK;
}

static status apply(setter *set, const char *pointer, const json_t *value, error *error) {
    const char *key;
    TRY(take_key(set, &pointer, &key, error));
    nearest near = {.given = pointer_to(set, key)};
    json_t *definition = json_incref(json_object_get(set->edited, key));
    TRY(find_definition(set, key, &definition, &near, error));
    if (!definition && strchr(key, ' '))
        return REFUSE(error, "bad_pointer", "the recording has no \"%.200s\"%s", near.given,
                      nearest_hint(&near));
    status status = json_pointer_set(&definition, pointer, value, error);
    json_put(set->edited, key, definition);
    return status;
}

static status apply_all(setter *set, const json_t *settings, json_t *patch, error *error) {
    world_entry known;
    const char *pointer;
    json_t *value;
    TRY(catalogue_get(set->db, set->origin, &known, error));
    set->last_tick = known.recorded_tick;
    set->tick = MIN(MAX(json_integer_at(patch, "tick"), known.first_tick), set->last_tick);
    int64_t asked = set->tick;
    json_object_foreach ((json_t *)settings, pointer, value) {
        status status = apply(set, pointer, value, error);
        if (status == STATUS_BAD_INPUT)
            return REFUSE(error, error->code, "%.200s: %s", pointer, error->message);
        TRY(status);
    }
    if (set->tick > asked)
        json_put(patch, "tick", json_integer(set->tick));
    return STATUS_OK;
}

status fork_settings_patch(host *host, int64_t origin, const json_t *settings, json_t *patch,
                           error *error) {
    setter set = {host, .origin = origin, .edited = json_object()};
    status status = host_await_facts(host, origin, error);
    if (!status && !(status = store_borrow_reader(host_store(host), &set.db, error))) {
        status = apply_all(&set, settings, patch, error);
        store_return_reader(host_store(host), set.db);
    }
    if (!json_object_get(patch, "ops"))
        json_put(patch, "ops", json_array());
    json_t *ops = definitions_as_ops(set.edited, true);
    json_array_extend(json_object_get(patch, "ops"), ops);
    json_decref(ops);
    json_decref(set.edited);
    arena_free(&set.home);
    return status;
}
