/* Showing, applying and finding all go through the same `parts_of` a setting, so an input is read
 * exactly where it was shown. An input that comes back as it was shown changes nothing. */
#include "format/shape_form.h"

#include "format/shape_schema.h"

#include <math.h>
#include <stdio.h>

enum {
    ITEMS_SHOWN = 64,
    GIST_BYTES = 240,
    FOLDS_FROM = 2, /* the depths of a plan's batch, and of that batch's filters */
    FOLDS_TO = 3,
    DEPTH_MAX = 12, /* within what a template can nest */
};

typedef struct {
    field field;
    json_t *value; /* or NULL */
    const char *pointer;
    bool item; /* of a list or a map */
} setting;

typedef LIST(setting) setting_list;

static const char *joined(arena *arena, const char *start, const char *end) {
    size_t size = strlen(start) + strlen(end) + 1;
    char *whole = TAKE(arena, char, size);
    snprintf(whole, size, "%s%s", start, end);
    return whole;
}

const char *shape_form_pointer(arena *arena, const char *pointer, const char *key) {
    char *escaped = TAKE(arena, char, 2 * strlen(key) + 2), *to = escaped;
    for (*to++ = '/'; *key; key++) {
        *to++ = (char)(*key == '/' ? '~' : *key);
        if (*key == '/' || *key == '~')
            *to++ = *key == '/' ? '1' : '0';
    }
    return joined(arena, pointer, escaped);
}

static const shape *unboxed(const shape *shape) {
    return shape->kind == SHAPE_BOX && shape->item ? shape->item : shape;
}

static bool is_container(const shape *shape) {
    return shape->kind == SHAPE_LIST || shape->kind == SHAPE_MAP;
}

/* A choice has one, for its type. */
static bool has_input(const shape *shape) {
    shape = unboxed(shape);
    return shape->kind == SHAPE_OBJECT ? shape->only_bare : !is_container(shape);
}

/* An object that needn't be there has no parts until it is added. */
static bool is_absent_object(const setting *it) {
    return !it->value && !has_input(it->field.shape) &&
           (it->field.shape->kind == SHAPE_BOX ||
            (it->field.shape->kind == SHAPE_OBJECT && it->field.presence));
}

static const field *plugin_fields(const shape_form *form, const muster_extension *table) {
    size_t count = 0;
    for (const muster_setting *each = table->settings; each && each->size;
         each = setting_next(each))
        count++;
    field *fields = TAKE(form->arena, field, count + 2);
    const muster_setting *each = table->settings;
    for (size_t i = 0; i < count; i++, each = setting_next(each))
        fields[i] = (field){each->name, setting_shape(each->type), .fallback = each->fallback,
                            .required = each->required, .help = each->help};
    if (table->kind == MUSTER_SOURCE)
        fields[count] = (field){"source_tag", &tag_shape};
    return fields;
}

/* What a choice names. It has no fields if it is of a plug-in that isn't loaded. */
static shape chosen_shape(const shape_form *form, const shape *choices, const json_t *value) {
    const char *type = json_text_at(value, choices->name);
    const shape *own = type ? shape_find_choice(choices, type) : NULL;
    const extension *added =
        type ? extension_find(form->extensions, choices->extension, type) : NULL;
    return own ? *own
           : added
               ? (shape){.help = added->table->help, .fields = plugin_fields(form, added->table)}
               : (shape){.fields = no_fields};
}

static setting_list fields_of(const shape_form *form, const setting *it, const field *fields) {
    setting_list parts = {0};
    while (fields[parts.count].name)
        parts.count++;
    parts.items = TAKE(form->arena, setting, parts.count);
    bool bare = it->value && !json_is_object(it->value);
    for (uint32_t i = 0; i < parts.count; i++)
        parts.items[i] = (setting){
            fields[i], bare && fields[i].bare ? it->value : json_given(it->value, fields[i].name),
            shape_form_pointer(form->arena, it->pointer, fields[i].name)};
    return parts;
}

static setting item_of(const shape_form *form, const setting *it, const char *key, json_t *value) {
    return (setting){{arena_text(form->arena, key, strlen(key)), unboxed(it->field.shape)->item},
                     value,
                     shape_form_pointer(form->arena, it->pointer, key),
                     .item = true};
}

static setting_list items_of(const shape_form *form, const setting *it) {
    size_t index, count = json_array_size(it->value) + json_object_size(it->value);
    setting_list parts = {TAKE(form->arena, setting, count + 1)};
    const char *key;
    json_t *value;
    json_object_foreach (it->value, key, value)
        parts.items[parts.count++] = item_of(form, it, key, value);
    json_array_foreach (it->value, index, value) {
        char digits[24];
        snprintf(digits, sizeof digits, "%zu", index);
        parts.items[parts.count++] = item_of(form, it, digits, value);
    }
    if (json_is_string(it->value)) /* a list of one may be written as that one */
        parts.items[parts.count++] = item_of(form, it, "0", it->value);
    return parts;
}

static setting_list parts_of(const shape_form *form, const setting *it) {
    const shape *shape = unboxed(it->field.shape);
    if (is_container(shape))
        return items_of(form, it);
    if (shape->kind == SHAPE_CHOICE)
        return fields_of(form, it, chosen_shape(form, shape, it->value).fields);
    return has_input(shape) || is_absent_object(it) ? (setting_list){0}
                                                    : fields_of(form, it, shape->fields);
}

static json_t *default_of(const shape_form *form, const field *field) {
    return field->metres ? json_scaled(field->fallback * form->metre / LENGTH_SCALE, LENGTH_SCALE)
                         : shape_schema_default(field);
}

/* One line, on which a point has no brackets. */
static const char *print_input(arena *arena, const json_t *value) {
    if (json_is_array(value)) {
        const char *text = "";
        for (size_t i = 0; i < MIN(json_array_size(value), 3); i++)
            text = joined(arena, joined(arena, text, i ? ", " : ""),
                          print_input(arena, json_array_get(value, i)));
        return text;
    }
    if (json_is_number(value)) {
        char digits[32];
        int length = snprintf(digits, sizeof digits, "%.15g", json_number_value(value));
        return arena_text(arena, digits, (size_t)length);
    }
    if (!json_is_string(value))
        return json_is_true(value) ? "true" : json_is_false(value) ? "false" : "";
    char *text = arena_text(arena, json_string_value(value), json_string_length(value));
    for (char *at = text; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    return text;
}

/* What its input holds. */
static const char *text_of(const shape_form *form, const setting *it) {
    const shape *shape = unboxed(it->field.shape);
    if (shape->kind == SHAPE_CHOICE)
        return print_input(form->arena, json_object_get(it->value, shape->name));
    json_t *fallback = it->value || it->item ? NULL : default_of(form, &it->field);
    const char *text = print_input(form->arena, fallback ? fallback : it->value);
    json_decref(fallback);
    return text;
}

static void add_option(json_t *options, const char *word, const char *chosen) {
    json_array_append_new(
        options, json_pack("{so sb}", "word", json_text(word), "chosen", text_equal(word, chosen)));
}

static json_t *options_of(const shape_form *form, const setting *it, const char *text) {
    static const char *const flags[] = {"false", "true", NULL};
    const shape *shape = unboxed(it->field.shape);
    json_t *options = json_array();
    if (shape->kind != SHAPE_FLAG && shape->kind != SHAPE_WORD && shape->kind != SHAPE_CHOICE)
        return options;
    if (!*text || (!it->field.required && !field_has_default(&it->field)))
        add_option(options, "", text);
    for (const char *const *word = shape->kind == SHAPE_FLAG ? flags : shape->words; word && *word;
         word++)
        add_option(options, *word, text);
    for (const struct shape *const *option = shape->choices; option && *option; option++)
        add_option(options, (*option)->name, text);
    for (uint32_t i = 0; form->extensions && i < form->extensions->all.count; i++)
        if (shape->extension && form->extensions->all.items[i].table->kind == shape->extension)
            add_option(options, form->extensions->all.items[i].table->name, text);
    if (shape->kind == SHAPE_CHOICE && *text && !shape_find_choice(shape, text) &&
        !extension_find(form->extensions, shape->extension, text))
        add_option(options, text, text);
    return options;
}

static json_t *input_of(const shape_form *form, const setting *it) {
    const shape *shape = unboxed(it->field.shape);
    if (!has_input(shape))
        return json_null();
    const char *text = text_of(form, it);
    json_t *words = json_array();
    for (const char *const *word = shape->words; shape->kind == SHAPE_NUMBER && word && *word;
         word++)
        json_array_append_new(words, json_string(*word));
    return json_pack("{so so so sb}", "text", json_text(text), "options",
                     options_of(form, it, text), "words", words, "expression", shape->only_bare);
}

static json_t *adder_of(const shape_form *form, const setting *it) {
    const shape *shape = unboxed(it->field.shape);
    if (!is_container(shape) && !is_absent_object(it))
        return json_null();
    setting added = is_container(shape) ? item_of(form, it, "", NULL) : *it;
    return json_pack("{sb so}", "keyed", shape->kind == SHAPE_MAP, "input", input_of(form, &added));
}

static const char *unit_of(const shape *shape) {
    return shape->kind == SHAPE_POINT                                          ? "x, y, z"
           : shape->kind == SHAPE_NUMBER && !text_equal(shape->name, "number") ? shape->name
                                                                               : NULL;
}

static const char *help_of(const shape_form *form, const setting *it) {
    const shape *shape = unboxed(it->field.shape);
    const char *own =
        shape->kind == SHAPE_CHOICE ? chosen_shape(form, shape, it->value).help : NULL;
    if (own && it->field.help)
        return joined(form->arena, it->field.help, joined(form->arena, " ", own));
    return own ? own : it->field.help;
}

static json_t *without_code_marks(const shape_form *form, const char *help) {
    if (!help)
        return json_null();
    char *plain = TAKE(form->arena, char, strlen(help) + 1);
    for (char *to = plain; *help; help++)
        if (*help != '`')
            *to++ = *help;
    return json_text(plain);
}

void shape_form_open(shape_form *form, const char *pointer) {
    for (size_t length = strlen(pointer); length; length--)
        if (!pointer[length] || pointer[length] == '/')
            json_object_setn_new_nocheck(form->open, pointer, length, json_true());
}

bool shape_form_must_show(const shape_form *form, const char *pointer) {
    return json_object_get(form->open, pointer);
}

/* What is set within a value, in a few words. It stops once it has enough. */
static void put_gist(const shape_form *form, const setting *it, buffer *out) {
    const char *between = "";
    setting_list parts = parts_of(form, it);
    EACH (part, parts) {
        if (!part->value)
            continue;
        if (out->count > GIST_BYTES) {
            put_raw(out, "…", strlen("…"));
            return;
        }
        const char *name = json_is_object(it->value) ? part->field.name : "",
                   *text = has_input(part->field.shape) ? text_of(form, part) : "";
        const char *words[] = {between, name, *name && *text ? " " : "", text};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            put_raw(out, words[i], strlen(words[i]));
        if (json_is_object(part->value) ? json_object_size(part->value) > (*text != 0) : !*text) {
            put_raw(out, *name || *text ? " (" : "(", *name || *text ? 2 : 1);
            put_gist(form, part, out);
            array_push(*out, ')');
        }
        between = ", ";
    }
}

static json_t *gist_of(const shape_form *form, const setting *it) {
    buffer text = {0};
    put_gist(form, it, &text);
    array_push(text, 0);
    json_t *gist = json_text((const char *)text.items);
    array_free(text);
    return gist;
}

static json_t *row_of(shape_form *form, const setting *it, int depth);

static void put_parts(shape_form *form, const setting *it, int depth, json_t *row) {
    json_t *rows = json_array(), *unset = json_array();
    bool whole = json_given(json_object_get(row, "note"), "whole");
    json_int_t left_out = 0;
    setting_list parts = parts_of(form, it);
    EACH (part, parts) {
        bool wanted = shape_form_must_show(form, part->pointer),
             spare = part->item && (part - parts.items >= ITEMS_SHOWN || form->rows_left < 0);
        if (depth == DEPTH_MAX || (spare && !wanted))
            left_out++;
        else
            json_array_append_new(whole || wanted || part->value || part->field.required ? rows
                                                                                         : unset,
                                  row_of(form, part, depth + 1));
    }
    bool folds = depth >= FOLDS_FROM && depth <= FOLDS_TO && json_array_size(rows) &&
                 !json_is_true(json_object_get(row, "open"));
    json_put(row, "gist", folds ? gist_of(form, it) : json_null());
    json_put(row, "rows", rows);
    json_put(row, "unset", unset);
    json_put(row, "left_out", left_out ? json_integer(left_out) : json_null());
}

static json_t *row_of(shape_form *form, const setting *it, int depth) {
    json_t *row = json_pack(
        "{so so so ss? sb sb sb sb so so sO?}", "name", json_text(it->field.name), "pointer",
        json_text(it->pointer), "help", without_code_marks(form, help_of(form, it)), "unit",
        unit_of(unboxed(it->field.shape)), "given", it->value != NULL, "required",
        it->field.required, "open", shape_form_must_show(form, it->pointer), "removable",
        it->item || (it->value && it->field.shape->kind == SHAPE_BOX), "input", input_of(form, it),
        "adder", adder_of(form, it), "note", json_object_get(form->notes, it->pointer));
    form->rows_left--;
    put_parts(form, it, depth, row);
    return row;
}

json_t *shape_form_rows(shape_form *form, const field *field, json_t *value, const char *pointer) {
    return row_of(form, &(setting){*field, value, pointer}, 0);
}

static setting find(const shape_form *form, setting from, const char *rest, bool plain) {
    const setting *best = NULL;
    size_t best_length = 0;
    setting_list parts = parts_of(form, &from);
    EACH (part, parts) {
        const char *step = plain ? joined(form->arena, "/", part->field.name)
                                 : part->pointer + strlen(from.pointer);
        size_t length = strlen(step);
        if (length > best_length && strncmp(rest, step, length) == 0 &&
            (!rest[length] || rest[length] == '/')) {
            best = part;
            best_length = length;
        }
    }
    return best ? find(form, *best, rest + best_length, plain) : from;
}

const char *shape_form_find(shape_form *form, const field *field, json_t *value,
                            const char *pointer, const char *rest, bool plain) {
    return find(form, (setting){*field, value, pointer}, rest, plain).pointer;
}

const char *shape_form_find_last(shape_form *form, const field *field, json_t *value,
                                 const char *pointer, const char *rest) {
    setting found = find(form, (setting){*field, value, pointer}, rest, false);
    setting_list parts = parts_of(form, &found);
    return parts.count && parts.items[0].item ? parts.items[parts.count - 1].pointer
                                              : found.pointer;
}

/* What isn't a number stays text, for the reader to take as a word or to refuse. */
static json_t *number_or_text(const char *text) {
    char *end;
    double number = strtod(text, &end);
    if (end == text || end[strspn(end, " ")] || !isfinite(number) || strpbrk(text, "xX"))
        return json_text(text);
    return fabs(number) <= (double)WHOLE_MAX && number == floor(number)
               ? json_integer((json_int_t)number)
               : json_real(number);
}

static json_t *parse_input(const shape_form *form, const shape *shape, const char *text) {
    if (!text || !text[strspn(text, " ")])
        return NULL;
    if (shape->kind == SHAPE_CHOICE)
        return json_pack("{so}", shape->name, json_text(text));
    if (shape->kind == SHAPE_POINT) {
        json_t *point = json_array();
        char *rest = arena_text(form->arena, text, strlen(text));
        for (char *part; (part = strsep(&rest, ", "));)
            if (*part)
                json_array_append_new(point, number_or_text(part));
        return point;
    }
    if ((shape->kind == SHAPE_FLAG || shape->only_bare) && text_lists("true false", text))
        return json_boolean(text_equal(text, "true"));
    return shape->kind == SHAPE_NUMBER || shape->only_bare ? number_or_text(text) : json_text(text);
}

/* So that a new entry takes no other's place. */
static const char *free_key(const shape_form *form, const json_t *map, const char *wanted) {
    const char *key = wanted;
    for (int number = 2; json_object_get(map, key); number++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, "_%d", number);
        key = joined(form->arena, wanted, suffix);
    }
    return key;
}

static void add_item(const shape_form *form, const setting *it, const json_t *typed, json_t *into) {
    const shape *item = unboxed(unboxed(it->field.shape)->item);
    const char *key = json_text_at(typed, joined(form->arena, "key:", it->pointer));
    bool named = key && *key;
    json_t *added =
        parse_input(form, item, json_text_at(typed, joined(form->arena, "new:", it->pointer)));
    if (!added &&
        (named || (!has_input(item) && text_equal(json_text_at(typed, "add"), it->pointer))))
        added = has_input(item)      ? json_string("")
                : is_container(item) ? json_array()
                                     : json_object();
    if (added && json_is_array(into))
        json_array_append_new(into, added);
    else if (added)
        json_object_set_new(into, free_key(form, into, named ? key : "unnamed"), added);
}

static json_t *apply(shape_form *form, const setting *it, const json_t *typed) {
    const shape *shape = unboxed(it->field.shape);
    const char *text = json_text_at(typed, it->pointer);
    if (text_equal(json_text_at(typed, "remove"), it->pointer))
        return NULL;
    if (text && has_input(shape) && !text_equal(text, text_of(form, it)))
        return parse_input(form, shape, text);
    if (is_absent_object(it))
        return text_equal(json_text_at(typed, "add"), it->pointer) ? json_object() : NULL;
    json_t *made = shape->kind == SHAPE_LIST                           ? json_array()
                   : json_is_object(it->value) && !is_container(shape) ? json_copy(it->value)
                                                                       : json_object();
    bool changed = false;
    setting_list parts = parts_of(form, it);
    EACH (part, parts) {
        json_t *value = apply(form, part, typed);
        changed |= value != part->value;
        if (!value)
            json_object_del(made, part->field.name);
        else if (json_is_array(made))
            json_array_append_new(made, value);
        else
            json_put(made, part->field.name, value);
    }
    size_t count = json_array_size(made) + json_object_size(made);
    if (is_container(shape))
        add_item(form, it, typed, made);
    if (changed || count != json_array_size(made) + json_object_size(made))
        return made;
    json_decref(made);
    return json_incref(it->value);
}

json_t *shape_form_apply(shape_form *form, const field *field, json_t *value, const char *pointer,
                         const json_t *typed) {
    return apply(form, &(setting){*field, value, pointer}, typed);
}
