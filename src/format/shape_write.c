#include "format/json_packed.h"
#include "format/shape_json.h"
#include "schema/extension.h"

json_t *json_point(point at) {
    return json_pack("[ooo]", json_scaled(at.x, LENGTH_SCALE), json_scaled(at.y, LENGTH_SCALE),
                     json_scaled(at.z, LENGTH_SCALE));
}

static json_t *write_fields(json_t *out, const shape *shape, const void *object, bool whole,
                            shape_writer *write) {
    for (const field *field = shape->fields; field->name; field++) {
        presence given = field_presence(field, object);
        if (given == GIVEN || (whole && field_has_default(field)))
            json_put(out, field->name, write(field->shape, (const char *)object + field->offset));
        else if (given == CLEARED || whole)
            json_put(out, field->name, json_null());
    }
    return out;
}

static json_t *write_object(const shape *shape, const void *object, shape_writer *write) {
    json_t *out = write_fields(json_object(), shape, object, false, write), *bare = NULL;
    for (const field *field = shape->fields; field->name && !bare; field++)
        if (field->bare && json_object_size(out) == 1)
            bare = json_incref(json_object_get(out, field->name));
    if (!bare && !shape->only_bare)
        return out;
    json_decref(out);
    return bare ? bare : json_null();
}

static json_t *write_custom(const custom *settings) {
    json_t *out = json_pack("{so}", "type", json_text(settings->type->text));
    if (settings->source_tag)
        json_put(out, "source_tag", json_text(settings->source_tag->text));
    EACH (setting, settings->values)
        if (setting->value.given)
            json_object_set_new(
                out, setting->key->text,
                shape_write(setting_shape(setting->value.type), setting_member(&setting->value)));
    return out;
}

static json_t *write_choice(const shape *shape, const choice *chosen, bool whole,
                            shape_writer *write) {
    if (chosen->shape == &custom_shape)
        return write_custom(chosen->settings);
    return write_fields(json_pack("{ss}", shape->name, chosen->shape->name), chosen->shape,
                        chosen->settings, whole, write);
}

static json_t *write_list(const shape *shape, const any_list *list) {
    json_t *out = json_array();
    for (uint32_t i = 0; i < list->count; i++)
        json_array_append_new(out,
                              shape_write(shape->item, list->items + i * shape_item_size(shape)));
    if (!shape->loose || list->count != 1 || !json_is_string(json_array_get(out, 0)))
        return out;
    json_t *single = json_incref(json_array_get(out, 0));
    json_decref(out);
    return single;
}

static json_t *write_map(const shape *shape, const any_list *map) {
    json_t *out = json_object();
    for (uint32_t i = 0; i < map->count; i++) {
        const void *entry = map->items + i * shape_item_size(shape);
        json_object_set_new(
            out, (*(const name *const *)entry)->text,
            shape_write(shape->item, (const char *)entry + shape_value_offset(shape)));
    }
    return out;
}

json_t *shape_write(const shape *shape, const void *value) {
    switch (shape->kind) {
    case SHAPE_FLAG:
        return json_boolean(*(const bool *)value);
    case SHAPE_NUMBER: {
        int64_t number = *(const int64_t *)value;
        return shape->words && number < shape->min ? json_string(shape->words[-number])
                                                   : json_scaled(number, shape->scale);
    }
    case SHAPE_WORD:
        return json_string(shape->words[*(const int *)value]);
    case SHAPE_POINT:
        return json_point(*(const point *)value);
    case SHAPE_OBJECT:
        return write_object(shape, value, shape_write);
    case SHAPE_BOX:
        return shape_write(shape->item, *(void *const *)value);
    case SHAPE_LIST:
        return write_list(shape, value);
    case SHAPE_MAP:
        return write_map(shape, value);
    case SHAPE_CHOICE:
        return write_choice(shape, value, false, shape_write);
    default:
        return json_text(name_text(*(const name *const *)value));
    }
}

static void print_taken(buffer *out, json_t *value) {
    json_print(out, value, false);
    json_decref(value);
}

static json_t *pack_items(const shape *shape, const any_list *list) {
    bool map = shape->kind == SHAPE_MAP;
    buffer text = json_packing_begin();
    array_push(text, map ? '{' : '[');
    for (uint32_t i = 0; i < list->count; i++) {
        const char *item = list->items + i * shape_item_size(shape);
        put_raw(&text, ",", i > 0);
        if (map) {
            print_taken(&text, shape_write(shape->key, item));
            array_push(text, ':');
            item += shape_value_offset(shape);
        }
        print_taken(&text, shape_write_packed(shape->item, item));
    }
    array_push(text, map ? '}' : ']');
    return json_packing_end(&text);
}

json_t *shape_write_packed(const shape *shape, const void *value) {
    switch (shape->kind) {
    case SHAPE_OBJECT:
        return write_object(shape, value, shape_write_packed);
    case SHAPE_BOX:
        return shape_write_packed(shape->item, *(void *const *)value);
    case SHAPE_CHOICE:
        return write_choice(shape, value, false, shape_write_packed);
    case SHAPE_LIST:
    case SHAPE_MAP:
        return shape->loose && ((const any_list *)value)->count == 1 ? shape_write(shape, value)
                                                                     : pack_items(shape, value);
    default:
        return shape_write(shape, value);
    }
}

static json_t *write_thrifty(const shape *shape, const void *value) {
    if (shape->kind == SHAPE_CHOICE)
        return write_choice(shape, value, false, write_thrifty);
    if (shape->kind != SHAPE_LIST || shape->loose)
        return shape_write(shape, value);
    const any_list *list = value;
    json_t *out = json_array();
    for (uint32_t i = 0; i < list->count; i++)
        json_add_row(out, write_thrifty(shape->item, list->items + i * shape_item_size(shape)));
    return out;
}

static json_t *write_whole(const shape *shape, const void *value, shape_writer *write) {
    return shape->kind == SHAPE_CHOICE ? write_choice(shape, value, true, write)
                                       : write_fields(json_object(), shape, value, true, write);
}

json_t *shape_write_whole(const shape *shape, const void *value) {
    return write_whole(shape, value, shape_write);
}

json_t *shape_write_whole_packed(const shape *shape, const void *value) {
    return write_whole(shape, value, shape_write_packed);
}

json_t *shape_write_whole_thrifty(const shape *shape, const void *value) {
    return write_whole(shape, value, write_thrifty);
}

status shape_write_encoded(bytes encoded, const shape *shape, shape_writer *write, json_t **out,
                           error *error) {
    document decoded = {0};
    void *value = arena_take(&decoded.arena, 1, shape_size(shape));
    status status = shape_decode_all(encoded, document_home(&decoded), shape, value, error);
    *out = status ? NULL : write(shape, value);
    document_free(&decoded);
    return status;
}
