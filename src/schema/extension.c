#include "schema/extension.h"

const extension *extension_find(const extensions *extensions, muster_kind kind, const char *name) {
    if (extensions)
        EACH (loaded, extensions->all)
            if (loaded->table->kind == kind && shape_word_equal(loaded->table->name, name))
                return loaded;
    return NULL;
}

static const char *const type_words[] = {"flag", "whole", "length", "seconds", "amount", "score",
                                         "name", "tag",   "text",   "point",   "names",  NULL};
static const shape type_shape = {WORD_OF(type_words)};
static const shape any_number_shape = {SHAPE_NUMBER, .scale = 1, .min = -WHOLE_MAX,
                                       .max = WHOLE_MAX};

const shape *setting_shape(muster_setting_type type) {
    static const shape *const shapes[] = {
        &flag_shape, &any_number_shape, &length_shape, &time_shape,  &amount_shape, &score_shape,
        &name_shape, &tag_shape,        &text_shape,   &point_shape, &names_shape};
    return (size_t)type < COUNT_OF(shapes) ? shapes[type] : NULL;
}

void *setting_member(const setting_value *value) {
    switch (setting_shape(value->type)->kind) {
    case SHAPE_FLAG:
        return (void *)&value->flag;
    case SHAPE_NUMBER:
        return (void *)&value->number;
    case SHAPE_POINT:
        return (void *)&value->at;
    case SHAPE_LIST:
        return (void *)&value->items;
    default:
        return (void *)&value->text;
    }
}

static const field value_fields[] = {
    {FIELD(setting_value, type, type_shape)},   {FIELD(setting_value, given, flag_shape)},
    {FIELD(setting_value, flag, flag_shape)},   {FIELD(setting_value, number, any_number_shape)},
    {FIELD(setting_value, text, text_shape)},   {FIELD(setting_value, at, point_shape)},
    {FIELD(setting_value, items, names_shape)}, {0},
};
static const shape value_shape = {OBJECT("setting", setting_value, value_fields)};
static const shape values_shape = {MAP_OF(name_shape, value_shape)};

static const field custom_fields[] = {
    {FIELD(custom, type, name_shape), .required = true},
    {FIELD(custom, plugin, name_shape), .required = true},
    {FIELD(custom, version, name_shape), .required = true},
    {FIELD(custom, source_tag, tag_shape)},
    {FIELD(custom, values, values_shape)},
    {0},
};
const shape custom_shape = {OBJECT("+", custom, custom_fields)};

status custom_bind(custom *settings, const extensions *extensions, muster_kind kind, error *error) {
    const extension *found = extension_find(extensions, kind, settings->type->text);
    if (!found || !text_equal(found->plugin->name, settings->plugin->text) ||
        !text_equal(found->plugin->version, settings->version->text))
        return FAIL(error, STATUS_UNAVAILABLE, "missing_plugin",
                    "the plug-in \"%s\", version %s, which isn't loaded", settings->plugin->text,
                    settings->version->text);
    settings->table = found->table;
    return STATUS_OK;
}
