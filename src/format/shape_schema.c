#include "format/shape_schema.h"

#include <stdio.h>

static json_t *schema_link(const schema_book *book, const char *key) {
    return json_pack("{so}", "$ref", json_sprintf("%s%s", book->home, key));
}

static json_t *either(json_t *one, json_t *other) {
    return json_pack("{s[oo]}", "anyOf", one, other);
}

static json_t *add_type(json_t *schema, const char *added) {
    json_t *type = json_object_get(schema, "type");
    if (json_is_array(type))
        json_array_append_new(type, json_string(added));
    else
        json_put(schema, "type", json_pack("[Os]", type, added));
    return schema;
}

json_t *schema_or_null(json_t *schema) {
    return json_object_get(schema, "type") && !json_object_get(schema, "enum")
               ? add_type(schema, "null")
               : either(schema, json_pack("{ss}", "type", "null"));
}

/* Lets an empty object stand for an empty list, or the reverse. */
static json_t *or_other_empty(const schema_book *book, json_t *schema) {
    if (book->use != SCHEMA_FOR_EDITORS)
        return schema;
    bool list = text_equal(json_text_at(schema, "type"), "array");
    json_put(schema, list ? "maxProperties" : "maxItems", json_integer(0));
    return add_type(schema, list ? "object" : "array");
}

static json_t *words_schema(const char *const *words) {
    json_t *all = json_array();
    for (; *words; words++)
        json_array_append_new(all, json_string(*words));
    return json_pack("{ss so}", "type", "string", "enum", all);
}

static json_t *number_schema(const schema_book *book, const shape *shape) {
    json_t *number = json_pack("{ss}", "type", shape->scale == 1 ? "integer" : "number");
    if (book->use != SCHEMA_OF_REPLIES) {
        json_put(number, "minimum", json_scaled(shape->min, shape->scale));
        json_put(number, "maximum", json_scaled(shape->max, shape->scale));
    }
    return shape->words ? either(number, words_schema(shape->words)) : number;
}

static json_t *bounded(json_t *schema, const char *least, const char *most, const shape *shape) {
    if (shape->min)
        json_put(schema, least, json_integer(shape->min));
    if (shape->max)
        json_put(schema, most, json_integer(shape->max));
    return schema;
}

static json_t *text_schema(const schema_book *book, const shape *shape) {
    if (book->use == SCHEMA_OF_REPLIES)
        return json_pack("{ss}", "type", "string");
    json_t *type =
        shape->kind == SHAPE_NAME ? json_pack("[ss]", "string", "integer") : json_string("string");
    return bounded(json_pack("{so}", "type", type), "minLength", "maxLength", shape);
}

static json_t *coordinate_schema(const shape *shape) {
    json_t *part = json_pack("{ss}", "type", "number");
    if (!shape->loose) {
        json_put(part, "minimum", json_integer(-LENGTH_MAX / LENGTH_SCALE));
        json_put(part, "maximum", json_integer(LENGTH_MAX / LENGTH_SCALE));
    }
    return part;
}

static json_t *point_schema(const schema_book *book, const shape *shape) {
    if (book->use == SCHEMA_OF_REPLIES)
        return json_pack("{ss ss s{ss} si si}", "title", "point", "type", "array", "items", "type",
                         "number", "minItems", 3, "maxItems", 3);
    json_t *part = coordinate_schema(shape);
    json_t *named = json_pack("{sO sO so sb}", "x", part, "y", part, "z",
                              schema_or_null(coordinate_schema(shape)), "comment", true);
    return json_pack("{ss s[ss] so si si so s[ss] sb}", "title", "point", "type", "array", "object",
                     "items", part, "minItems", 2, "maxItems", 3, "properties", named, "required",
                     "x", "y", "additionalProperties", false);
}

static json_t *list_schema(schema_book *book, const shape *shape) {
    json_t *item = shape_schema(book, shape->item);
    if (shape->item->kind == SHAPE_BOX && shape->item->item)
        item = schema_or_null(item);
    json_t *list = bounded(json_pack("{ss so}", "type", "array", "items", item), "minItems",
                           "maxItems", shape);
    if (!shape->min)
        or_other_empty(book, list);
    return shape->loose ? either(list, json_pack("{s[ss]}", "type", "string", "integer")) : list;
}

static json_t *map_schema(schema_book *book, const shape *shape) {
    json_t *entry = shape_schema(book, shape->item);
    json_t *map = json_pack(
        "{ss so}", "type", "object", "additionalProperties",
        shape->item->nullable || book->use == SCHEMA_OF_REPLIES ? entry : schema_or_null(entry));
    bounded(map, "minProperties", "maxProperties", shape);
    return shape->min ? map : or_other_empty(book, map);
}

json_t *shape_schema_default(const field *field) {
    const shape *shape = field->shape;
    if (field->required || field->metres || (field->presence && !field->fallback))
        return NULL;
    if (shape->kind == SHAPE_NUMBER)
        return field->fallback >= shape->min ? json_scaled(field->fallback, shape->scale) : NULL;
    return shape->kind == SHAPE_FLAG   ? json_boolean(field->fallback)
           : shape->kind == SHAPE_WORD ? json_string(shape->words[field->fallback])
                                       : NULL;
}

/* Generators take a field with a `default` to be always there, so they are told another way. */
static json_t *field_schema(schema_book *book, const field *field, bool whole) {
    bool reply = book->use == SCHEMA_OF_REPLIES;
    json_t *schema = shape_schema(book, field->shape),
           *fallback = reply ? NULL : shape_schema_default(field);
    if (field->nullable || whole || (!field->required && !reply))
        schema = schema_or_null(schema);
    if (field->help)
        json_put(schema, "description", json_string(field->help));
    if (fallback)
        json_put(schema, book->use == SCHEMA_FOR_EDITORS ? "default" : "x-default", fallback);
    return schema;
}

static void add_fields(schema_book *book, const shape *shape, bool whole, json_t *schema) {
    if (shape->item)
        add_fields(book, shape->item, whole, schema);
    for (const field *field = shape->fields; field->name; field++) {
        json_put(json_object_get(schema, "properties"), field->name,
                 field_schema(book, field, whole));
        if (field->required || whole || (!shape->size && !field->presence))
            json_array_append_new(json_object_get(schema, "required"), json_string(field->name));
    }
}

/* `chosen_by` is the key that names it, if it is one of a choice's. */
static json_t *object_schema(schema_book *book, const shape *shape, const char *chosen_by,
                             bool whole) {
    json_t *properties = json_object(), *required = json_array();
    json_t *schema = json_pack("{ss ss* so so}", "type", "object", "description", shape->help,
                               "properties", properties, "required", required);
    if (chosen_by) {
        json_put(properties, chosen_by, json_pack("{ss}", "const", shape->name));
        json_array_append_new(required, json_string(chosen_by));
    }
    add_fields(book, shape, whole, schema);
    if (book->use != SCHEMA_OF_REPLIES) {
        json_put(properties, "comment", json_true());
        json_put(schema, "additionalProperties", json_false());
    }
    return json_array_size(required) ? schema : or_other_empty(book, schema);
}

/* An object, or any of the fields that may stand for it. */
static json_t *bare_or_whole(schema_book *book, const shape *shape) {
    json_t *forms = !shape->only_bare ? json_pack("[o]", object_schema(book, shape, NULL, false))
                    : shape->nullable ? json_pack("[{ss}]", "type", "null")
                                      : json_array();
    for (const field *field = shape->fields; field->name; field++)
        if (field->bare)
            json_array_append_new(forms, shape_schema(book, field->shape));
    json_t *schema = json_array_size(forms) == 1 ? json_incref(json_array_get(forms, 0))
                                                 : json_pack("{sO}", "anyOf", forms);
    json_decref(forms);
    return schema;
}

/* Shapes of one title may differ, and then a number tells them apart. */
static const char *reserve_key(schema_book *book, const shape *shape, const char *family,
                               const char *title) {
    char key[96];
    int length = snprintf(key, sizeof key - 4, "%s%s%s", family, *family ? "." : "", title);
    for (char *at = key; (at = strchr(at, ' '));)
        *at = '_';
    for (int number = 2; json_object_get(book->definitions, key); number++)
        snprintf(key + length, sizeof key - (size_t)length, "_%d", number);
    json_put(book->definitions, key, json_null());
    array_push(book->defined, (defined_shape){shape, names_add_text(&book->keys, key)});
    return array_last(book->defined)->key->text;
}

static json_t *choice_schema(schema_book *book, const shape *shape, const char *family,
                             bool whole) {
    json_t *options = json_array();
    for (const struct shape *const *option = shape->choices; option && *option; option++) {
        const char *key = reserve_key(book, NULL, family, (*option)->name);
        json_put(book->definitions, key, object_schema(book, *option, shape->name, whole));
        json_array_append_new(options, schema_link(book, key));
    }
    for (uint32_t i = 0; book->extensions && i < book->extensions->all.count; i++) {
        const muster_extension *added = book->extensions->all.items[i].table;
        if (added->kind == shape->extension)
            json_array_append_new(options,
                                  json_pack("{ss s{s{so}} s[s]}", "type", "object", "properties",
                                            shape->name, "const", json_text(added->name),
                                            "required", shape->name));
    }
    if (json_array_size(options))
        return json_pack("{so}", "oneOf", options);
    json_decref(options);
    return json_pack("{ss s{}}", "description",
                     "Only a plug-in can supply one, and none is loaded.", "not");
}

static bool reads_alike(const shape *a, const shape *b) {
    return a == b || (a && a->kind == SHAPE_CHOICE && a->choices && a->choices == b->choices);
}

static json_t *define(schema_book *book, const shape *shape, bool whole) {
    EACH (known, book->defined)
        if (reads_alike(known->shape, shape))
            return schema_link(book, known->key->text);
    bool choice = shape->kind == SHAPE_CHOICE;
    const char *key = reserve_key(book, shape, "", choice ? shape->help : shape->name);
    json_put(book->definitions, key,
             choice ? choice_schema(book, shape, key, whole) : bare_or_whole(book, shape));
    return schema_link(book, key);
}

json_t *shape_schema(schema_book *book, const shape *shape) {
    switch (shape->kind) {
    case SHAPE_FLAG:
        return json_pack("{ss}", "type", "boolean");
    case SHAPE_NUMBER:
        return number_schema(book, shape);
    case SHAPE_WORD:
        return words_schema(shape->words);
    case SHAPE_POINT:
        return point_schema(book, shape);
    case SHAPE_OBJECT:
    case SHAPE_CHOICE:
        return shape->only_bare || !shape->name ? bare_or_whole(book, shape)
                                                : define(book, shape, false);
    case SHAPE_BOX:
        return shape->item ? shape_schema(book, shape->item) : json_object();
    case SHAPE_LIST:
        return list_schema(book, shape);
    case SHAPE_MAP:
        return map_schema(book, shape);
    default:
        return text_schema(book, shape);
    }
}

json_t *shape_schema_whole(schema_book *book, const shape *shape) {
    return define(book, shape, true);
}

void schema_book_free(schema_book *book) {
    array_free(book->defined);
    names_free(&book->keys);
}

json_t *shape_schema_document(const shape *shape, const extensions *extensions) {
    schema_book book = {json_object(), "#/$defs/", extensions};
    json_t *document =
        json_pack("{ss so}", "$schema", "https://json-schema.org/draft/2020-12/schema", "title",
                  json_sprintf("Muster %s", shape->name));
    json_object_update_new(document, shape_schema(&book, shape));
    json_put(document, "$defs", book.definitions);
    schema_book_free(&book);
    return document;
}
