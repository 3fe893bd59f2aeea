#include "cli/expression_warnings.h"

#include "base/nearest.h"
#include "engine/assign/capacity.h"

/* Those that the file has outside expressions, and after them those that were warned of. */
typedef struct {
    names all;
    uint32_t given;
} vocabulary;

typedef struct {
    json_t *out;
    error place; /* its pointer is of the part that is being looked at */
    vocabulary attributes, tags;
    bool takes_more; /* some capacity lets a target have more than one unit */
    arena scratch;
} expression_lint;

static void warn(expression_lint *lint, const char *code, json_t *detail) {
    json_array_append_new(lint->out, json_pack("{ss ss so}", "code", code, "pointer",
                                               lint->place.pointer, "detail", detail));
}

static void learn(const shape *shape, const void *value, void *context) {
    expression_lint *lint = context;
    if (shape == &attributes_shape)
        EACH (given, *(const attribute_list *)value)
            names_add_text(&lint->attributes.all, given->key->text);
    const name *tag = shape->kind == SHAPE_TAG ? *(const name *const *)value : NULL;
    if (tag)
        names_add_tag(&lint->tags.all, tag->text, tag->length);
    const capacity *limits = shape == &capacity_shape ? value : NULL;
    lint->takes_more |=
        limits && (limits->fallback != 1 || limits->rules.count || limits->policy.shape);
}

static void check_input(expression_lint *lint, const input_spec *read, const char *text) {
    bool is_tag = read->id != INPUT_ATTRIBUTE;
    vocabulary *known = is_tag ? &lint->tags : &lint->attributes;
    uint32_t seen = known->all.all.count;
    const name *own = is_tag ? names_add_tag(&known->all, read->text, strlen(read->text))->folded
                             : names_add_text(&known->all, read->text);
    if (own->number < seen)
        return;
    nearest near = {read->text};
    for (uint32_t i = 0; i < known->given; i++)
        nearest_offer(&near, known->all.all.items[i]->text);
    const char *advice = is_tag ? NULL : input_advice(read->text);
    warn(lint, is_tag ? "unknown_tag" : "unknown_attribute",
         json_sprintf(
             "nothing here has the %s \"%s\", so it is 0 in \"%s\" unless the game sends it%s",
             is_tag ? "tag" : "attribute", read->text, text,
             advice ? advice : nearest_hint(&near)));
}

static void check(const shape *shape, const void *value, void *context) {
    expression_lint *lint = context;
    if (shape == &plan_shape && !lint->takes_more)
        EACH (each, ((const plan *)value)->batches)
            if (each->budget && !each->has_limit)
                warn(lint, "budget_of_one",
                     json_sprintf(
                         "batch \"%s\" has a budget, but a target still takes only one unit; "
                         "give the batch a \"limit\", or raise the capacity",
                         each->name->text));
    const expression *given = is_expression_shape(shape) ? value : NULL;
    if (!given || !given->text)
        return;
    const program *compiled = expression_compile(given, &lint->scratch);
    EACH (read, compiled->inputs)
        if (read->text)
            check_input(lint, read, given->text->text);
    arena_reset(&lint->scratch);
}

/* Each item of one of the scenario's lists or maps, such as a plan or a session. */
static void check_items(expression_lint *lint, const field *part, const any_list *items) {
    bool is_map = part->shape->kind == SHAPE_MAP;
    for (uint32_t i = 0; i < items->count; i++) {
        const void *item = items->items + i * shape_item_size(part->shape);
        lint->place.pointer[0] = '\0';
        if (is_map)
            error_within(&lint->place, STATUS_BAD_INPUT, (*(const name *const *)item)->text);
        else
            error_within_item(&lint->place, STATUS_BAD_INPUT, i);
        error_within(&lint->place, STATUS_BAD_INPUT, part->name);
        shape_visit(part->shape->item, (const char *)item + shape_value_offset(part->shape), check,
                    lint);
    }
}

void expression_warnings_find(const scenario *given, json_t *out) {
    expression_lint lint = {out};
    names_add_tag(&lint.tags.all, "State.Dead", strlen("State.Dead"));
    shape_visit(&scenario_shape, given, learn, &lint);
    lint.attributes.given = lint.attributes.all.all.count;
    lint.tags.given = lint.tags.all.all.count;
    for (const field *part = scenario_shape.fields; part->name; part++)
        if (part->shape->kind == SHAPE_MAP || part->shape->kind == SHAPE_LIST)
            check_items(&lint, part, (const void *)((const char *)given + part->offset));
    names_free(&lint.attributes.all);
    names_free(&lint.tags.all);
    arena_free(&lint.scratch);
}
