#include "schema/shape_read.h"

#include "base/nearest.h"
#include "schema/custom_read.h"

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

/* A container whose members are being read into `value`. */
typedef struct {
    shape_reader *reader;
    const shape *shape;
    void *value;
    const char *chosen_by;   /* the key that named an object's shape, if it is a choice */
    uint64_t seen;           /* an object's fields, by position */
    const extension *loaded; /* that a choice names */
} filling;

static status read_value(shape_reader *reader, const datum *given, const shape *shape, void *value);

/* Says whether there were any. */
static bool skip_digits(const char **text) {
    const char *start = *text;
    while (**text >= '0' && **text <= '9')
        ++*text;
    return *text > start;
}

/* By JSON's grammar, since the advice is to write it without quotes. */
static bool looks_like_number(const char *text) {
    text += *text == '-';
    if (*text == '0')
        text++;
    else if (!skip_digits(&text))
        return false;
    if (*text == '.') {
        text++;
        if (!skip_digits(&text))
            return false;
    }
    if (*text != 'e' && *text != 'E')
        return !*text;
    text += text[1] == '+' || text[1] == '-' ? 2 : 1;
    return skip_digits(&text) && !*text;
}

static status wrong_type(shape_reader *reader, const datum *given, const char *expected) {
    static const char *const kinds[] = {"null", "false", "a number", "text", "a list", "an object"};
    const char *text = given->text && given->count < 32 ? given->text : "";
    if ((looks_like_number(text) && strstr(expected, "number")) ||
        ((text_equal(text, "true") || text_equal(text, "false")) && strstr(expected, "true")))
        return REFUSE(reader->error, "wrong_type",
                      "expected %s, got the text \"%s\"; write it without quotes", expected, text);
    return REFUSE(reader->error, "wrong_type", "expected %s, got %s", expected,
                  given->flag ? "true" : kinds[given->kind]);
}

static bool is_whole(const datum *given) {
    return given->kind == DATUM_NUMBER && floor(given->number) == given->number;
}

/* Lua has one kind of table, and PHP one kind of array, so either may write the wrong empty one. */
static bool is_container(const datum *given, datum_kind kind) {
    return given->kind == kind || (given->kind >= DATUM_LIST && !given->count);
}

static status read_word(shape_reader *reader, const datum *given, const shape *shape, int *word) {
    if (given->text && (*word = shape_find_word(shape, given->text)) >= 0)
        return STATUS_OK;
    char expected[400];
    size_t length = (size_t)snprintf(expected, sizeof expected, "%sone of",
                                     shape->kind == SHAPE_NUMBER ? "a whole number or " : "");
    nearest near = {.given = given->text ? given->text : ""};
    for (int i = 0; shape->words[i] && length < sizeof expected; i++) {
        length += (size_t)snprintf(expected + length, sizeof expected - length, "%s \"%s\"",
                                   i ? "," : "", shape->words[i]);
        nearest_offer(&near, shape->words[i]);
    }
    if (!given->text)
        return wrong_type(reader, given, expected);
    return REFUSE(reader->error, "unknown_value", "expected %s, got \"%.128s\"%s", expected,
                  near.given, nearest_hint(&near));
}

static status read_number(shape_reader *reader, const datum *given, const shape *shape,
                          int64_t *value) {
    const char *text = given->text;
    if (shape->words && given->kind != DATUM_NUMBER &&
        !(text && text[0] >= '0' && text[0] <= '9')) {
        int word = 0;
        TRY(read_word(reader, given, shape, &word));
        *value = -word;
        return STATUS_OK;
    }
    if (given->kind != DATUM_NUMBER)
        return wrong_type(reader, given, shape->scale == 1 ? "a whole number" : "a number");
    if (!isfinite(given->number))
        return REFUSE(reader->error, "not_finite", "expected a number, got %s",
                      isnan(given->number) ? "NaN" : "an infinity");
    if (shape->scale == 1 && !is_whole(given))
        return REFUSE(reader->error, "wrong_type", "expected a whole number, got %.15g",
                      given->number);
    /* N1. A value too large to hold is kept just large enough to be out of every range. */
    double scaled = given->number * (double)shape->scale;
    *value = round_whole(MAX(-1e18, MIN(scaled, 1e18)));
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

static status read_text(shape_reader *reader, const datum *given, const shape *shape,
                        const name **value) {
    if (given->text) {
        *value = intern(reader, shape, given->text, given->count);
    } else if (shape->kind == SHAPE_NAME && is_whole(given) &&
               (given->exact || fabs(given->number) <= (double)WHOLE_MAX)) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64,
                 given->exact ? given->integer : (int64_t)given->number);
        *value = names_add_text(reader->home.names, digits);
    } else {
        return wrong_type(reader, given,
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

static status read_coordinate(const datum *member, void *context) {
    filling *into = context;
    void *part = (char *)into->value + coordinates_fields[member->index].offset;
    return error_within_item(into->reader->error,
                             read_number(into->reader, member, &coordinate_shape, part),
                             member->index);
}

static status read_point(shape_reader *reader, const datum *given, point *value) {
    coordinates at = {0};
    if (given->kind < DATUM_LIST)
        return wrong_type(reader, given, "a point, [x, y], [x, y, z] or {x, y, z}");
    if (given->kind == DATUM_LIST && given->count != 2 && given->count != 3)
        return REFUSE(reader->error, "wrong_type",
                      "expected a point, [x, y] or [x, y, z], got %zu items", given->count);
    TRY(given->kind == DATUM_OBJECT
            ? read_value(reader, given, &coordinates_shape, &at)
            : given->each(given, read_coordinate, &(filling){reader, .value = &at}));
    *value = (point){(int32_t)clamp_within(at.x, INT32_MAX), (int32_t)clamp_within(at.y, INT32_MAX),
                     (int32_t)clamp_within(at.z, INT32_MAX)};
    return STATUS_OK;
}

static status read_field(shape_reader *reader, const datum *given, const field *field,
                         void *object) {
    if (given->kind == DATUM_NULL && !field->nullable && !field->required)
        return STATUS_OK;
    bool cleared = field->nullable && given->kind == DATUM_NULL;
    field_note(field, object, cleared ? CLEARED : GIVEN);
    return cleared ? STATUS_OK
                   : read_value(reader, given, field->shape, (char *)object + field->offset);
}

static status read_bare(shape_reader *reader, const datum *given, const shape *shape,
                        void *object) {
    for (const field *field = shape->fields; field->name; field++) {
        shape_kind kind = field->shape->kind;
        if (field->bare &&
            ((given->kind == DATUM_TEXT && kind != SHAPE_NUMBER && kind != SHAPE_FLAG) ||
             (given->kind == DATUM_FLAG && kind == SHAPE_FLAG) ||
             (given->kind == DATUM_NUMBER && (kind == SHAPE_NUMBER || kind == SHAPE_NAME))))
            return read_field(reader, given, field, object);
    }
    if (shape->nullable && given->kind == DATUM_NULL)
        return STATUS_OK;
    return wrong_type(reader, given,
                      shape->only_bare        ? shape->name
                      : shape->fields[0].bare ? "a name or an object"
                                              : "an object");
}

static status refuse_key(const shape *shape, const char *key, error *error) {
    nearest near = {.given = key};
    for (const field *field = shape->fields; field->name; field++)
        nearest_offer(&near, field->name);
    return REFUSE(error, "unknown_key", "unknown key \"%.128s\" in %s%s", key, shape->name,
                  nearest_hint(&near));
}

/* A required field is among the first 64. */
static uint64_t field_bit(const shape *shape, const field *field) {
    return field - shape->fields < 64 ? UINT64_C(1) << (field - shape->fields) : 0;
}

static status read_member(const datum *member, void *context) {
    filling *into = context;
    error *error = into->reader->error;
    if (text_equal(member->key, "comment") || text_equal(member->key, into->chosen_by))
        return STATUS_OK;
    const field *field = shape_field(into->shape, member->key);
    if (!field)
        return error_within(error, refuse_key(into->shape, member->key, error), member->key);
    into->seen |= field_bit(into->shape, field);
    return error_within(error, read_field(into->reader, member, field, into->value), member->key);
}

static status read_object(shape_reader *reader, const datum *given, const shape *shape,
                          void *object, const char *chosen_by) {
    shape_start(shape, object);
    if (!is_container(given, DATUM_OBJECT) || shape->only_bare)
        return read_bare(reader, given, shape, object);
    filling into = {reader, shape, object, chosen_by};
    TRY(given->each(given, read_member, &into));
    for (const field *field = shape->fields; field->name; field++)
        if (field->required && !(into.seen & field_bit(shape, field)))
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

/* Stops the search with STATUS_CONFLICT once it has found the choice. */
static status find_choice(const datum *member, void *context) {
    filling *into = context;
    const extensions *extensions = into->reader->home.extensions;
    choice *chosen = into->value;
    if (!text_equal(member->key, into->shape->name))
        return STATUS_OK;
    if (!member->text)
        return wrong_type(into->reader, member, "text");
    into->loaded = extension_find(extensions, into->shape->extension, member->text);
    chosen->shape = shape_find_choice(into->shape, member->text);
    return into->loaded || chosen->shape
               ? STATUS_CONFLICT
               : shape_refuse_choice(into->shape, extensions, member->text, into->reader->error);
}

static status read_choice(shape_reader *reader, const datum *given, const shape *shape,
                          choice *chosen) {
    if (!is_container(given, DATUM_OBJECT))
        return wrong_type(reader, given, "an object");
    filling search = {reader, shape, chosen};
    status found = given->each(given, find_choice, &search);
    if (!found)
        found =
            REFUSE(reader->error, "missing_key", "each %s needs \"%s\"", shape->help, shape->name);
    if (found != STATUS_CONFLICT)
        return error_within(reader->error, found, shape->name);
    if (search.loaded)
        return custom_read(given, reader->home, search.loaded, chosen, reader->error);
    chosen->settings = arena_take(reader->home.arena, 1, chosen->shape->size);
    TRY(read_object(reader, given, chosen->shape, chosen->settings, shape->name));
    return shape_check(chosen->shape, chosen->settings, reader->error);
}

/* Only an item that is reached is zeroed, so a long list that is soon refused costs little. */
static void *next_item(filling *into) {
    any_list *list = into->value;
    size_t size = shape_item_size(into->shape);
    return memset(list->items + list->count++ * size, 0, size);
}

static status read_item(const datum *member, void *context) {
    filling *into = context;
    return error_within_item(into->reader->error,
                             read_value(into->reader, member, into->shape->item, next_item(into)),
                             member->index);
}

static status make_room(filling *into, size_t count) {
    TRY(shape_check_count(into->shape, count, into->reader->error));
    *(any_list *)into->value =
        (any_list){arena_take_raw(into->reader->home.arena, count, shape_item_size(into->shape))};
    return STATUS_OK;
}

static status read_list(shape_reader *reader, const datum *given, const shape *shape,
                        any_list *list) {
    bool single = shape->loose && (given->kind == DATUM_TEXT || given->kind == DATUM_NUMBER);
    if (!single && !is_container(given, DATUM_LIST))
        return wrong_type(reader, given, shape->loose ? "a name or a list" : "a list");
    filling into = {reader, shape, list};
    TRY(make_room(&into, single ? 1 : given->count));
    return single ? read_value(reader, given, shape->item, next_item(&into))
                  : given->each(given, read_item, &into);
}

static status read_entry(const datum *member, void *context) {
    filling *into = context;
    const shape *shape = into->shape;
    if (member->kind == DATUM_NULL && !shape->item->nullable)
        return STATUS_OK;
    void *entry = next_item(into);
    *(const name **)entry = intern(into->reader, shape->key, member->key, strlen(member->key));
    status status = shape_check(shape->key, entry, into->reader->error);
    if (!status)
        status = read_value(into->reader, member, shape->item,
                            (char *)entry + shape_value_offset(shape));
    return error_within(into->reader->error, status, member->key);
}

/* Entries are sorted, so that a file gives the same bytes and hashes however its keys were ordered.
 */
static status read_map(shape_reader *reader, const datum *given, const shape *shape,
                       any_list *map) {
    if (!is_container(given, DATUM_OBJECT))
        return wrong_type(reader, given, shape->help ? shape->help : "an object");
    filling into = {reader, shape, map};
    TRY(make_room(&into, given->count));
    TRY(given->each(given, read_entry, &into));
    if (!shape->as_given)
        qsort(map->items, map->count, shape_item_size(shape), shape_compare_keys);
    return STATUS_OK;
}

static status read_parts(shape_reader *reader, const datum *given, const shape *shape,
                         void *value) {
    switch (shape->kind) {
    case SHAPE_FLAG:
        *(bool *)value = given->flag;
        return given->kind == DATUM_FLAG ? STATUS_OK : wrong_type(reader, given, "true or false");
    case SHAPE_NUMBER:
        return read_number(reader, given, shape, value);
    case SHAPE_WORD:
        return read_word(reader, given, shape, value);
    case SHAPE_POINT:
        return read_point(reader, given, value);
    case SHAPE_OBJECT:
        return read_object(reader, given, shape, value, NULL);
    case SHAPE_CHOICE:
        return read_choice(reader, given, shape, value);
    case SHAPE_BOX:
        *(void **)value = arena_take(reader->home.arena, 1, shape_size(shape->item));
        return read_value(reader, given, shape->item, *(void **)value);
    case SHAPE_LIST:
        return read_list(reader, given, shape, value);
    case SHAPE_MAP:
        return read_map(reader, given, shape, value);
    default:
        return read_text(reader, given, shape, value);
    }
}

static status read_value(shape_reader *reader, const datum *given, const shape *shape,
                         void *value) {
    if (++reader->depth > DEPTH_MAX)
        return REFUSE(reader->error, "too_deep", "the limit is %d levels of nesting", DEPTH_MAX);
    TRY(read_parts(reader, given, shape, value));
    reader->depth--;
    return shape_check(shape, value, reader->error);
}

status shape_read_datum(const datum *given, int depth, shape_home home, const shape *shape,
                        void *value, error *error) {
    return read_value(&(shape_reader){home, error, depth}, given, shape, value);
}
