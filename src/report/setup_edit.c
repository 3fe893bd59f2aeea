#include "report/setup_edit.h"

#include "engine/assign/plan.h"
#include "engine/assign/session.h"
#include "history/common/columns.h"
#include "history/state/definitions.h"
#include "report/formatter.h"
#include "store/worlds/catalogue.h"

static setup_part part_of(const setup_edit *edit, const char *key, json_t *standing) {
    arena *home = edit->page->arena;
    size_t length = strcspn(key, " ");
    json_t *edited = json_object_get(edit->draft, key);
    setup_part part = {key, arena_text(home, key, length), key[length] ? key + length + 1 : NULL,
                       .value = edited ? edited : standing};
    const field *kind = definition_kind_find(part.kind);
    if (kind) {
        const shape *shape = definition_kind_shape(kind);
        part.field = (field){part.name ? part.name : part.kind, shape,
                             .help = part.name ? NULL : kind->help};
    } else {
        part.field =
            *shape_field(&session_shape, json_is_object(standing) ? "inline_plan" : part.kind);
        part.field.shape = json_is_object(standing) ? &plan_shape : part.field.shape;
        part.kind = "sessions";
    }
    part.pointer = shape_form_pointer(home, "", part.kind);
    if (part.name)
        part.pointer = shape_form_pointer(home, part.pointer, part.name);
    if (!kind)
        part.pointer = shape_form_pointer(home, part.pointer, part.field.name);
    if (json_is_null(part.value))
        part.value = NULL;
    return part;
}

static status read_metre(setup_edit *edit) {
    json_t *settings = NULL;
    TRY(history_scenario_part(edit->page->db, edit->world, "settings", &settings,
                              edit->page->error));
    const json_t *scale = json_object_get(settings, "units_per_metre");
    edit->form.metre = scale ? round_whole(json_number_value(scale) * LENGTH_SCALE) : LENGTH_SCALE;
    json_decref(settings);
    return STATUS_OK;
}

status setup_edit_open(setup_edit *edit, const page *page, int64_t tick, json_t *draft) {
    *edit = (setup_edit){
        page,
        json_integer_at(page->model, "world_id"),
        tick,
        .draft = draft,
        .form = {page->arena, page->extensions, .notes = json_object(), .open = json_object()},
        .places = json_object()};
    TRY(history_definitions(page->db, edit->world, tick, page->extensions, &edit->standing,
                            page->error));
    if (!json_given(edit->standing, "capacity")) /* every world has one, if only the default */
        json_put(edit->standing, "capacity", json_object());
    edit->parts.items = TAKE(page->arena, setup_part, json_object_size(edit->standing));
    const char *key;
    json_t *value;
    json_object_foreach (edit->standing, key, value) {
        json_put(edit->places, key, json_integer(edit->parts.count));
        edit->parts.items[edit->parts.count++] = part_of(edit, key, value);
    }
    return read_metre(edit);
}

void setup_edit_close(setup_edit *edit) {
    json_decref(edit->standing);
    json_decref(edit->places);
    json_decref(edit->form.notes);
    json_decref(edit->form.open);
}

const setup_part *setup_edit_find(const setup_edit *edit, const char *kind, const char *name) {
    json_t *key = json_sprintf("%s %s", kind, name);
    const json_t *place = json_object_get(edit->places, json_string_value(key));
    json_decref(key);
    return place ? &edit->parts.items[json_integer_value(place)] : NULL;
}

json_t *setup_edit_note(setup_edit *edit, const char *pointer) {
    if (!json_object_get(edit->form.notes, pointer))
        json_put(edit->form.notes, pointer, json_object());
    return json_object_get(edit->form.notes, pointer);
}

/* The value as it would be recorded, so that an edit which comes to nothing is seen to. */
static status rewrite(const setup_edit *edit, const setup_part *part, json_t **out, error *error) {
    document read = {.extensions = edit->page->extensions};
    const shape *shape = part->field.shape;
    void *value = arena_take(&read.arena, 1, shape_size(shape));
    status status = shape_read(part->value ? part->value : json_null(), document_home(&read), shape,
                               value, error);
    *out = status ? NULL : shape_write(shape, value);
    document_free(&read);
    return status;
}

void setup_edit_apply(setup_edit *edit, const json_t *typed) {
    EACH (part, edit->parts) {
        json_t *value =
                   shape_form_apply(&edit->form, &part->field, part->value, part->pointer, typed),
               *tidied;
        if (value != part->value) {
            json_object_set(edit->draft, part->key, value ? value : json_null());
            part->value = value;
            /* What was just added may be empty, and must stay to be filled in. */
            if (!json_given(typed, "add") && !rewrite(edit, part, &tidied, &(error){0}))
                json_put(edit->draft, part->key, part->value = tidied);
        }
        json_decref(value);
        json_t *standing = json_object_get(edit->standing, part->key);
        if (json_equal(json_object_get(edit->draft, part->key), standing)) {
            json_object_del(edit->draft, part->key);
            part->value = json_is_null(standing) ? NULL : standing;
        }
    }
}

static const char *row_at(setup_edit *edit, const setup_part *part, const char *rest) {
    const char *pointer =
        shape_form_find(&edit->form, &part->field, part->value, part->pointer, rest, false);
    shape_form_open(&edit->form, pointer);
    return pointer;
}

/* Whether they differ only member by member. One that is missing is taken as empty. */
static bool are_alike_objects(const json_t *a, const json_t *b) {
    const char *types[] = {json_text_at(a, "type"), json_text_at(b, "type")};
    return (!a || json_is_object(a)) && (!b || json_is_object(b)) &&
           json_object_size(a) + json_object_size(b) &&
           (types[0] == types[1] || text_equal(types[0], types[1]));
}

static json_t *change_text(const json_t *value) {
    if (!value || json_is_null(value))
        return NULL;
    if (json_is_object(json_array_get(value, 0)))
        return json_sprintf("a list of %zu", json_array_size(value));
    buffer text = {0};
    formatter_print(&text, json_given(value, "type") ? json_given(value, "type") : value);
    return formatter_finish(&text);
}

static void list_changes(setup_edit *edit, const setup_part *part, const char *rest, json_t *before,
                         json_t *after, json_t *changes) {
    arena *home = edit->page->arena;
    const char *key;
    json_t *value;
    size_t i;
    if (json_equal(before, after))
        return;
    if (are_alike_objects(before, after)) {
        json_object_foreach (after, key, value)
            list_changes(edit, part, shape_form_pointer(home, rest, key),
                         json_object_get(before, key), value, changes);
        json_object_foreach (before, key, value)
            if (!json_object_get(after, key))
                list_changes(edit, part, shape_form_pointer(home, rest, key), value, NULL, changes);
    } else if (json_is_object(json_array_get(before, 0)) &&
               json_array_size(before) == json_array_size(after)) {
        json_array_foreach (after, i, value)
            list_changes(edit, part,
                         shape_form_pointer(home, rest, page_digits(edit->page, (int64_t)i)),
                         json_array_get(before, i), value, changes);
    } else {
        json_put(setup_edit_note(edit, row_at(edit, part, rest)), "edited", json_true());
        json_array_append_new(
            changes, json_pack("{so so? so?}", "pointer", json_sprintf("%s%s", part->pointer, rest),
                               "before", change_text(before), "after", change_text(after)));
    }
}

void setup_edit_check(setup_edit *edit, json_t *changes, json_t *faults) {
    EACH (part, edit->parts) {
        json_t *tidied;
        error fault = {0};
        if (!json_object_get(edit->draft, part->key))
            continue;
        list_changes(edit, part, "", json_object_get(edit->standing, part->key), part->value,
                     changes);
        if (rewrite(edit, part, &tidied, &fault)) {
            const char *pointer = row_at(edit, part, fault.pointer);
            json_put(setup_edit_note(edit, pointer), "fault", json_text(fault.message));
            json_array_append_new(faults, json_pack("{so so}", "pointer", json_text(pointer),
                                                    "detail", json_text(fault.message)));
        }
        json_decref(tidied);
    }
}

static status stood_then(const setup_edit *edit, const char *key, int64_t tick, bool *same) {
    const page *page = edit->page;
    json_t *then;
    TRY(history_definitions(page->db, edit->world, tick, page->extensions, &then, page->error));
    *same = definitions_same(key, json_object_get(then, key), json_object_get(edit->standing, key));
    json_decref(then);
    return STATUS_OK;
}

/* Moves `tick` past the last on which a definition was given another value, as it may have gone
 * back. */
static status pass_other_values(const setup_edit *edit, const setup_part *part, int64_t *tick) {
    const page *page = edit->page;
    json_t *found = json_object(), *version;
    size_t i;
    status status =
        columns_put_all(found, "ticks", page->db, "setup_versions",
                        CELLS(int_cell(edit->world), text_cell(part->name),
                              text_cell(definitions_session_of(part->key) ? NULL : part->kind),
                              int_cell(*tick), int_cell(edit->tick - 1)),
                        NULL, page->error);
    bool same = true;
    json_array_foreach (json_object_get(found, "ticks"), i, version)
        if (!status && same &&
            !(status = stood_then(edit, part->key, json_integer_at(version, "tick"), &same)) &&
            !same)
            *tick = json_integer_at(version, "tick") + 1;
    json_decref(found);
    return status;
}

/* Moves `tick` on to where a definition became as it is shown. A session that comes and goes is
 * tried first where it next ran. */
static status find_since(const setup_edit *edit, const setup_part *part, int64_t *tick) {
    const char *key = part->key, *session = definitions_session_of(key);
    bool same;
    TRY(pass_other_values(edit, part, tick));
    if (session)
        TRY(database_integer(edit->page->db, "fork_session_start",
                             CELLS(int_cell(edit->world), text_cell(session), int_cell(*tick)),
                             tick, edit->page->error));
    TRY(stood_then(edit, key, *tick, &same));
    for (int64_t high = same ? *tick : edit->tick; *tick < high;) {
        int64_t middle = (*tick + high) / 2;
        TRY(stood_then(edit, key, middle, &same));
        *(same ? &high : tick) = middle + !same;
    }
    return STATUS_OK;
}

status setup_edit_patch(const setup_edit *edit, int64_t tick, json_t **out) {
    world_entry known;
    TRY(catalogue_get(edit->page->db, edit->world, &known, edit->page->error));
    int64_t since = known.first_tick;
    EACH (part, edit->parts)
        if (tick < 0 && json_object_get(edit->draft, part->key))
            TRY(find_since(edit, part, &since));
    json_t *set = json_object();
    EACH (part, edit->parts)
        if (json_object_get(edit->draft, part->key))
            json_object_set(set, part->key, json_object_get(edit->draft, part->key));
    *out = json_pack("{sI so sI}", "tick", (json_int_t)(tick < 0 ? since : tick), "ops",
                     definitions_as_ops(set, true), "edited_from", (json_int_t)edit->tick);
    json_decref(set);
    return STATUS_OK;
}
