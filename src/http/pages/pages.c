#include "http/pages/pages.h"

#include "http/pages/sign_in.h"
#include "report/template.h"

#include <stdarg.h>
#include <stdio.h>

status pages_render(exchange *exchange, unsigned code, const char *name, json_t *model,
                    error *error) {
    exchange->code = code;
    exchange->content_type = "text/html; charset=utf-8";
    exchange->content.count = 0;
    json_put(model, "signed_in", json_boolean(exchange->signed_in));
    return template_render(name, model, &exchange->content, error);
}

status pages_show(exchange *exchange, database *db, const char *name, status fill(const page *),
                  json_t *model, error *error) {
    page page = {db,
                 exchange->numbers[0],
                 exchange->numbers[1],
                 exchange->query,
                 &exchange->arena,
                 model,
                 error,
                 host_extensions(exchange->host)};
    status status = exchange_read_end(exchange, db, fill(&page));
    if (!status) {
        page_mark_cut_ticks(&page);
        json_put(model, "page", json_string(name));
        status = pages_render(exchange, 200, name, model, error);
    }
    json_decref(model);
    return status;
}

status pages_show_world(exchange *exchange, const char *name, status fill(const page *),
                        error *error) {
    database *db;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    return pages_show(exchange, db, name, fill, json_object(), error);
}

status pages_show_session(exchange *exchange, const char *name, status fill(const page *),
                          error *error) {
    database *db;
    TRY(exchange_read_session(exchange, exchange->numbers[0], &db, error));
    return pages_show(exchange, db, name, fill, json_object(), error);
}

status pages_redirect(exchange *exchange, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    json_t *path = json_vsprintf(format, arguments);
    va_end(arguments);
    exchange->code = 303;
    exchange->location =
        arena_text(&exchange->arena, json_string_value(path), json_string_length(path));
    json_decref(path);
    return STATUS_OK;
}

/* Templates are in www/ too, but aren't of a type that is served. */
static const char *static_type(const char *name) {
    static const char *const types[][2] = {
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

static status get_static(exchange *exchange, error *error) {
    const char *name = *array_last(exchange->path), *type = static_type(name);
    bytes file = type ? template_find_asset(name) : (bytes){0};
    if (!file.data)
        return FAIL(error, STATUS_NOT_FOUND, "unknown_route", "there is nothing at this path");
    exchange->code = 200;
    exchange->content_type = type;
    put_raw(&exchange->content, file.data, file.size);
    return STATUS_OK;
}

void pages_show_error(exchange *exchange, const error *failure) {
    unsigned code = exchange_code_for(failure->status);
    json_t *model = json_pack("{si ss so}", "status", (int)code, "code", failure->code, "message",
                              json_text(failure->message));
    if (pages_render(exchange, code, "error", model, &(error){0}))
        exchange_problem(exchange, failure);
    json_decref(model);
}

static const route static_files[] = {
    {"GET", "/static/{name}", get_static, "A style sheet, a script or an image",
     .work = WORK_BRIEF},
    {0},
};

const route *const page_routes[] = {world_pages,     map_pages,      history_pages, replay_pages,
                                    reference_pages, sql_pages,      cohort_pages,  sign_in_pages,
                                    static_files,    metrics_routes, NULL};
