#include "engine/tick/plugin_tables.h"

#include "engine/assign/allocator.h"
#include "engine/assign/filter.h"
#include "engine/command/executor.h"
#include "engine/state/upcalls.h"
#include "engine/tick/scenario.h"

/* A member added to it would move every function of every plug-in that has been built. Add one to
 * the end of each table instead. */
_Static_assert(sizeof(muster_extension) == 6 * sizeof(void *), "muster_extension can't grow");

/* Each kind's choice, the size of its table, and where its one required function is, if it has one.
 */
static const struct {
    const shape *choice;
    size_t size, required;
} kinds[] = {
    [MUSTER_SOURCE] = {&source_shape, sizeof(muster_source), offsetof(muster_source, gather)},
    [MUSTER_FILTER] = {&filter_shape, sizeof(muster_filter), offsetof(muster_filter, passes)},
    [MUSTER_RESOLVER] = {&resolver_shape, sizeof(muster_resolver),
                         offsetof(muster_resolver, resolve)},
    [MUSTER_CHECK] = {&check_shape, sizeof(muster_check), 0},
    [MUSTER_SCORER] = {&scorer_shape, sizeof(muster_scorer), offsetof(muster_scorer, score)},
    [MUSTER_ALLOCATOR] = {&allocator_shape, sizeof(muster_allocator),
                          offsetof(muster_allocator, allocate)},
    [MUSTER_EXECUTOR] = {&executor_shape, sizeof(muster_executor), 0},
    [MUSTER_CAPACITY_POLICY] = {&capacity_policy_shape, sizeof(muster_capacity_policy),
                                offsetof(muster_capacity_policy, limit)},
    [MUSTER_TEAM_POLICY] = {&team_policy_shape, sizeof(muster_team_policy), 0},
};

static bool is_word(const char *text, const char *more) {
    size_t length = text ? strlen(text) : 0;
    for (size_t i = 0; i < length; i++)
        if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789_.", text[i]) && !strchr(more, text[i]))
            return false;
    return length && length <= NAME_MAX_BYTES;
}

static const char *setting_fault(const muster_extension *table, const muster_setting *setting) {
    if (setting->size < sizeof(muster_setting) || !is_word(setting->name, ""))
        return "a setting isn't made by MUSTER_SETTING with a lower-case name";
    const shape *type = setting_shape(setting->type);
    if (!type)
        return "a setting has a type that this Muster doesn't know";
    if (type->kind == SHAPE_NUMBER &&
        (setting->fallback < type->min || setting->fallback > type->max ||
         setting->min > setting->max))
        return "a setting's default or range is out of its type's";
    for (const muster_setting *earlier = table->settings; earlier != setting;
         earlier = setting_next(earlier))
        if (text_equal(earlier->name, setting->name))
            return "two settings have one name";
    bool reserved = text_equal(setting->name, "type") || text_equal(setting->name, "comment") ||
                    (table->kind == MUSTER_SOURCE && text_equal(setting->name, "source_tag"));
    return reserved ? "a setting's name is one of Muster's own keys" : NULL;
}

static const char *table_fault(const extensions *loaded, const muster_extension *table) {
    void (*required)(void);
    memcpy(&required, (const char *)table + kinds[table->kind].required, sizeof required);
    if (kinds[table->kind].required && !required)
        return "it lacks its function";
    if (table->kind == MUSTER_FILTER && !((const muster_filter *)table)->sides)
        return "it is for neither units nor targets";
    if (shape_find_choice(kinds[table->kind].choice, table->name) ||
        extension_find(loaded, table->kind, table->name))
        return "that name is taken";
    const char *fault = NULL;
    for (const muster_setting *setting = table->settings; !fault && setting && setting->size;
         setting = setting_next(setting))
        fault = setting_fault(table, setting);
    return fault;
}

/* Tables are copied at the size that this build knows, so one from an older header ends in zeros.
 */
static status add_table(extensions *into, const muster_plugin *plugin,
                        const muster_extension *given, error *error) {
    if (given->size < sizeof *given || !is_word(given->name, ""))
        return REFUSE(error, "bad_plugin",
                      "an extension isn't made by MUSTER_ABOUT with a lower-case name");
    if ((size_t)given->kind >= COUNT_OF(kinds) || !kinds[given->kind].choice ||
        given->size > kinds[given->kind].size)
        return REFUSE(error, "bad_plugin",
                      "\"%s\" is of a kind or a size that this Muster doesn't know", given->name);
    muster_extension *table = memcpy(memory_take(1, kinds[given->kind].size), given, given->size);
    const char *fault = table_fault(into, table);
    if (!fault) {
        array_push(into->all, (extension){plugin, table});
        return STATUS_OK;
    }
    memory_free(table);
    return REFUSE(error, "bad_plugin", "the %s \"%s\": %s", kinds[given->kind].choice->help,
                  given->name, fault);
}

static status add_tables(extensions *into, const muster_plugin *plugin, error *error) {
    static const char more[] = "-+ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (!plugin)
        return REFUSE(error, "bad_plugin",
                      "it isn't a Muster plug-in: it has no muster_plugin_info");
    if (plugin->size < sizeof *plugin || !is_word(plugin->name, more) ||
        !is_word(plugin->version, more) || !plugin->extensions)
        return REFUSE(error, "bad_plugin",
                      "muster_plugin_info needs its size, its extensions, and a name and a version "
                      "of letters, digits, '_', '.', '-' and '+'");
    EACH (loaded, into->all)
        if (text_equal(loaded->plugin->name, plugin->name))
            return REFUSE(error, "bad_plugin", "a plug-in named \"%s\" is loaded already",
                          plugin->name);
    for (const muster_extension *const *table = plugin->extensions; *table; table++)
        TRY(add_table(into, plugin, *table, error));
    return STATUS_OK;
}

static void keep_first(extensions *loaded, uint32_t count) {
    while (loaded->all.count > count)
        memory_free((void *)loaded->all.items[--loaded->all.count].table);
}

status plugins_add(extensions *into, const muster_plugin *plugin, error *error) {
    uint32_t before = into->all.count;
    status status = add_tables(into, plugin, error);
    if (status)
        keep_first(into, before);
    return status;
}

void plugins_free(extensions *loaded) {
    keep_first(loaded, 0);
    array_free(loaded->all);
}
