/* Checks that a scenario names only plans, commands, archetypes and queries that it defines.
 * References inside ops wait until the op is applied (T3). */
#include "base/nearest.h"
#include "engine/tick/scenario.h"

/* The names that one part of a scenario defines. */
typedef struct {
    const char *noun;
    const char *const *built_in; /* ended by NULL; or NULL */
    ARRAY(const name *) names;
    hash_index index;
} name_set;

static bool set_has(const name_set *set, const name *key) {
    index_probe probe = index_find(&set->index, key->hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (set->names.items[at] == key)
            return true;
    return false;
}

static void set_add(name_set *set, const name *key) {
    index_add(&set->index, key->hash, set->names.count);
    array_push(set->names, key);
}

typedef struct {
    name_set commands, plans, archetypes, ids, queries;
} known;

static status check_defined(const name_set *set, const name *key, error *error) {
    if (!key || set_has(set, key))
        return STATUS_OK;
    nearest near = {.given = key->text};
    for (const char *const *word = set->built_in; word && *word; word++) {
        if (text_equal(*word, key->text))
            return STATUS_OK;
        nearest_offer(&near, *word);
    }
    EACH (defined, set->names)
        nearest_offer(&near, (*defined)->text);
    return REFUSE(error, "unknown_reference", "the scenario defines no %s \"%s\"%s", set->noun,
                  key->text, nearest_hint(&near));
}

static status check_intent(const known *known, const intent *intent, error *error) {
    for (uint32_t i = 0; i < intent->entries.count; i++) {
        const intent_entry *entry = &intent->entries.items[i];
        status status = check_defined(&known->commands, entry->command, error);
        /* An intent that is just a command's name has nothing deeper to point at. */
        bool bare = intent->entries.count == 1 && !entry->variant && !entry->when.unit &&
                    !entry->when.target && !entry->when.context;
        TRY(bare ? status : error_within_item(error, error_within(error, status, "command"), i));
    }
    return STATUS_OK;
}

static status check_actor(known *known, const actor_spec *spec, error *error) {
    if (spec->id && set_has(&known->ids, spec->id))
        return error_within(
            error,
            REFUSE(error, "repeated_id", "an earlier actor has the id \"%s\"", spec->id->text),
            "id");
    if (spec->id)
        set_add(&known->ids, spec->id);
    TRY(error_within(error, check_defined(&known->archetypes, spec->archetype, error),
                     "archetype"));
    EACH (intent, spec->intents) {
        status status = error_within(error, check_intent(known, intent, error), intent->key->text);
        TRY(error_within(error, status, "intents"));
    }
    return STATUS_OK;
}

static status check_sessions(const known *known, const session_spec *sessions, uint32_t count,
                             error *error) {
    for (uint32_t i = 0; i < count; i++) {
        status status =
            error_within(error, check_defined(&known->plans, sessions[i].plan, error), "plan");
        TRY(error_within(error, error_within_item(error, status, i), "sessions"));
    }
    return STATUS_OK;
}

static status check_director(const known *known, const director_spec *spec, error *error) {
    for (uint32_t i = 0; i < spec->states.count; i++) {
        const director_state *state = &spec->states.items[i];
        status status = check_sessions(known, state->sessions.items, state->sessions.count, error);
        TRY(error_within(error, error_within_item(error, status, i), "states"));
    }
    return STATUS_OK;
}

static status check_queries(const known *known, const shape *shape, const void *value,
                            error *error);

static status check_item_queries(const known *known, const shape *shape, const any_list *list,
                                 error *error) {
    for (uint32_t i = 0; i < list->count; i++) {
        const char *item = list->items + i * shape_item_size(shape);
        if (shape->kind == SHAPE_LIST)
            TRY(error_within_item(error, check_queries(known, shape->item, item, error), i));
        else
            TRY(error_within(
                error, check_queries(known, shape->item, item + shape_value_offset(shape), error),
                (*(const name *const *)(const void *)item)->text));
    }
    return STATUS_OK;
}

/* A query may stand in a source, an executor or a probe, at any depth. */
static status check_queries(const known *known, const shape *shape, const void *value,
                            error *error) {
    const choice *chosen = value;
    if (shape == &script_shape || shape == &level_shape)
        return STATUS_OK;
    if (shape == &query_shape)
        return check_defined(&known->queries, ((const query *)value)->preset, error);
    if (shape->kind == SHAPE_BOX && *(void *const *)value)
        return check_queries(known, shape->item, *(void *const *)value, error);
    if (shape->kind == SHAPE_CHOICE && chosen->shape)
        return check_queries(known, chosen->shape, chosen->settings, error);
    if (shape->kind == SHAPE_LIST || shape->kind == SHAPE_MAP)
        return check_item_queries(known, shape, value, error);
    for (const field *field = shape->fields; field && field->name; field++)
        TRY(error_within(
            error, check_queries(known, field->shape, (const char *)value + field->offset, error),
            field->name));
    return STATUS_OK;
}

static status check_ids(const void *items, uint32_t count, size_t size, const char *list,
                        error *error) {
    uint32_t repeat = names_first_repeat(items, count, size);
    if (repeat == NO_INDEX)
        return STATUS_OK;
    status status =
        error_within(error, REFUSE(error, "repeated_id", "an earlier one has this id"), "id");
    return error_within(error, error_within_item(error, status, repeat), list);
}

static status check_tactics(const known *known, const scenario *scenario, error *error) {
    if (scenario->cover.count && !scenario->level)
        return error_within(error, REFUSE(error, "missing_key", "authored cover needs a \"level\""),
                            "cover");
    TRY(check_ids(scenario->cover.items, scenario->cover.count, sizeof(cover_spec), "cover",
                  error));
    TRY(check_ids(scenario->smart_objects.items, scenario->smart_objects.count,
                  sizeof(smart_object_spec), "smart_objects", error));
    TRY(error_within(error,
                     shape_check_names(scenario->probes.items, scenario->probes.count,
                                       sizeof(probe_spec), "probe", error),
                     "probes"));
    return check_queries(known, &scenario_shape, scenario, error);
}

static status check_all(known *known, const scenario *scenario, error *error) {
    EACH (archetype, scenario->defined.archetypes) {
        status status = check_actor(known, &archetype->value, error);
        TRY(error_within(error, error_within(error, status, archetype->key->text), "archetypes"));
    }
    for (uint32_t i = 0; i < scenario->actors.count; i++) {
        status status = check_actor(known, &scenario->actors.items[i], error);
        TRY(error_within(error, error_within_item(error, status, i), "actors"));
    }
    for (uint32_t i = 0; i < scenario->directors.count; i++) {
        status status = check_director(known, &scenario->directors.items[i], error);
        TRY(error_within(error, error_within_item(error, status, i), "directors"));
    }
    TRY(check_sessions(known, scenario->sessions.items, scenario->sessions.count, error));
    return check_tactics(known, scenario, error);
}

status scenario_check_references(const void *value, error *error) {
    const scenario *checked = value;
    known known = {.commands.noun = "command",
                   .plans.noun = "plan",
                   .archetypes.noun = "archetype",
                   .queries = {"query", query_preset_words}};
    EACH (entry, checked->defined.commands)
        set_add(&known.commands, entry->key);
    EACH (entry, checked->defined.plans)
        set_add(&known.plans, entry->key);
    EACH (entry, checked->defined.archetypes)
        set_add(&known.archetypes, entry->key);
    EACH (entry, checked->defined.queries)
        set_add(&known.queries, entry->key);
    status status = check_all(&known, checked, error);
    name_set *sets[] = {&known.commands, &known.plans, &known.archetypes, &known.ids,
                        &known.queries};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        array_free(sets[i]->names);
        index_free(&sets[i]->index);
    }
    return status;
}
