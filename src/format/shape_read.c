#include "base/nearest.h"
#include "format/custom_json.h"
#include "format/json_pieces.h"
#include "format/shape_json.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    DEPTH_MAX = 40
};

typedef struct {
    shape_home home;
    error *error;
    int depth;
} shape_reader;

static status read_value(shape_reader *reader, const json_t *json, const shape *shape, void *value);

static status wrong_type(shape_reader *reader, const json_t *json, const char *expected) {
    static const char *const types[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",  [JSON_STRING] = "text",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null"};
    const char *text = json_string_length(json) < 32 ? json_string_value(json) : NULL;
    json_t *unquoted = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    bool quoted = (json_is_number(unquoted) && strstr(expected, "number")) ||
                  (json_is_boolean(unquoted) && strstr(expected, "true"));
    json_decref(unquoted);
    if (quoted)
        return REFUSE(reader->error, "wrong_type",
                      "expected %s, got the text \"%s\"; write it without quotes", expected, text);
    return REFUSE(reader->error, "wrong_type", "expected %s, got %s", expected,
                  types[json_typeof(json)]);
}

static bool is_whole(const json_t *json) {
    double value = json_number_value(json);
    return json_is_integer(json) || (json_is_real(json) && floor(value) == value);
}

/* Lua has one kind of table, and PHP one kind of array, so either may write the wrong empty one. */
static bool is_object(const json_t *json) {
    return json_is_object(json) || (json_is_array(json) && !json_array_size(json));
}

static bool is_list(const json_t *json) {
    return json_is_array(json) || (json_is_object(json) && !json_object_size(json));
}

/* N1. A value too large to hold is kept just large enough to be out of every range. */
static int64_t scaled(const json_t *json, int64_t scale) {
    double value = json_number_value(json) * (double)scale;
    return round_whole(MAX(-1e18, MIN(value, 1e18)));
}

static status read_word(shape_reader *reader, const json_t *json, const shape *shape, int *word) {
    if (json_is_string(json) && (*word = shape_find_word(shape, json_string_value(json))) >= 0)
        return STATUS_OK;
    char expected[400];
    size_t length = (size_t)snprintf(expected, sizeof expected, "%sone of",
                                     shape->kind == SHAPE_NUMBER ? "a whole number or " : "");
    nearest near = {.given = json_is_string(json) ? json_string_value(json) : ""};
    for (int i = 0; shape->words[i] && length < sizeof expected; i++) {
        length += (size_t)snprintf(expected + length, sizeof expected - length, "%s \"%s\"",
                                   i ? "," : "", shape->words[i]);
        nearest_offer(&near, shape->words[i]);
    }
    if (!json_is_string(json))
        return wrong_type(reader, json, expected);
    return REFUSE(reader->error, "unknown_value", "expected %s, got \"%.128s\"%s", expected,
                  near.given, nearest_hint(&near));
}

static status read_number(shape_reader *reader, const json_t *json, const shape *shape,
                          int64_t *value) {
    const char *text = json_string_value(json);
    if (shape->words && !json_is_number(json) && !(text && text[0] >= '0' && text[0] <= '9')) {
        int word = 0;
        TRY(read_word(reader, json, shape, &word));
        *value = -word;
        return STATUS_OK;
    }
    if (!json_is_number(json))
        return wrong_type(reader, json, shape->scale == 1 ? "a whole number" : "a number");
    if (shape->scale == 1 && !is_whole(json))
        return REFUSE(reader->error, "wrong_type", "expected a whole number, got %.15g",
                      json_number_value(json));
    *value = scaled(json, shape->scale);
    if (shape->words && *value < shape->min)
        *value = INT64_MIN; /* not to be taken for one of the words */
    return STATUS_OK;
}

static const name *intern(shape_reader *reader, const shape *shape, const char *text,
                          size_t length) {
    /* Text past the limit is about to be refused, and isn't worth splitting into a tag's parts. */
    return shape->kind == SHAPE_TAG && length <= NAME_MAX_BYTES
               ? names_add_tag(reader->home.names, text, length)
               : names_add(reader->home.names, text, length);
}

static status read_text(shape_reader *reader, const json_t *json, const shape *shape,
                        const name **value) {
    if (json_is_string(json)) {
        *value = intern(reader, shape, json_string_value(json), json_string_length(json));
    } else if (shape->kind == SHAPE_NAME && is_whole(json) &&
               (json_is_integer(json) || fabs(json_real_value(json)) <= (double)WHOLE_MAX)) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64,
                 json_is_integer(json) ? (int64_t)json_integer_value(json)
                                       : (int64_t)json_real_value(json));
        *value = names_add_text(reader->home.names, digits);
    } else {
        return wrong_type(reader, json,
                          shape->kind == SHAPE_NAME ? "text or a whole number" : "text");
    }
    return STATUS_OK;
}

typedef struct {
    int64_t x, y, z;
} coordinates;

/* Any number will do here, since the point's own shape says what is in range. */
static const shape coordinate_shape = {SHAPE_NUMBER, .scale = LENGTH_SCALE, .min = INT64_MIN,
                                       .max = INT64_MAX};
static const field coordinates_fields[] = {
    {FIELD(coordinates, x, coordinate_shape), .required = true},
    {FIELD(coordinates, y, coordinate_shape), .required = true},
    {FIELD(coordinates, z, coordinate_shape)},
    {0},
};
static const shape coordinates_shape = {OBJECT("a point", coordinates, coordinates_fields)};

static status read_listed_coordinates(shape_reader *reader, const json_t *json, coordinates *at) {
    size_t count = json_array_size(json);
    if (!json_is_array(json))
        return wrong_type(reader, json, "a point, [x, y], [x, y, z] or {x, y, z}");
    if (count != 2 && count != 3)
        return REFUSE(reader->error, "wrong_type",
                      "expected a point, [x, y] or [x, y, z], got %zu items", count);
    int64_t *parts[] = {&at->x, &at->y, &at->z};
    for (size_t i = 0; i < count; i++)
        TRY(error_within_item(
            reader->error,
            read_number(reader, json_array_get(json, i), &coordinate_shape, parts[i]), i));
    return STATUS_OK;
}

static status read_point(shape_reader *reader, const json_t *json, point *value) {
    coordinates at = {0};
    TRY(json_is_object(json) ? read_value(reader, json, &coordinates_shape, &at)
                             : read_listed_coordinates(reader, json, &at));
    *value = (point){(int32_t)clamp_within(at.x, INT32_MAX), (int32_t)clamp_within(at.y, INT32_MAX),
                     (int32_t)clamp_within(at.z, INT32_MAX)};
    return STATUS_OK;
}

static status read_field(shape_reader *reader, const json_t *json, const field *field,
                         void *object) {
    if (json_is_null(json) && !field->nullable && !field->required)
        return STATUS_OK;
    bool cleared = field->nullable && json_is_null(json);
    field_note(field, object, cleared ? CLEARED : GIVEN);
    return cleared ? STATUS_OK
                   : read_value(reader, json, field->shape, (char *)object + field->offset);
}

static status read_bare(shape_reader *reader, const json_t *json, const shape *shape,
                        void *object) {
    for (const field *field = shape->fields; field->name; field++) {
        shape_kind kind = field->shape->kind;
        if (field->bare && ((json_is_string(json) && kind != SHAPE_NUMBER && kind != SHAPE_FLAG) ||
                            (json_is_boolean(json) && kind == SHAPE_FLAG) ||
                            (json_is_number(json) && (kind == SHAPE_NUMBER || kind == SHAPE_NAME))))
            return read_field(reader, json, field, object);
    }
    if (shape->nullable && json_is_null(json))
        return STATUS_OK;
    return wrong_type(reader, json,
                      shape->only_bare        ? shape->name
                      : shape->fields[0].bare ? "a name or an object"
                                              : "an object");
}

static status read_member(shape_reader *reader, const char *key, const json_t *json,
                          const shape *shape, void *object) {
    nearest near = {.given = key};
    for (const field *field = shape->fields; field->name; field++)
        if (strcmp(field->name, key) == 0)
            return read_field(reader, json, field, object);
    for (const field *field = shape->fields; field->name; field++)
        nearest_offer(&near, field->name);
    return REFUSE(reader->error, "unknown_key", "unknown key \"%.128s\" in %s%s", key, shape->name,
                  nearest_hint(&near));
}

/* `chosen_by` is the key that named this object's shape, if it is a choice. */
static status read_object(shape_reader *reader, const json_t *json, const shape *shape,
                          void *object, const char *chosen_by) {
    shape_start(shape, object);
    if (!is_object(json) || shape->only_bare)
        return read_bare(reader, json, shape, object);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)json, key, member) {
        if (strcmp(key, "comment") != 0 && !text_equal(key, chosen_by))
            TRY(error_within(reader->error, read_member(reader, key, member, shape, object), key));
    }
    for (const field *field = shape->fields; field->name; field++)
        if (field->required && !json_object_get(json, field->name))
            return error_within(
                reader->error,
                REFUSE(reader->error, "missing_key", "%s needs \"%s\"", shape->name, field->name),
                field->name);
    return STATUS_OK;
}

status shape_refuse_choice(const shape *shape, const extensions *extensions, const char *given,
                           error *error) {
    nearest near = {.given = given};
    for (const struct shape *const *option = shape->choices; option && *option; option++)
        nearest_offer(&near, (*option)->name);
    for (uint32_t i = 0; extensions && i < extensions->all.count; i++)
        if (extensions->all.items[i].table->kind == shape->extension)
            nearest_offer(&near, extensions->all.items[i].table->name);
    return REFUSE(error, "unknown_value", "unknown %s \"%.128s\"%s%s", shape->help, given,
                  nearest_hint(&near),
                  shape->extension && (!near.best || near.distance > 2)
                      ? ". If it is a plug-in's, load that with --plugin"
                      : "");
}

static status find_choice(shape_reader *reader, const json_t *kind, const shape *shape,
                          choice *chosen) {
    if (!kind)
        return REFUSE(reader->error, "missing_key", "each %s needs \"%s\"", shape->help,
                      shape->name);
    if (!json_is_string(kind))
        return wrong_type(reader, kind, "text");
    chosen->shape = shape_find_choice(shape, json_string_value(kind));
    if (chosen->shape)
        return STATUS_OK;
    shape_refuse_choice(shape, reader->home.extensions, json_string_value(kind), reader->error);
    return STATUS_BAD_INPUT;
}

static status read_choice(shape_reader *reader, const json_t *json, const shape *shape,
                          choice *chosen) {
    if (!is_object(json))
        return wrong_type(reader, json, "an object");
    const json_t *kind = json_object_get(json, shape->name);
    const extension *loaded =
        json_is_string(kind)
            ? extension_find(reader->home.extensions, shape->extension, json_string_value(kind))
            : NULL;
    if (loaded)
        return custom_read(json, reader->home, loaded, chosen, reader->error);
    TRY(error_within(reader->error, find_choice(reader, kind, shape, chosen), shape->name));
    chosen->settings = arena_take(reader->home.arena, 1, chosen->shape->size);
    TRY(read_object(reader, json, chosen->shape, chosen->settings, shape->name));
    return shape_check(chosen->shape, chosen->settings, reader->error);
}

/* Only an item that is reached is zeroed, so a long list that is soon refused costs little. */
static status read_list(shape_reader *reader, const json_t *json, const shape *shape,
                        any_list *list) {
    bool single = shape->loose && (json_is_string(json) || json_is_number(json));
    if (!single && !is_list(json))
        return wrong_type(reader, json, shape->loose ? "a name or a list" : "a list");
    size_t size = shape_item_size(shape), count = single ? 1 : json_member_count(json);
    TRY(shape_check_count(shape, count, reader->error));
    *list = (any_list){arena_take_raw(reader->home.arena, count, size), (uint32_t)count};
    if (single)
        return read_value(reader, json, shape->item, memset(list->items, 0, size));
    status status = STATUS_OK;
    json_members items = json_members_begin(json);
    while (!status && json_members_next(&items)) {
        void *item = memset(list->items + items.index * size, 0, size);
        status = error_within_item(reader->error,
                                   read_value(reader, items.value, shape->item, item), items.index);
    }
    json_members_end(&items);
    return status;
}

static status read_entry(shape_reader *reader, const json_members *member, const shape *shape,
                         any_list *map) {
    if (json_is_null(member->value) && !shape->item->nullable)
        return STATUS_OK;
    size_t size = shape_item_size(shape);
    void *entry = memset(map->items + map->count++ * size, 0, size);
    *(const name **)entry = intern(reader, shape->key, member->key, strlen(member->key));
    TRY(shape_check(shape->key, entry, reader->error));
    return read_value(reader, member->value, shape->item, (char *)entry + MAP_VALUE_OFFSET);
}

/* Entries are sorted, so that a file gives the same bytes and hashes however its keys were ordered.
 */
static status read_map(shape_reader *reader, const json_t *json, const shape *shape,
                       any_list *map) {
    if (!is_object(json))
        return wrong_type(reader, json, shape->help ? shape->help : "an object");
    size_t size = shape_item_size(shape), count = json_member_count(json);
    TRY(shape_check_count(shape, count, reader->error));
    *map = (any_list){arena_take_raw(reader->home.arena, count, size), 0};
    status status = STATUS_OK;
    json_members members = json_members_begin(json);
    while (!status && json_members_next(&members))
        status = error_within(reader->error, read_entry(reader, &members, shape, map), members.key);
    json_members_end(&members);
    if (!status && !shape->as_given)
        qsort(map->items, map->count, size, shape_compare_keys);
    return status;
}

/* A point, an object or a choice. */
static status read_fixed(shape_reader *reader, const json_t *given, const shape *shape,
                         void *value) {
    json_t *json = json_opened(given, shape->kind == SHAPE_CHOICE ? shape->name : NULL);
    status status = shape->kind == SHAPE_POINT    ? read_point(reader, json, value)
                    : shape->kind == SHAPE_OBJECT ? read_object(reader, json, shape, value, NULL)
                                                  : read_choice(reader, json, shape, value);
    json_decref(json);
    return status;
}

static status read_parts(shape_reader *reader, const json_t *json, const shape *shape,
                         void *value) {
    switch (shape->kind) {
    case SHAPE_FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json) ? STATUS_OK : wrong_type(reader, json, "true or false");
    case SHAPE_NUMBER:
        return read_number(reader, json, shape, value);
    case SHAPE_WORD:
        return read_word(reader, json, shape, value);
    case SHAPE_POINT:
    case SHAPE_OBJECT:
    case SHAPE_CHOICE:
        return read_fixed(reader, json, shape, value);
    case SHAPE_BOX:
        *(void **)value = arena_take(reader->home.arena, 1, shape_size(shape->item));
        return read_value(reader, json, shape->item, *(void **)value);
    case SHAPE_LIST:
        return read_list(reader, json, shape, value);
    case SHAPE_MAP:
        return read_map(reader, json, shape, value);
    default:
        return read_text(reader, json, shape, value);
    }
}

static status read_value(shape_reader *reader, const json_t *json, const shape *shape,
                         void *value) {
    if (++reader->depth > DEPTH_MAX)
        return REFUSE(reader->error, "too_deep", "the limit is %d levels of nesting", DEPTH_MAX);
    TRY(read_parts(reader, json, shape, value));
    reader->depth--;
    return shape_check(shape, value, reader->error);
}

status shape_read(const json_t *json, shape_home home, const shape *shape, void *value,
                  error *error) {
    return read_value(&(shape_reader){home, error, 0}, json, shape, value);
}

status shape_read_item(const json_members *item, shape_home home, const shape *list, void *value,
                       error *error) {
    return error_within_item(
        error, read_value(&(shape_reader){home, error, 1}, item->value, list->item, value),
        item->index);
}
