#include "host/plugins.h"

#include "engine/tick/ops.h"
#include "format/shape_json.h"

#include <dlfcn.h>
#include <stdio.h>

status plugins_load(extensions *into, const char *path, error *error) {
    /* Without a slash, dlopen would search the system's folders, not this one. */
    size_t size = strlen(path) + sizeof "./";
    char *file = memory_take(size, 1);
    snprintf(file, size, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    free(file);
    if (!library)
        return REFUSE(error, "bad_plugin", "can't load the plug-in: %s", dlerror());
    return plugins_add(into, dlsym(library, "muster_plugin_info"), error);
}

static void note_plugin(const shape *shape, const void *value, void *context) {
    const custom *settings = value;
    json_t **used = context;
    if (shape != &custom_shape)
        return;
    *used = *used ? *used : json_object();
    json_object_set_new(*used, settings->plugin->text, json_text(settings->version->text));
}

void plugins_find_used(const shape *shape, const void *value, json_t **used) {
    shape_visit(shape, value, note_plugin, used);
}

void plugins_find_in_tick(const extensions *loaded, bytes input, json_t **used) {
    document read = {0};
    tick_input decoded;
    if (loaded && loaded->all.count &&
        !shape_decode_all(input, document_home(&read), &tick_input_shape, &decoded, &(error){0}))
        plugins_find_used(&tick_input_shape, &decoded, used);
    document_free(&read);
}

status plugins_record(database *db, int64_t world, const json_t *used, error *error) {
    if (!json_object_size(used))
        return STATUS_OK;
    buffer text = {0};
    json_print(&text, used, false);
    status status =
        database_run(db, "note_plugins", CELLS(int_cell(world), buffer_cell(&text)), error);
    array_free(text);
    return status;
}
