#include "fork/fork_scenario.h"

#include "format/shape_json.h"

/* One version of the scenario, followed through the ticks. */
typedef struct {
    const scenario *scenario;
    script_cursor script;
    json_t *defined;  /* by its definitions, its sessions and its script so far */
    json_t *directed; /* the setups of its directors' sessions: for each, a list of its variants */
} version;

struct fork_scenario {
    arena arena;
    version today, recorded;
    bool patched;
    json_t *taken, *not_taken; /* sets of phrases */
};

static void add_session(json_t *set, const session_spec *spec) {
    definitions_add_op(set, &(choice){&start_session_op.shape, (void *)spec});
}

/* Several states may have a session of one name. */
static void add_directed(json_t *directed, const session_spec *spec) {
    json_t *set = json_object(), *value;
    const char *key;
    add_session(set, spec);
    json_object_foreach (set, key, value) {
        json_t *variants = json_object_get(directed, key);
        if (!variants)
            json_object_set_new(directed, key, json_pack("[O]", value));
        else if (!json_equal(value, json_array_get(variants, json_array_size(variants) - 1)))
            json_array_append(variants, value);
    }
    json_decref(set);
}

static version version_of(const scenario *given, arena *arena) {
    version made = {given, script_begin(&given->script, arena), json_object(), json_object()};
    definitions_add_op(made.defined, &(choice){&define_op.shape, (void *)&given->defined});
    EACH (spec, given->sessions)
        add_session(made.defined, spec);
    EACH (director, given->directors)
        EACH (state, director->states)
            EACH (spec, state->sessions)
                add_directed(made.directed, spec);
    return made;
}

fork_scenario *fork_scenario_create(const scenario *today, const scenario *recorded, bool patched) {
    fork_scenario *created = NEW(fork_scenario);
    created->patched = patched;
    created->today = version_of(today, &created->arena);
    created->recorded = version_of(recorded, &created->arena);
    created->taken = json_object();
    created->not_taken = json_object();
    return created;
}

void fork_scenario_destroy(fork_scenario *changes) {
    if (!changes)
        return;
    json_t *held[] = {
        changes->today.defined,     changes->today.directed, changes->recorded.defined,
        changes->recorded.directed, changes->taken,          changes->not_taken};
    for (size_t i = 0; i < COUNT_OF(held); i++)
        json_decref(held[i]);
    arena_free(&changes->arena);
    free(changes);
}

/* Takes `phrase`. */
static void note(json_t *phrases, json_t *phrase) {
    json_object_set_new(phrases, json_string_value(phrase), phrase);
}

static void take(fork_scenario *changes, json_t *into, const char *key, json_t *value) {
    json_object_set(into, key, value);
    note(changes->taken, definitions_describe(key));
}

/* Nothing that has a name can be undefined, but the rest go back to their defaults. */
static void take_removal(fork_scenario *changes, json_t *into, const char *key) {
    const field *kind = definition_kind_find(key);
    if (!kind) {
        if (!definitions_session_of(key))
            note(changes->not_taken, definitions_describe(key));
        return;
    }
    json_t *empty = kind->shape->kind == SHAPE_BOX    ? json_object()
                    : kind->shape->kind == SHAPE_LIST ? json_array()
                                                      : json_null();
    take(changes, into, key, empty);
    json_decref(empty);
}

static bool is_to_be_taken(const char *key, const json_t *today, const json_t *recorded,
                           const json_t *stood) {
    if (definitions_same(key, today, stood))
        return false;
    if (!definitions_session_of(key))
        return true;
    bool own_plans = json_is_object(today) && json_is_object(stood);
    return stood && (own_plans || !json_equal(today, recorded));
}

static void take_defined(fork_scenario *changes, const json_t *standing, json_t *into) {
    const char *key;
    json_t *value;
    json_object_foreach (changes->today.defined, key, value) {
        const json_t *stood = json_object_get(standing, key),
                     *recorded = json_object_get(changes->recorded.defined, key);
        if (is_to_be_taken(key, value, recorded, stood))
            take(changes, into, key, value);
    }
    json_object_foreach (changes->recorded.defined, key, value)
        if (!json_object_get(changes->today.defined, key))
            take_removal(changes, into, key);
    /* A capacity that neither scenario has is the game's own, unless a patch gave it. */
    if (changes->patched && !json_object_get(changes->today.defined, "capacity") &&
        !definitions_same("capacity", json_object_get(standing, "capacity"), NULL))
        take_removal(changes, into, "capacity");
}

static status take_directed(fork_scenario *changes, json_t *into, error *error) {
    const char *key;
    json_t *variants;
    json_object_foreach (changes->today.directed, key, variants) {
        const json_t *recorded = json_object_get(changes->recorded.directed, key);
        if (!recorded || json_equal(variants, recorded))
            continue;
        if (json_array_size(variants) == 1)
            take(changes, into, key, json_array_get(variants, 0));
        else
            return REFUSE(error, "unfit_scenario",
                          "the scenario changes the session \"%s\", which its directors set up in "
                          "several ways, and a fork can give it only one",
                          definitions_session_of(key));
    }
    return STATUS_OK;
}

/* Takes out of a part of a scenario whatever a fork can take, and says whether that was all. */
static bool strip(json_t *part) {
    static const char *const setup[] = {"plan", "inline_plan", "unit_sources", "target_sources"};
    const char *op = json_text_at(part, "op"), *key;
    json_t *inner;
    if (text_equal(op, define_op.shape.name) || text_equal(op, update_session_op.shape.name))
        return true;
    if (json_object_get(part, "unit_sources"))
        for (size_t i = 0; i < COUNT_OF(setup); i++)
            json_object_del(part, setup[i]);
    json_object_foreach (part, key, inner)
        strip(inner);
    for (size_t i = json_array_size(part); i--;)
        if (strip(json_array_get(part, i)))
            json_array_remove(part, i);
    const json_t *ops = json_object_get(part, "ops");
    return json_is_array(ops) && !json_array_size(ops);
}

/* The rest of a scenario is the world that was recorded, and so are the actors that it has by now.
 */
static void leave_the_rest(fork_scenario *changes, int64_t tick) {
    json_t *today = shape_write(&scenario_shape, changes->today.scenario),
           *recorded = shape_write(&scenario_shape, changes->recorded.scenario);
    for (const field *part = scenario_shape.fields; part->name; part++) {
        json_t *one = json_object_get(today, part->name),
               *other = json_object_get(recorded, part->name);
        strip(one);
        strip(other);
        if (part->prose || definitions_same(part->name, one, other))
            continue;
        if (!definition_kind_find(part->name))
            note(changes->not_taken, json_sprintf("the %s", part->name));
        else if (tick && text_equal(part->name, "archetypes"))
            note(changes->not_taken,
                 json_string("the archetypes of actors that are already there"));
    }
    json_decref(today);
    json_decref(recorded);
}

status fork_scenario_begin(fork_scenario *changes, int64_t tick, const json_t *standing,
                           json_t **ops, error *error) {
    for (int64_t past = 0; past <= tick; past++) {
        definitions_add_script(changes->today.defined, &changes->today.script, past);
        definitions_add_script(changes->recorded.defined, &changes->recorded.script, past);
    }
    json_t *defined = json_object(), *directed = json_object();
    take_defined(changes, standing, defined);
    leave_the_rest(changes, tick);
    status status = take_directed(changes, directed, error);
    if (!status) {
        json_t *lasting = definitions_as_ops(directed, true);
        *ops = definitions_as_ops(defined, false);
        json_array_extend(*ops, lasting);
        json_decref(lasting);
    }
    json_decref(defined);
    json_decref(directed);
    return status;
}

json_t *fork_scenario_follow(fork_scenario *changes, int64_t tick, json_t *scripted) {
    json_t *today = json_object(), *due = json_object(), *value;
    const char *key;
    definitions_add_script(today, &changes->today.script, tick);
    json_object_update(changes->today.defined, today);
    json_object_foreach (today, key, value)
        if (!json_equal(value, json_object_get(scripted, key)))
            take(changes, due, key, value);
    json_object_foreach (scripted, key, value) {
        json_t *wanted = json_object_get(changes->today.defined, key);
        if (!wanted)
            take_removal(changes, due, key);
        else if (!json_equal(wanted, value))
            take(changes, due, key, wanted);
    }
    json_decref(today);
    return due;
}

static json_t *listed(json_t *phrases) {
    json_t *all = json_array(), *phrase;
    const char *key;
    json_object_foreach (phrases, key, phrase)
        json_array_append(all, phrase);
    return all;
}

json_t *fork_scenario_describe(const fork_scenario *changes) {
    return json_pack("{so so}", "taken", listed(changes->taken), "not_taken",
                     listed(changes->not_taken));
}
