/* A setting's keys aren't escaped, and names may have slashes, so it is matched against the names
 * that there are. Its forms are:
 *
 *     capacity, commands/NAME/...                  a definition
 *     plan/..., unit_sources/..., target_sources   a session's
 *     set_pairs, enqueue, context, directors/NAME  an op, or a part of a session or a scenario
 *     set_pairs, or commands/NAME/...              either */
#include "report/setup_link.h"

#include "engine/assign/session.h"
#include "engine/tick/ops.h"
#include "history/state/definitions.h"

/* What follows some whole keys at the start of a path, or NULL. */
static const char *after(const char *path, const char *keys) {
    size_t length = strlen(keys);
    return path && strncmp(path, keys, length) == 0 && (!path[length] || path[length] == '/')
               ? path + length
               : NULL;
}

static bool is_plan_of(const setup_edit *edit, const setup_part *plan, const char *session) {
    EACH (part, edit->parts)
        if (text_equal(part->field.name, "plan") && text_equal(part->kind, "sessions") &&
            (!session || text_equal(part->name, session)) &&
            text_equal(json_string_value(json_object_get(edit->standing, part->key)), plan->name))
            return true;
    return false;
}

/* The rest of the setting, if it is within that definition. */
static const char *rest_within(const setup_edit *edit, const setup_part *part, const char *setting,
                               const char *session) {
    if (text_equal(part->kind, "sessions")) {
        bool own_plan = text_equal(part->field.name, "inline_plan");
        return (session && !text_equal(part->name, session)) || text_equal(part->field.name, "plan")
                   ? NULL
                   : after(setting, own_plan ? "plan" : part->field.name);
    }
    if (text_equal(part->kind, "plans") && after(setting, "plan"))
        return is_plan_of(edit, part, session) ? after(setting, "plan") : NULL;
    const char *rest = after(setting, part->kind);
    rest = part->name && rest ? after(*rest ? rest + 1 : NULL, part->name) : rest;
    bool in_some_variant = rest && *rest && json_given(part->value, "variants");
    return in_some_variant && !after(rest, "/variants") ? "/variants" : rest;
}

static void describe_other(const char *setting, arena *home, json_t *into) {
    const char *name = arena_text(home, setting, strcspn(setting, "/,"));
    const shape *op = shape_find_choice(&op_shape, name);
    const field *of_scenario = shape_field(&scenario_shape, name),
                *known = of_scenario ? of_scenario : shape_field(&session_shape, name);
    if (op)
        json_object_update_new(
            into, json_pack("{ss ss ss?}", "origin", "op", "name", name, "help", op->help));
    else if (known && !definition_kind_find(name) &&
             !text_lists("plan unit_sources target_sources", name))
        json_object_update_new(into, json_pack("{ss ss ss?}", "origin",
                                               of_scenario ? "scenario" : "session", "name", name,
                                               "help", known->help));
}

json_t *setup_link(setup_edit *edit, const char *setting, const char *session) {
    static const char either[] = ", or ";
    json_t *about = json_pack("{sb sn}", "found", false, "origin");
    describe_other(setting, edit->page->arena, about);
    if (json_given(about, "origin") && strstr(setting, either))
        setting = strstr(setting, either) + strlen(either);
    size_t shortest = SIZE_MAX; /* so that the command "a/b" isn't taken for a part of "a" */
    const char **rests = TAKE(edit->page->arena, const char *, edit->parts.count);
    for (uint32_t i = 0; i < edit->parts.count; i++)
        if ((rests[i] = rest_within(edit, &edit->parts.items[i], setting, session)))
            shortest = MIN(shortest, strlen(rests[i]));
    for (uint32_t i = 0; i < edit->parts.count; i++) {
        const setup_part *part = &edit->parts.items[i];
        if (!rests[i] || strlen(rests[i]) > shortest)
            continue;
        const char *pointer =
            shape_form_find(&edit->form, &part->field, part->value, part->pointer, rests[i], true);
        shape_form_open(&edit->form, pointer);
        json_object_update_new(setup_edit_note(edit, pointer),
                               json_pack("{sb sb}", "whole", true, "linked", true));
        json_put(about, "found", json_true());
    }
    return about;
}
