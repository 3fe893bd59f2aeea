#include "schema/shape.h"

const field no_fields[] = {{0}};

const shape flag_shape = {.kind = SHAPE_FLAG};
const shape whole_shape = {.kind = SHAPE_NUMBER, .scale = 1, .max = WHOLE_MAX};
const shape length_shape = {SHAPE_NUMBER, "length", .scale = LENGTH_SCALE, .max = LENGTH_MAX};
const shape time_shape = {SHAPE_NUMBER, "seconds", .scale = TIME_SCALE,
                          .max = INT64_C(1000000) * TIME_SCALE};
const shape interval_shape = {SHAPE_NUMBER, "seconds", .scale = TIME_SCALE, .min = 1000,
                              .max = INT64_C(1000000) * TIME_SCALE};
const shape amount_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE, .min = -AMOUNT_MAX,
                            .max = AMOUNT_MAX};
const shape score_shape = {SHAPE_NUMBER, "score", .scale = AMOUNT_SCALE, .min = -SCORE_MAX,
                           .max = SCORE_MAX};
const shape name_shape = {.kind = SHAPE_NAME, .min = 1, .max = NAME_MAX_BYTES};
const shape tag_shape = {.kind = SHAPE_TAG, .min = 1, .max = NAME_MAX_BYTES};
const shape text_shape = {.kind = SHAPE_TEXT, .max = 4096};
const shape point_shape = {.kind = SHAPE_POINT};
const shape loose_point_shape = {.kind = SHAPE_POINT, .loose = true};
const shape names_shape = {LIST_OF(name_shape)};
const shape tags_shape = {LIST_OF(tag_shape), .max = 256};
const shape real_shape = {.kind = SHAPE_NUMBER};
const shape any_shape = {.kind = SHAPE_BOX};

const field *shape_field(const shape *shape, const char *name) {
    for (const field *each = shape ? shape->fields : no_fields; each->name; each++)
        if (each->name[0] == name[0] && strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

int shape_compare_keys(const void *a, const void *b) {
    return strcmp((*(const name *const *)a)->text, (*(const name *const *)b)->text);
}

size_t shape_size(const shape *shape) {
    switch (shape->kind) {
    case SHAPE_FLAG:
        return sizeof(bool);
    case SHAPE_NUMBER:
        return sizeof(int64_t);
    case SHAPE_WORD:
        return sizeof(int);
    case SHAPE_POINT:
        return sizeof(point);
    case SHAPE_OBJECT:
        return shape->size;
    case SHAPE_LIST:
    case SHAPE_MAP:
        return sizeof(any_list);
    case SHAPE_CHOICE:
        return sizeof(choice);
    default:
        return sizeof(void *);
    }
}

/* As a compiler lays out struct { const name *key; item value; }: the key is padded to the entry's
 * alignment, which a pointer or a 64-bit number decides. */
size_t shape_value_offset(const shape *shape) {
    if (shape->kind != SHAPE_MAP)
        return 0;
    return MAX(sizeof(name *),
               shape->item->kind == SHAPE_NUMBER ? _Alignof(int64_t) : shape->item->align);
}

size_t shape_item_size(const shape *shape) {
    size_t size = shape_size(shape->item), align = shape_value_offset(shape);
    return align ? align + ((size + align - 1) & ~(align - 1)) : size;
}

void shape_start(const shape *shape, void *object) {
    memset(object, 0, shape->size);
    for (const field *field = shape->fields; field->name; field++) {
        void *value = (char *)object + field->offset;
        if (field->shape->kind == SHAPE_FLAG)
            *(bool *)value = field->fallback;
        else if (field->shape->kind == SHAPE_NUMBER)
            *(int64_t *)value = field->fallback;
        else if (field->shape->kind == SHAPE_WORD)
            *(int *)value = (int)field->fallback;
        else if (field->shape->kind == SHAPE_OBJECT)
            shape_start(field->shape, value);
    }
}

/* Not strcasecmp, which follows the locale. */
bool shape_word_equal(const char *lower, const char *given) {
    for (; *lower; lower++, given++)
        if (*lower != (*given >= 'A' && *given <= 'Z' ? *given - 'A' + 'a' : *given))
            return false;
    return !*given;
}

const shape *shape_find_choice(const shape *shape, const char *name) {
    for (const struct shape *const *option = shape->choices; option && *option; option++)
        if (shape_word_equal((*option)->name, name))
            return *option;
    return NULL;
}

int shape_find_word(const shape *shape, const char *word) {
    for (int i = 0; shape->words && shape->words[i]; i++)
        if (shape_word_equal(shape->words[i], word))
            return i;
    return -1;
}

static bool differs_from_default(const field *field, const void *value) {
    switch (field->shape->kind) {
    case SHAPE_FLAG:
        return *(const bool *)value != field->fallback;
    case SHAPE_NUMBER:
        return *(const int64_t *)value != field->fallback;
    case SHAPE_WORD:
        return *(const int *)value != field->fallback;
    case SHAPE_POINT:
        return !point_equal(*(const point *)value, (point){0});
    case SHAPE_OBJECT:
        for (const struct field *part = field->shape->fields; part->name; part++)
            if (field_presence(part, value))
                return true;
        return false;
    case SHAPE_LIST:
    case SHAPE_MAP:
        return ((const any_list *)value)->count;
    case SHAPE_CHOICE:
        return ((const choice *)value)->shape;
    default:
        return *(void *const *)value;
    }
}

bool field_has_default(const field *field) {
    shape_kind kind = field->shape->kind;
    return !field->presence && (kind == SHAPE_FLAG || kind == SHAPE_NUMBER || kind == SHAPE_WORD);
}

presence field_presence(const field *field, const void *object) {
    if (field->presence)
        return ((const presence *)object)[field->presence - 1];
    return field->required || differs_from_default(field, (const char *)object + field->offset);
}

void field_note(const field *field, void *object, presence given) {
    if (field->presence)
        ((presence *)object)[field->presence - 1] = given;
}

void shape_overlay(const field *fields, void *object, const void *under) {
    for (const field *field = fields; field->name; field++) {
        if (field_presence(field, object))
            continue;
        memcpy((char *)object + field->offset, (const char *)under + field->offset,
               shape_size(field->shape));
        field_note(field, object, field_presence(field, under));
    }
}

static status check_number(const shape *shape, int64_t value, error *error) {
    if (value >= shape->min && value <= shape->max)
        return STATUS_OK;
    for (int i = 0; shape->words && shape->words[i]; i++)
        if (value == -i)
            return STATUS_OK;
    return REFUSE(error, "out_of_range", "expected a number from %.16g to %.16g",
                  (double)shape->min / (double)shape->scale,
                  (double)shape->max / (double)shape->scale);
}

static status check_text(const shape *shape, const name *text, error *error) {
    if (text->length < shape->min || text->length > shape->max)
        return REFUSE(error, "out_of_range", "expected %d to %d bytes of text, got %u",
                      (int)shape->min, (int)shape->max, text->length);
    if (shape->kind == SHAPE_TAG &&
        (text->text[0] == '.' || text->text[text->length - 1] == '.' || strstr(text->text, "..")))
        return REFUSE(error, "bad_tag",
                      "expected a tag such as \"State.Dead\", but \"%s\" has an "
                      "empty part",
                      text->text);
    return STATUS_OK;
}

/* JSON itself keeps keys apart, but not tags that differ only in case. */
static status check_tag_keys(const shape *shape, const any_list *map, error *error) {
    size_t size = shape_item_size(shape);
    for (uint32_t i = 0; i < map->count; i++) {
        const name *key = *(const name *const *)(const void *)(map->items + i * size);
        for (uint32_t j = 0; j < i; j++) {
            const name *other = *(const name *const *)(const void *)(map->items + j * size);
            if (tag_equal(key, other))
                return error_within(error,
                                    REFUSE(error, "repeated_key",
                                           "\"%s\" repeats \"%s\": "
                                           "tags ignore case",
                                           key->text, other->text),
                                    key->text);
        }
    }
    return STATUS_OK;
}

status shape_check_count(const shape *shape, size_t count, error *error) {
    if (count < (size_t)shape->min)
        return REFUSE(error, "too_few_items", "expected %s%d item%s, got %zu",
                      shape->min == shape->max ? "" : "at least ", (int)shape->min,
                      shape->min == 1 ? "" : "s", count);
    if (shape->max && count > (size_t)shape->max)
        return REFUSE(error, "too_many_items", "the limit is %d %s, and there are %zu",
                      (int)shape->max, shape->name ? shape->name : "items", count);
    return STATUS_OK;
}

status shape_check(const shape *shape, const void *value, error *error) {
    if (shape->kind == SHAPE_NUMBER)
        TRY(check_number(shape, *(const int64_t *)value, error));
    else if (shape->kind == SHAPE_NAME || shape->kind == SHAPE_TAG || shape->kind == SHAPE_TEXT)
        TRY(check_text(shape, *(const name *const *)value, error));
    else if (shape->kind == SHAPE_MAP && shape->key->kind == SHAPE_TAG)
        TRY(check_tag_keys(shape, value, error));
    else if (shape->kind == SHAPE_POINT && !shape->loose && !point_in_range(*(const point *)value))
        return REFUSE(error, "out_of_range", "expected coordinates from -1000000 to 1000000");
    return shape->check ? shape->check(value, error) : STATUS_OK;
}

status shape_check_names(const void *items, uint32_t count, size_t size, const char *noun,
                         error *error) {
    uint32_t repeat = names_first_repeat(items, count, size);
    if (repeat == NO_INDEX)
        return STATUS_OK;
    const name *repeated =
        *(const name *const *)(const void *)((const char *)items + repeat * size);
    status status =
        REFUSE(error, "repeated_name", "an earlier %s is named \"%s\"", noun, repeated->text);
    return error_within_item(error, error_within(error, status, "name"), repeat);
}

void shape_visit(const shape *shape, const void *value,
                 void visit(const struct shape *, const void *, void *), void *context) {
    visit(shape, value, context);
    if (shape->kind == SHAPE_OBJECT) {
        for (const field *field = shape->fields; field->name; field++)
            shape_visit(field->shape, (const char *)value + field->offset, visit, context);
    } else if (shape->kind == SHAPE_BOX && *(void *const *)value) {
        shape_visit(shape->item, *(void *const *)value, visit, context);
    } else if (shape->kind == SHAPE_CHOICE && ((const choice *)value)->shape) {
        shape_visit(((const choice *)value)->shape, ((const choice *)value)->settings, visit,
                    context);
    } else if (shape->kind == SHAPE_LIST || shape->kind == SHAPE_MAP) {
        const any_list *list = value;
        size_t size = shape_item_size(shape), skip = shape_value_offset(shape);
        for (uint32_t i = 0; i < list->count; i++)
            shape_visit(shape->item, list->items + i * size + skip, visit, context);
    }
}
