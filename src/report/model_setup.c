#include "report/model_setup.h"

#include "history/common/columns.h"
#include "history/common/finding.h"
#include "history/state/definitions.h"
#include "os/clock.h"
#include "report/setup_link.h"

enum {
    ROWS_MAX = 3000,
    FUNNELS_MAX = 8, /* for each batch */
    PROBLEM_ROWS = 50,
    PROBLEM_READING_US = 200000,
};

static status edit_from_address(const page *page) {
    const json_t *world = json_object_get(page->model, "world");
    const char *session, *problem;
    int64_t id = json_integer_at(world, "id"), tick = json_integer_at(world, "first_tick");
    TRY(page_moment(page, page->id, "tick", &tick));
    TRY(page_name(page, "session", &session));
    TRY(page_name(page, "problem", &problem));
    TRY(history_resolve_tick(page->db, id, &tick, page->error));
    int64_t asked = tick;
    if (session)
        TRY(database_integer(page->db, "setup_nearest_tick",
                             CELLS(int_cell(id), text_cell(session), int_cell(asked)), &tick,
                             page->error));
    json_put(page->model, "asked_tick", tick == asked ? json_null() : json_integer(asked));
    json_put(page->model, "edit",
             json_pack("{sI so so so sn s{}}", "tick", (json_int_t)tick, "setting",
                       json_text(page_parameter(page, "setting")), "session", json_text(session),
                       "problem", json_text(problem), "from", "draft"));
    return STATUS_OK;
}

/* Its worst finding, if that can be read in a moment. */
static status put_problem(const page *page, const char *key) {
    finding_request request = {json_integer_at(page->model, "world_id"), .problem = key,
                               .to = INT64_MAX,
                               .deadline_us = clock_steady_us() + PROBLEM_READING_US};
    finding_rows found;
    TRY(findings_read(page->db, &request, page->arena, &found, page->error));
    EACH (row, found)
        if (!row->unread && !json_object_get(page->model, "finding"))
            json_put(page->model, "finding", columns_of_cells(row->cells, &finding_reply));
    return STATUS_OK;
}

/* The definition that holds a session's plan. */
static const setup_part *plan_of(const setup_edit *edit, const char *session) {
    const setup_part *own = setup_edit_find(edit, "plan", session);
    const char *named = own ? json_text_at(edit->standing, own->key) : NULL;
    const setup_part *shared = named ? setup_edit_find(edit, "plans", named) : NULL;
    return shared ? shared : own;
}

/* `about` is a session, with the counts of its `batches`. */
static void note_funnels(setup_edit *edit, const setup_part *plan, json_t *about, bool first) {
    arena *home = edit->page->arena;
    json_t *batch, *counts;
    size_t i, j;
    json_array_foreach (json_object_get(plan->value, "batches"), i, batch) {
        json_t *note = setup_edit_note(
            edit, shape_form_pointer(home, shape_form_pointer(home, plan->pointer, "batches"),
                                     page_digits(edit->page, (int64_t)i)));
        if (!json_object_get(note, "funnels"))
            json_put(note, "funnels", json_array());
        json_t *funnels = json_object_get(note, "funnels");
        json_array_foreach (json_object_get(about, "batches"), j, counts) {
            if (!json_equal(json_object_get(counts, "name"), json_object_get(batch, "name")))
                continue;
            json_object_update_new(counts, json_pack("{sO sO sO}", "session_id",
                                                     json_object_get(about, "id"), "session",
                                                     json_object_get(about, "name"), "tick",
                                                     json_object_get(about, "completed_tick")));
            json_array_insert(funnels, first ? 0 : json_array_size(funnels), counts);
        }
        if (json_array_size(funnels) > FUNNELS_MAX) {
            json_array_remove(funnels, FUNNELS_MAX);
            json_put(note, "more_funnels", json_integer(json_integer_at(note, "more_funnels") + 1));
        }
    }
}

/* The counts of a session's last evaluation, unless that was under another plan. */
static status add_funnels(setup_edit *edit, json_t *session, bool first) {
    const page *page = edit->page;
    const setup_part *plan = plan_of(edit, json_text_at(session, "name"));
    if (!plan || !json_given(session, "completed_tick"))
        return STATUS_OK;
    int64_t tick = json_integer_at(session, "completed_tick");
    TRY(history_put_setup(page->db, &(session_place){edit->world, json_integer_at(session, "seq")},
                          tick, shape_write_whole, session, page->error));
    if (!json_equal(json_object_get(session, "plan"), json_object_get(edit->standing, plan->key)))
        return STATUS_OK;
    TRY(columns_put_all(session, "batches", page->db, "evaluation_batches",
                        CELLS(int_cell(json_integer_at(session, "id")), int_cell(tick)),
                        &batch_reply, page->error));
    note_funnels(edit, plan, session, first);
    return STATUS_OK;
}

static status add_all_funnels(setup_edit *edit, const char *linked) {
    json_t *found = json_object(), *session;
    size_t i;
    status status = columns_put_all(found, "sessions", edit->page->db, "why_sessions",
                                    CELLS(int_cell(edit->world), int_cell(edit->tick)), NULL,
                                    edit->page->error);
    json_array_foreach (json_object_get(found, "sessions"), i, session)
        if (!status)
            status = add_funnels(edit, session, text_equal(json_text_at(session, "name"), linked));
    json_decref(found);
    return status;
}

static json_t *describe(setup_edit *edit, const setup_part *part) {
    bool of_session = text_equal(part->kind, "sessions");
    json_t *address =
        of_session
            ? json_string(text_equal(part->field.name, "inline_plan") ? "plan" : part->field.name)
        : part->name ? json_sprintf("%s/%s", part->kind, part->name)
                     : json_string(part->kind);
    bool fits = edit->form.rows_left > 0 || shape_form_must_show(&edit->form, part->pointer);
    return json_pack(
        "{ss so so so so?}", "kind", part->kind, "title", json_text(part->name), "of_session",
        json_text(of_session ? part->name : NULL), "address", address, "row",
        fits ? shape_form_rows(&edit->form, &part->field, part->value, part->pointer) : NULL);
}

/* What was linked to or edited comes first, and then each kind; the last takes any other. */
static void put_sections(setup_edit *edit) {
    static const char *const kinds[] = {"first",    "capacity", "plans",
                                        "sessions", "commands", "other"};
    json_t *sections = json_array();
    bool *placed = TAKE(edit->page->arena, bool, edit->parts.count);
    edit->form.rows_left = ROWS_MAX;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        json_t *shown = json_array();
        for (uint32_t j = 0; j < edit->parts.count; j++) {
            const setup_part *part = &edit->parts.items[j];
            bool belongs = i ? i + 1 == COUNT_OF(kinds) || text_equal(part->kind, kinds[i])
                             : shape_form_must_show(&edit->form, part->pointer);
            if (belongs && !placed[j])
                json_array_append_new(shown, describe(edit, part));
            placed[j] |= belongs;
        }
        json_array_append_new(sections,
                              json_pack("{ss so}", "section", kinds[i], "definitions", shown));
    }
    json_put(edit->page->model, "sections", sections);
}

/* A game may change a session's sources on every tick, and a plan that has a name is shown under
 * it. The capacity's default is always there, as it is a common mistake. */
static void put_ops(const setup_edit *edit) {
    json_t *set = json_pack("{s{si}}", "capacity", "default", 1);
    EACH (part, edit->parts) {
        json_t *value = json_object_get(
            json_object_get(edit->draft, part->key) ? edit->draft : edit->standing, part->key);
        if (text_equal(part->key, "capacity"))
            json_object_update(json_object_get(set, "capacity"), value);
        else if (!definitions_session_of(part->key) || json_is_object(value))
            json_object_set(set, part->key, value);
    }
    json_put(edit->page->model, "ops", definitions_as_ops(set, true));
    json_decref(set);
}

/* The row of what "Add" has just added to a list or a map; or else that of the object added. */
static const char *find_added(setup_edit *edit, const json_t *typed) {
    const char *pointer = json_text_at(typed, "add");
    EACH (part, edit->parts) {
        size_t length = strlen(part->pointer);
        if (pointer && strncmp(pointer, part->pointer, length) == 0 && strchr("/", pointer[length]))
            return shape_form_find_last(&edit->form, &part->field, part->value, part->pointer,
                                        pointer + length);
    }
    return NULL;
}

/* The browser goes to the first fault; or else to where something was added, or was linked to. */
static void note_focus(setup_edit *edit, const json_t *faults) {
    const json_t *model = edit->page->model, *typed = json_object_get(model, "typed");
    const char *added = find_added(edit, typed),
               *fault = json_text_at(json_array_get(faults, 0), "pointer");
    if (added) {
        shape_form_open(&edit->form, added);
        json_put(setup_edit_note(edit, added), "whole", json_true());
    }
    if (fault || added)
        json_put(setup_edit_note(edit, fault ? fault : added), "focus", json_true());
    const char *noted;
    json_t *note;
    json_object_foreach (edit->form.notes, noted, note)
        if (json_given(note, "linked") && !typed && !json_given(model, "job"))
            json_put(note, "focus", json_true());
}

static status fill(setup_edit *edit, const json_t *asked) {
    json_t *model = edit->page->model, *changes = json_array(), *faults = json_array();
    const char *setting = json_text_at(asked, "setting"), *session = json_text_at(asked, "session");
    json_put(model, "changes", changes);
    json_put(model, "faults", faults);
    json_put(model, "view_tick", json_integer(edit->tick));
    json_put(model, "edited_from", json_integer(edit->tick));
    if (setting)
        json_put(model, "link", setup_link(edit, setting, session));
    setup_edit_check(edit, changes, faults);
    note_focus(edit, faults);
    TRY(add_all_funnels(edit, session));
    put_sections(edit);
    put_ops(edit);
    return json_given(asked, "problem") ? put_problem(edit->page, json_text_at(asked, "problem"))
                                        : STATUS_OK;
}

status model_setup(const page *page) {
    TRY(page_put_world(page, json_integer_at(page->model, "world_id")));
    if (!json_object_get(page->model, "edit"))
        TRY(edit_from_address(page));
    const json_t *asked = json_object_get(page->model, "edit");
    setup_edit edit;
    status status = setup_edit_open(&edit, page, json_integer_at(asked, "tick"),
                                    json_object_get(asked, "draft"));
    if (!status)
        status = fill(&edit, asked);
    setup_edit_close(&edit);
    return status;
}

static status read_tick(const page *page, const json_t *typed, const char *key, json_t *into) {
    parameter given = {key, json_text_at(typed, key)};
    cell read = NULL_CELL;
    if (given.value && strchr(given.value, ':')) {
        read = int_cell(0);
        TRY(wall_time_find(page->db, page->id, given.value, &read.integer, page->error));
    } else if (given.value && *given.value)
        TRY(parameter_read(given, &whole_shape, page->arena, &read, page->error));
    json_put(into, key, columns_plain(read));
    return STATUS_OK;
}

static status read_carried(const page *page, const json_t *typed, json_t *into) {
    static const char *const texts[] = {"setting", "session", "problem"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        json_t *text = json_object_get(typed, texts[i]);
        json_object_set(into, texts[i], json_string_length(text) ? text : json_null());
    }
    const char *text = json_text_at(typed, "draft");
    json_t *draft = NULL;
    if (text && *text)
        TRY(json_parse((bytes){(const uint8_t *)text, strlen(text)}, &draft, page->error));
    json_put(into, "draft", draft ? draft : json_object());
    if (draft && !json_is_object(draft))
        return REFUSE(page->error, "bad_parameter", "expected \"draft\" to be an object");
    TRY(read_tick(page, typed, "tick", into));
    return read_tick(page, typed, "from", into);
}

static status put_patch(setup_edit *edit, json_t *into) {
    json_t *changes = json_array(), *faults = json_array(), *patch;
    setup_edit_check(edit, changes, faults);
    bool edited = json_array_size(changes), sound = !json_array_size(faults);
    json_decref(changes);
    json_decref(faults);
    json_put(edit->page->model, "unedited", json_boolean(!edited));
    if (!edited || !sound)
        return STATUS_OK;
    TRY(setup_edit_patch(edit, json_given(into, "from") ? json_integer_at(into, "from") : -1,
                         &patch));
    json_put(into, "patch", patch);
    return STATUS_OK;
}

status model_setup_edit(const page *page) {
    json_t *typed = json_object_get(page->model, "typed"), *carried = json_object();
    json_put(page->model, "edit", carried);
    TRY(read_carried(page, typed, carried));
    setup_edit edit;
    status status = setup_edit_open(&edit, page, json_integer_at(carried, "tick"),
                                    json_object_get(carried, "draft"));
    if (!status)
        setup_edit_apply(&edit, typed);
    if (!status && json_given(typed, "try"))
        status = put_patch(&edit, carried);
    setup_edit_close(&edit);
    return status;
}

status model_trial(const page *page) {
    json_t *model = page->model, *job = json_object_get(model, "job"),
           *edit = json_object_get(job, "request"),
           *trial = json_object_get(json_object_get(job, "result"), "trial");
    json_object_set(model, "refusal", json_object_get(job, "error"));
    if (text_equal(json_text_at(job, "status"), "running"))
        return page_put_world(page, json_integer_at(model, "world_id"));
    /* It has been checked against that tick, which a clip that it is used on may lack. */
    json_object_del(json_object_get(edit, "patch"), "edited_from");
    json_object_set(model, "edit", edit);
    if (trial)
        TRY(page_put_slice(page, "problems", json_object_get(trial, "problems"), PROBLEM_ROWS));
    return model_setup(page);
}
