#include "schema/custom_read.h"

#include "base/nearest.h"

typedef struct {
    custom *read;
    shape_home home;
    error *error;
} custom_reader;

#define EACH_SETTING(setting, table)                                                               \
    for (const muster_setting *setting = (table)->settings; (setting) && (setting)->size;          \
         (setting) = setting_next(setting))

static status read_setting(const custom_reader *reader, const datum *given,
                           const muster_setting *setting, setting_value *out) {
    shape narrowed = *setting_shape(setting->type);
    if (given->kind == DATUM_NULL)
        return STATUS_OK;
    out->given = true;
    if (narrowed.kind == SHAPE_NUMBER && (setting->min || setting->max)) {
        narrowed.min = MAX(narrowed.min, setting->min);
        narrowed.max = MIN(narrowed.max, setting->max);
    }
    return shape_read_datum(given, 0, reader->home, &narrowed, setting_member(out), reader->error);
}

static status read_named(const custom_reader *reader, const datum *member) {
    const muster_extension *table = reader->read->table;
    if (text_equal(member->key, "type") || text_equal(member->key, "comment"))
        return STATUS_OK;
    if (table->kind == MUSTER_SOURCE && text_equal(member->key, "source_tag"))
        return member->kind == DATUM_NULL
                   ? STATUS_OK
                   : shape_read_datum(member, 0, reader->home, &tag_shape,
                                      &reader->read->source_tag, reader->error);
    nearest near = {.given = member->key};
    named_setting *kept = reader->read->values.items;
    EACH_SETTING (setting, table) {
        if (text_equal(setting->name, member->key))
            return read_setting(reader, member, setting, &kept->value);
        nearest_offer(&near, setting->name);
        kept++;
    }
    return REFUSE(reader->error, "unknown_key", "unknown key \"%.128s\" in %s%s", member->key,
                  table->name, nearest_hint(&near));
}

static status read_member(const datum *member, void *context) {
    const custom_reader *reader = context;
    return error_within(reader->error, read_named(reader, member), member->key);
}

static void give_defaults(custom *read, shape_home home) {
    size_t count = 0;
    EACH_SETTING (setting, read->table)
        count++;
    read->values.items = TAKE(home.arena, named_setting, count);
    EACH_SETTING (setting, read->table) {
        shape_kind kind = setting_shape(setting->type)->kind;
        read->values.items[read->values.count++] =
            (named_setting){names_add_text(home.names, setting->name),
                            {setting->type, .flag = kind == SHAPE_FLAG && setting->fallback,
                             .number = kind == SHAPE_NUMBER ? setting->fallback : 0}};
    }
}

status custom_read(const datum *given, shape_home home, const extension *extension, choice *out,
                   error *error) {
    const muster_extension *table = extension->table;
    custom *read = TAKE(home.arena, custom, 1);
    *read = (custom){.type = names_add_text(home.names, table->name),
                     .plugin = names_add_text(home.names, extension->plugin->name),
                     .version = names_add_text(home.names, extension->plugin->version),
                     .table = table};
    *out = (choice){&custom_shape, read};
    give_defaults(read, home);
    TRY(given->each(given, read_member, &(custom_reader){read, home, error}));
    const named_setting *kept = read->values.items;
    EACH_SETTING (setting, table)
        if (!kept++->value.given && setting->required)
            return error_within(
                error, REFUSE(error, "missing_key", "%s needs \"%s\"", table->name, setting->name),
                setting->name);
    const char *fault = table->validate ? table->validate(&(muster_call){.settings = read}) : NULL;
    return fault ? REFUSE(error, "bad_settings", "%s: %s", table->name, fault) : STATUS_OK;
}
