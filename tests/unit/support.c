#include "support.h"

#include <stdio.h>
#include <unistd.h>

json_t *json_of(const char *format, ...) {
    char text[16384];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assert_true(size < sizeof text);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    json_t *json;
    ASSERT_FINE(json_parse((bytes){(const uint8_t *)text, size}, &json, &cause));
    return json;
}

json_t *fixture_json(const char *name) {
    char path[4096];
    const char *top = getenv("srcdir"); /* set by `make check` */
    snprintf(path, sizeof path, "%s/fixtures/%s.json", top ? top : ".", name);
    json_t *json = json_load_file(path, 0, NULL);
    assert_non_null(json);
    return json;
}

void encode_json(const json_t *json, const shape *shape, buffer *out) {
    document read = {0};
    void *value = arena_take(&read.arena, 1, shape_size(shape));
    ASSERT_FINE(shape_read(json, document_home(&read), shape, value, &cause));
    out->count = 0;
    shape_encode(out, shape, value);
    document_free(&read);
}

scratch_store scratch_store_create(void) {
    scratch_store store;
    const char *temporary = getenv("TMPDIR");
    snprintf(store.folder, sizeof store.folder, "%s/muster-test-XXXXXX",
             temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(store.folder));
    snprintf(store.path, sizeof store.path, "%s/test.db", store.folder);
    return store;
}

void scratch_store_remove(const scratch_store *store) {
    static const char *const endings[] = {"", "-wal", "-shm"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char path[sizeof store->path + 8];
        snprintf(path, sizeof path, "%s%s", store->path, endings[i]);
        unlink(path);
    }
    assert_int_equal(rmdir(store->folder), 0);
}
