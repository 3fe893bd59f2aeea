#include "format/custom_json.h"

#include "base/nearest.h"
#include "format/shape_json.h"

static const muster_setting *first_setting(const muster_extension *table) {
    static const muster_setting none = {0};
    return table->settings ? table->settings : &none;
}

static status check_key(const muster_extension *table, const char *key, error *error) {
    if (text_equal(key, "type") || text_equal(key, "comment") ||
        (table->kind == MUSTER_SOURCE && text_equal(key, "source_tag")))
        return STATUS_OK;
    nearest near = {.given = key};
    for (const muster_setting *setting = first_setting(table); setting->size;
         setting = setting_next(setting)) {
        if (text_equal(setting->name, key))
            return STATUS_OK;
        nearest_offer(&near, setting->name);
    }
    return REFUSE(error, "unknown_key", "unknown key \"%.128s\" in %s%s", key, table->name,
                  nearest_hint(&near));
}

static status read_setting(const json_t *json, shape_home home, const muster_extension *table,
                           const muster_setting *setting, setting_value *out, error *error) {
    shape narrowed = *setting_shape(setting->type);
    *out = (setting_value){setting->type, json != NULL,
                           .flag = narrowed.kind == SHAPE_FLAG && setting->fallback,
                           .number = narrowed.kind == SHAPE_NUMBER ? setting->fallback : 0};
    if (!json)
        return setting->required
                   ? REFUSE(error, "missing_key", "%s needs \"%s\"", table->name, setting->name)
                   : STATUS_OK;
    if (narrowed.kind == SHAPE_NUMBER && (setting->min || setting->max)) {
        narrowed.min = MAX(narrowed.min, setting->min);
        narrowed.max = MIN(narrowed.max, setting->max);
    }
    return shape_read(json, home, &narrowed, setting_member(out), error);
}

status custom_read(const json_t *json, shape_home home, const extension *extension, choice *out,
                   error *error) {
    const muster_extension *table = extension->table;
    custom *read = TAKE(home.arena, custom, 1);
    *read = (custom){.type = names_add_text(home.names, table->name),
                     .plugin = names_add_text(home.names, extension->plugin->name),
                     .version = names_add_text(home.names, extension->plugin->version),
                     .table = table};
    *out = (choice){&custom_shape, read};
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)json, key, member)
        TRY(error_within(error, check_key(table, key, error), key));
    if (table->kind == MUSTER_SOURCE && (member = json_given(json, "source_tag")))
        TRY(error_within(error, shape_read(member, home, &tag_shape, &read->source_tag, error),
                         "source_tag"));

    size_t count = 0;
    for (const muster_setting *setting = first_setting(table); setting->size;
         setting = setting_next(setting))
        count++;
    read->values.items = TAKE(home.arena, named_setting, count);
    for (const muster_setting *setting = first_setting(table); setting->size;
         setting = setting_next(setting)) {
        named_setting *next = &read->values.items[read->values.count++];
        next->key = names_add_text(home.names, setting->name);
        TRY(error_within(error,
                         read_setting(json_given(json, setting->name), home, table, setting,
                                      &next->value, error),
                         setting->name));
    }
    const char *fault = table->validate ? table->validate(&(muster_call){.settings = read}) : NULL;
    return fault ? REFUSE(error, "bad_settings", "%s: %s", table->name, fault) : STATUS_OK;
}

json_t *custom_write(const custom *settings) {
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
