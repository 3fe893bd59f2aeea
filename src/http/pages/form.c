#include "http/pages/form.h"

#include <microhttpd.h>

/* The body, to be taken apart; or NULL. */
static char *copy_body(exchange *exchange) {
    if (!exchange->body.size)
        return NULL;
    char *copy =
        arena_text(&exchange->arena, (const char *)exchange->body.data, exchange->body.size);
    for (char *space = copy; (space = strchr(space, '+'));)
        *space = ' ';
    return copy;
}

static bool take_field(char **rest, parameter *out) {
    for (char *value; (value = strsep(rest, "&"));) {
        char *key = strsep(&value, "=");
        if (!value)
            continue;
        MHD_http_unescape(key);
        MHD_http_unescape(value);
        *out = (parameter){key, value};
        return true;
    }
    return false;
}

const char *form_text(exchange *exchange, const char *key) {
    char *rest = copy_body(exchange);
    for (parameter field; take_field(&rest, &field);)
        if (text_equal(field.key, key) && *field.value)
            return field.value;
    return NULL;
}

json_t *form_all(exchange *exchange) {
    json_t *all = json_object();
    char *rest = copy_body(exchange);
    for (parameter field; take_field(&rest, &field);)
        json_object_set_new(all, field.key, json_text(field.value));
    return all;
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

status form_put_tick(exchange *exchange, int64_t world, const char *key, json_t *into,
                     error *error) {
    const char *text = form_text(exchange, key);
    database *db;
    int64_t tick = 0;
    if (!world || !text || !strchr(text, ':'))
        return form_put_number(exchange, key, into, error);
    TRY(exchange_read(exchange, world, &db, error));
    TRY(exchange_read_end(exchange, db, wall_time_find(db, world, text, &tick, error)));
    json_put(into, key, json_integer(tick));
    return STATUS_OK;
}
