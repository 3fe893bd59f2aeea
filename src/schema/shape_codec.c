/* An object is its fields that are present, each as (position + 1) * 2 + cleared and then its
 * value, and a closing 0. A choice is its name and its object. */
#include "schema/shape_codec.h"

#include "schema/extension.h"

static void encode(buffer *out, const shape *shape, const void *value, bool prose);

static void encode_object(buffer *out, const shape *shape, const void *object, bool prose) {
    for (const field *field = shape->fields; field->name; field++) {
        presence given = field->prose && !prose ? ABSENT : field_presence(field, object);
        if (given)
            put_unsigned(out, (uint64_t)(field - shape->fields + 1) * 2 + (given == CLEARED));
        if (given == GIVEN)
            encode(out, field->shape, (const char *)object + field->offset, prose);
    }
    put_unsigned(out, 0);
}

static void encode_items(buffer *out, const shape *shape, const any_list *list, bool prose) {
    size_t size = shape_item_size(shape);
    put_unsigned(out, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const char *item = list->items + i * size;
        if (shape->kind == SHAPE_MAP) {
            encode(out, shape->key, item, prose);
            item += shape_value_offset(shape);
        }
        encode(out, shape->item, item, prose);
    }
}

static void encode(buffer *out, const shape *shape, const void *value, bool prose) {
    switch (shape->kind) {
    case SHAPE_FLAG:
        put_unsigned(out, *(const bool *)value);
        break;
    case SHAPE_NUMBER:
        put_signed(out, *(const int64_t *)value);
        break;
    case SHAPE_WORD:
        put_unsigned(out, *(const unsigned *)value);
        break;
    case SHAPE_NAME:
    case SHAPE_TAG:
    case SHAPE_TEXT:
        put_name(out, *(const name *const *)value);
        break;
    case SHAPE_POINT:
        put_point(out, *(const point *)value);
        break;
    case SHAPE_OBJECT:
        encode_object(out, shape, value, prose);
        break;
    case SHAPE_BOX:
        encode(out, shape->item, *(void *const *)value, prose);
        break;
    case SHAPE_LIST:
    case SHAPE_MAP:
        encode_items(out, shape, value, prose);
        break;
    case SHAPE_CHOICE: {
        const choice *chosen = value;
        put_text(out, chosen->shape->name);
        encode_object(out, chosen->shape, chosen->settings, prose);
        break;
    }
    }
}

void shape_encode(buffer *out, const shape *shape, const void *value) {
    encode(out, shape, value, true);
}

void shape_encode_for_hash(buffer *out, const shape *shape, const void *value) {
    encode(out, shape, value, false);
}

enum {
    DEPTH_MAX = 64
};

typedef struct {
    decoder *in;
    arena *arena;
    error *error;
    int depth;
} shape_decoder;

static status decode(shape_decoder *walk, const shape *shape, void *value);

static status malformed(shape_decoder *walk) {
    return REFUSE(walk->error, "damaged", "the bytes are malformed");
}

static status decode_object(shape_decoder *walk, const shape *shape, void *object) {
    shape_start(shape, object);
    uint64_t next = get_unsigned(walk->in);
    for (const field *field = shape->fields; field->name; field++) {
        bool present = next / 2 == (uint64_t)(field - shape->fields + 1), cleared = next % 2;
        if (present ? cleared && !field->nullable : field->required)
            return malformed(walk);
        if (!present)
            continue;
        field_note(field, object, cleared ? CLEARED : GIVEN);
        if (!cleared)
            TRY(error_within(walk->error,
                             decode(walk, field->shape, (char *)object + field->offset),
                             field->name));
        next = get_unsigned(walk->in);
    }
    return next ? malformed(walk) : STATUS_OK;
}

static status decode_items(shape_decoder *walk, const shape *shape, any_list *list) {
    size_t size = shape_item_size(shape);
    list->count = get_count(walk->in);
    TRY(shape_check_count(shape, list->count, walk->error));
    list->items = arena_take(walk->arena, list->count, size);
    for (uint32_t i = 0; i < list->count; i++) {
        char *item = list->items + i * size;
        if (shape->kind == SHAPE_MAP) {
            TRY(decode(walk, shape->key, item));
            item += shape_value_offset(shape);
        }
        TRY(error_within_item(walk->error, decode(walk, shape->item, item), i));
    }
    return STATUS_OK;
}

static status decode_choice(shape_decoder *walk, const shape *shape, choice *chosen) {
    const name *kind = get_name(walk->in);
    if (!kind)
        return malformed(walk);
    bool from_plugin = shape->extension && text_equal(kind->text, custom_shape.name);
    chosen->shape = from_plugin ? &custom_shape : shape_find_choice(shape, kind->text);
    if (!chosen->shape)
        return REFUSE(walk->error, "damaged", "unknown %s \"%s\"", shape->name, kind->text);
    chosen->settings = arena_take(walk->arena, 1, chosen->shape->size);
    TRY(decode(walk, chosen->shape, chosen->settings));
    return from_plugin && walk->in->extensions
               ? custom_bind(chosen->settings, walk->in->extensions, shape->extension, walk->error)
               : STATUS_OK;
}

static status decode_parts(shape_decoder *walk, const shape *shape, void *value) {
    uint32_t words = 0;
    switch (shape->kind) {
    case SHAPE_FLAG:
        *(bool *)value = get_below(walk->in, 2);
        break;
    case SHAPE_NUMBER:
        *(int64_t *)value = get_signed(walk->in);
        break;
    case SHAPE_WORD:
        while (shape->words[words])
            words++;
        *(unsigned *)value = get_below(walk->in, words);
        break;
    case SHAPE_NAME:
    case SHAPE_TAG:
    case SHAPE_TEXT:
        *(const name **)value = shape->kind == SHAPE_TAG ? get_tag(walk->in) : get_name(walk->in);
        return *(const name **)value ? STATUS_OK : malformed(walk);
    case SHAPE_POINT:
        *(point *)value = get_point(walk->in);
        break;
    case SHAPE_OBJECT:
        return decode_object(walk, shape, value);
    case SHAPE_BOX:
        *(void **)value = arena_take(walk->arena, 1, shape_size(shape->item));
        return decode(walk, shape->item, *(void **)value);
    case SHAPE_LIST:
    case SHAPE_MAP:
        return decode_items(walk, shape, value);
    case SHAPE_CHOICE:
        return decode_choice(walk, shape, value);
    }
    return STATUS_OK;
}

static status decode(shape_decoder *walk, const shape *shape, void *value) {
    if (++walk->depth > DEPTH_MAX)
        return malformed(walk);
    TRY(decode_parts(walk, shape, value));
    walk->depth--;
    return walk->in->failed ? malformed(walk) : shape_check(shape, value, walk->error);
}

status shape_decode(decoder *in, arena *arena, const shape *shape, void *value, error *error) {
    if (!decode(&(shape_decoder){in, arena, error, 0}, shape, value))
        return STATUS_OK;
    decoder_fail(in);
    if (error->status == STATUS_UNAVAILABLE)
        return FAIL(error, STATUS_UNAVAILABLE, error->code, "it needs %s", error->message);
    return FAIL(error, STATUS_DAMAGED, "damaged", "a stored %s is damaged at \"%s\": %s",
                shape->name ? shape->name : "value", error->pointer, error->message);
}

status shape_decode_all(bytes encoded, shape_home home, const shape *shape, void *value,
                        error *error) {
    decoder in = {.rest = encoded, .names = home.names, .extensions = home.extensions};
    TRY(shape_decode(&in, home.arena, shape, value, error));
    if (in.rest.size)
        return FAIL(error, STATUS_DAMAGED, "damaged", "a stored %s has bytes after its end",
                    shape->name ? shape->name : "value");
    return STATUS_OK;
}

/* Replaces what `value` points to with copies. */
static void copy_parts(arena *arena, const shape *shape, void *value) {
    if (shape->kind == SHAPE_OBJECT) {
        for (const field *field = shape->fields; field->name; field++)
            copy_parts(arena, field->shape, (char *)value + field->offset);
        if (shape->derive)
            shape->derive(value, arena);
    } else if (shape->kind == SHAPE_BOX && *(void **)value) {
        *(void **)value = shape_copy(arena, shape->item, *(void **)value);
    } else if (shape->kind == SHAPE_CHOICE && ((choice *)value)->shape) {
        choice *chosen = value;
        chosen->settings = shape_copy(arena, chosen->shape, chosen->settings);
    } else if (shape->kind == SHAPE_LIST || shape->kind == SHAPE_MAP) {
        any_list *list = value;
        size_t size = shape_item_size(shape), skip = shape_value_offset(shape);
        list->items = list->count ? arena_copy(arena, list->items, list->count, size) : NULL;
        for (uint32_t i = 0; i < list->count; i++)
            copy_parts(arena, shape->item, list->items + i * size + skip);
    }
}

void *shape_copy(arena *arena, const shape *shape, const void *value) {
    void *copy = arena_copy(arena, value, 1, shape_size(shape));
    copy_parts(arena, shape, copy);
    return copy;
}

int64_t shape_encoded_size(const shape *shape, const void *value) {
    buffer encoded = {0};
    shape_encode_for_hash(&encoded, shape, value);
    int64_t size = encoded.count;
    array_free(encoded);
    return size;
}
