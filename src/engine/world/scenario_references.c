/* Checks that a scenario names only plans, commands and archetypes that it defines. References
 * inside ops wait until the op is applied (T3). */
#include "base/nearest.h"
#include "engine/world/scenario.h"

/* The names that one part of a scenario defines. */
typedef struct {
    const char *noun;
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
    name_set commands, plans, archetypes, ids;
} known;

static status check_defined(const name_set *set, const name *key, error *error) {
    if (!key || set_has(set, key))
        return STATUS_OK;
    nearest near = {.given = key->text};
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
    return check_sessions(known, scenario->sessions.items, scenario->sessions.count, error);
}

status scenario_check_references(const void *value, error *error) {
    const scenario *checked = value;
    known known = {
        .commands.noun = "command", .plans.noun = "plan", .archetypes.noun = "archetype"};
    EACH (entry, checked->defined.commands)
        set_add(&known.commands, entry->key);
    EACH (entry, checked->defined.plans)
        set_add(&known.plans, entry->key);
    EACH (entry, checked->defined.archetypes)
        set_add(&known.archetypes, entry->key);
    status status = check_all(&known, checked, error);
    name_set *sets[] = {&known.commands, &known.plans, &known.archetypes, &known.ids};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        array_free(sets[i]->names);
        index_free(&sets[i]->index);
    }
    return status;
}
