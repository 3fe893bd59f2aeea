#include "history/state/definitions.h"

#include "engine/state/state.h"
#include "format/shape_json.h"
#include "store/facts/definition_rows.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <stdio.h>

enum {
    KIND_MAX_BYTES = 16
};

typedef struct {
    char kind[KIND_MAX_BYTES];
    const char *name; /* or NULL */
} split_key;

static split_key split(const char *key) {
    size_t length = strcspn(key, " ");
    split_key parts = {.name = key[length] ? key + length + 1 : NULL};
    snprintf(parts.kind, sizeof parts.kind, "%.*s", (int)length, key);
    return parts;
}

/* Borrows `value`, and does nothing for NULL. */
static void put(json_t *set, const char *kind, const char *name, json_t *value) {
    char key[KIND_MAX_BYTES + NAME_MAX_BYTES + 1];
    snprintf(key, sizeof key, "%s%s%s", kind, name ? " " : "", name ? name : "");
    if (value)
        json_object_set(set, key, value);
}

static void add_defined(json_t *set, json_t *op) {
    const char *kind, *name;
    json_t *given, *value;
    json_object_foreach (op, kind, given) {
        const field *known = definition_kind_find(kind);
        if (known && known->shape->kind == SHAPE_MAP) {
            json_object_foreach (given, name, value)
                put(set, kind, name, value);
        } else if (known) {
            put(set, kind, NULL, given);
        }
    }
}

/* `spec` has the plan's name under one key, or else the plan under another. */
static void add_setup(json_t *set, const char *session, const json_t *spec, const char *named,
                      const char *own) {
    put(set, "plan", session, json_object_get(spec, json_text_at(spec, named) ? named : own));
    put(set, "unit_sources", session, json_object_get(spec, "unit_sources"));
    put(set, "target_sources", session, json_object_get(spec, "target_sources"));
}

void definitions_add_op(json_t *set, const choice *op) {
    bool starts = op->shape == &start_session_op.shape;
    if (!starts && op->shape != &update_session_op.shape && op->shape != &define_op.shape)
        return;
    json_t *written = shape_write(op->shape, op->settings);
    if (starts && !json_object_get(written, "target_sources"))
        json_put(written, "target_sources", json_array());
    if (op->shape == &define_op.shape)
        add_defined(set, written);
    else
        add_setup(set, ((const session_spec *)op->settings)->name->text, written, "plan",
                  "inline_plan");
    json_decref(written);
}

void definitions_add_script(json_t *set, script_cursor *script, int64_t tick) {
    for (const script_entry *entry; (entry = script_next(script, tick));)
        EACH (op, entry->ops)
            definitions_add_op(set, op);
}

static json_t *object_at(json_t *parent, const char *key) {
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

json_t *definitions_as_ops(json_t *set, bool lasting) {
    json_t *define = json_pack("{ss}", "op", "define"), *updates = json_object(),
           *ops = json_array(), *value;
    const char *key;
    json_object_foreach (set, key, value) {
        split_key parts = split(key);
        if (!definitions_session_of(key)) {
            json_object_set(parts.name ? object_at(define, parts.kind) : define,
                            parts.name ? parts.name : key, value);
            continue;
        }
        json_t *update = object_at(updates, parts.name);
        json_object_update_new(update,
                               json_pack("{ss ss so*}", "op", "update_session", "session",
                                         parts.name, "lasting", lasting ? json_true() : NULL));
        json_object_set(update, json_is_object(value) ? "inline_plan" : parts.kind, value);
    }
    if (json_object_size(define) > 1)
        json_array_append(ops, define);
    json_object_foreach (updates, key, value)
        json_array_append(ops, value);
    json_decref(define);
    json_decref(updates);
    return ops;
}

static bool is_default(const json_t *value) {
    return !json_is_number(value) && !json_object_size(value) && !json_array_size(value);
}

bool definitions_same(const char *key, const json_t *a, const json_t *b) {
    return json_equal(a, b) || (!split(key).name && is_default(a) && is_default(b));
}

const char *definitions_session_of(const char *key) {
    split_key parts = split(key);
    return definition_kind_find(parts.kind) ? NULL : parts.name;
}

json_t *definitions_describe(const char *key) {
    split_key parts = split(key);
    if (definitions_session_of(key))
        return json_sprintf("the %s of session \"%s\"", parts.kind, parts.name);
    return parts.name ? json_sprintf("\"%s\" in %s", parts.name, parts.kind)
                      : json_sprintf("the %s", key);
}

typedef struct {
    json_t *set;
    shape_writer *write, *write_setup; /* the second is NULL if sessions aren't wanted */
} definition_collector;

static void put_value(const definition_collector *collector, const field *kind, const char *name,
                      const void *value) {
    json_t *written = value ? collector->write(definition_kind_shape(kind), value) : json_null();
    put(collector->set, kind->name, name, written);
    json_decref(written);
}

static status add_recorded(definition_collector *collector, database *db, int64_t world,
                           int64_t tick, error *error) {
    status status = STATUS_OK;
    rows found = database_rows(db, "standing_definitions", CELLS(int_cell(world), int_cell(tick)));
    while (!status && rows_next(&found)) {
        document decoded = {0};
        definition_row row;
        if (!(status = definition_row_read(&found, document_home(&decoded), &row, error)))
            put_value(collector, row.kind, row.name, row.value);
        document_free(&decoded);
    }
    return rows_end_after(&found, status, error);
}

static void put_visited(const field *kind, const name *name, const void *value, void *collector) {
    put_value(collector, kind, name_text(name), value);
}

static status add_replayed(definition_collector *collector, database *db, int64_t id, int64_t tick,
                           const extensions *extensions, error *error) {
    int64_t checkpoint;
    world *played;
    TRY(journal_checkpoint_before(db, id, tick + 1, &checkpoint, error));
    TRY(journal_restore(db, id, checkpoint, extensions, &played, error));
    status status = journal_play_through(played, db, id, tick, error);
    if (!status)
        definitions_visit(played, put_visited, collector);
    world_destroy(played);
    return status;
}

static status add_sessions(definition_collector *collector, database *db, int64_t world,
                           int64_t tick, error *error) {
    status status = STATUS_OK;
    rows found = database_rows(db, "running_sessions", CELLS(int_cell(world), int_cell(tick)));
    while (!status && rows_next(&found)) {
        json_t *setup = json_object();
        status = history_put_setup(db, &(session_place){world, rows_integer(&found, "seq")}, tick,
                                   collector->write_setup, setup, error);
        add_setup(collector->set, rows_text(&found, "name"), setup, "plan_name", "plan");
        json_decref(setup);
    }
    return rows_end_after(&found, status, error);
}

static status gather(definition_collector *collector, database *db, int64_t world, int64_t tick,
                     const extensions *extensions, error *error) {
    world_entry known;
    TRY(history_resolve_tick(db, world, &tick, error));
    TRY(catalogue_get(db, world, &known, error));
    TRY(known.rules_version == RULES_1 ? add_replayed(collector, db, world, tick, extensions, error)
                                       : add_recorded(collector, db, world, tick, error));
    return collector->write_setup ? add_sessions(collector, db, world, tick, error) : STATUS_OK;
}

status history_definitions(database *db, int64_t world, int64_t tick, const extensions *extensions,
                           json_t **out, error *error) {
    definition_collector collector = {json_object(), shape_write, shape_write_whole};
    return history_give(gather(&collector, db, world, tick, extensions, error), collector.set, out);
}

status history_shared_definitions(database *db, int64_t world, int64_t tick, json_t **out,
                                  error *error) {
    definition_collector collector = {json_object(), shape_write};
    return history_give(gather(&collector, db, world, tick, NULL, error), collector.set, out);
}

static json_t *write_as_text(const shape *shape, const void *value) {
    return json_packed(shape_write_packed(shape, value));
}

status history_packed_definitions(database *db, int64_t world, int64_t tick,
                                  const extensions *extensions, json_t **out, error *error) {
    definition_collector collector = {json_object(), write_as_text, shape_write_whole_packed};
    return history_give(gather(&collector, db, world, tick, extensions, error), collector.set, out);
}
