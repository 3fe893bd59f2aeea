#include "format/json_pointer.h"

#include "base/names.h"

const char *json_pointer_next(const char **pointer, arena *home) {
    if (!**pointer)
        return NULL;
    size_t length = strcspn(++*pointer, "/");
    char *key = arena_text(home, *pointer, length), *to = key;
    *pointer += length;
    for (const char *from = key; *from; from++)
        *to++ = (char)(*from == '~' && (from[1] == '0' || from[1] == '1') ? "~/"[*++from - '0']
                                                                          : *from);
    *to = '\0';
    return key;
}

static status find_index(const json_t *array, const char *key, size_t *out, error *error) {
    size_t count = json_array_size(array);
    bool counted = *key && !key[strspn(key, "0123456789")];
    *out = counted ? strtoul(key, NULL, 10) : 0;
    while (!counted && *out < count &&
           !text_equal(json_text_at(json_array_get(array, *out), "name"), key))
        ++*out;
    if (*out < count || text_equal(key, "-"))
        return STATUS_OK;
    return REFUSE(
        error, "bad_pointer",
        "this is a list of %zu, so expected an item's name, or its place from 0; got \"%.128s\"",
        count, key);
}

/* A null that removes nothing stays, so that the document's reader sees a misspelt key. */
static void replace(json_t *part, const char *key, size_t index, json_t *inner) {
    if (index < json_array_size(part))
        json_array_set(part, index, inner);
    else if (json_is_array(part))
        json_array_append(part, inner);
    else if (json_is_null(inner) && json_object_get(part, key))
        json_object_del(part, key);
    else
        json_object_set(part, key, inner);
}

static status set(json_t **part, const char *pointer, const json_t *value, arena *home,
                  error *error) {
    const char *key = json_pointer_next(&pointer, home);
    if (!key) {
        json_decref(*part);
        *part = json_deep_copy(value);
        return STATUS_OK;
    }
    size_t index = 0;
    if (!*part || json_is_null(*part))
        *part = json_object();
    if (json_is_array(*part))
        TRY(find_index(*part, key, &index, error));
    else if (!json_is_object(*part))
        return REFUSE(error, "bad_pointer", "this is a single value, so it has no \"%.128s\"", key);
    json_t *inner = json_incref(json_is_array(*part) ? json_array_get(*part, index)
                                                     : json_object_get(*part, key));
    status status = error_within(error, set(&inner, pointer, value, home, error), key);
    if (!status)
        replace(*part, key, index, inner);
    json_decref(inner);
    return status;
}

status json_pointer_set(json_t **document, const char *pointer, const json_t *value, error *error) {
    arena home = {0};
    status status = set(document, pointer, value, &home, error);
    arena_free(&home);
    return status;
}
