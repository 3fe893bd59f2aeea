#include "http/pages/form.h"

#include <microhttpd.h>

const char *form_text(exchange *exchange, const char *key) {
    if (!exchange->body.size)
        return NULL;
    char *rest =
        arena_text(&exchange->arena, (const char *)exchange->body.data, exchange->body.size);
    for (char *value; (value = strsep(&rest, "&"));) {
        if (!text_equal(strsep(&value, "="), key) || !value || !*value)
            continue;
        for (char *space = value; (space = strchr(space, '+'));)
            *space = ' ';
        MHD_http_unescape(value);
        return value;
    }
    return NULL;
}

status form_put_number(exchange *exchange, const char *key, json_t *into, error *error) {
    parameter given = {key, form_text(exchange, key)};
    cell read;
    if (!given.value)
        return STATUS_OK;
    TRY(parameter_read(given, &whole_shape, &exchange->arena, &read, error));
    json_put(into, key, json_integer(read.integer));
    return STATUS_OK;
}
