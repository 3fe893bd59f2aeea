/* The routes of the pages. Each reads a model from the record, gives its connection back, and only
 * then fills a template. */
#include "base/embedded.h"
#include "http/route.h"
#include "report/models.h"
#include "report/template.h"

#include <stdio.h>

static status render(exchange *exchange, unsigned code, const char *name, json_t *model,
                     error *error) {
    exchange->code = code;
    exchange->content_type = "text/html; charset=utf-8";
    exchange->content.count = 0;
    return template_render(name, model, &exchange->content, error);
}

/* Answers with a template, filled from what `fill` adds to `model`, which this takes. */
static status show(exchange *exchange, database *db, const char *name, status fill(const page *),
                   json_t *model, error *error) {
    page page = {
        db,   exchange->numbers[0], exchange->numbers[1], exchange->query, &exchange->arena, model,
        error};
    status status = exchange_read_end(exchange, db, fill(&page));
    if (!status) {
        page_mark_cut_ticks(&page);
        status = render(exchange, 200, name, model, error);
    }
    json_decref(model);
    return status;
}

static status show_worlds(exchange *exchange, error *error) {
    database *db;
    TRY(exchange_read(exchange, ALL_WORLDS, &db, error));
    return show(exchange, db, "worlds", model_worlds, json_object(), error);
}

static status show_world(exchange *exchange, error *error) {
    database *db;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    return show(exchange, db, "world", model_world, json_object(), error);
}

static status show_session(exchange *exchange, error *error) {
    database *db;
    TRY(exchange_read_session(exchange, exchange->numbers[0], &db, error));
    return show(exchange, db, "session", model_session, json_object(), error);
}

static status show_evaluation(exchange *exchange, error *error) {
    database *db;
    TRY(exchange_read_session(exchange, exchange->numbers[0], &db, error));
    return show(exchange, db, "evaluation", model_evaluation, json_object(), error);
}

static status put_own_world(const page *page) {
    return page_put_world(page, page->id);
}

static status show_replay(exchange *exchange, replay_request request, error *error) {
    json_t *verdict;
    database *db;
    request.from = request.to = -1;
    TRY(exchange_replay(exchange, request, &verdict, error));
    status status = exchange_read(exchange, json_integer_at(verdict, "world_id"), &db, error);
    if (!status)
        status = show(exchange, db, "replay", request.session_id ? page_put_session : put_own_world,
                      json_pack("{sO}", "replay", verdict), error);
    json_decref(verdict);
    return status;
}

static status replay_world(exchange *exchange, error *error) {
    return show_replay(exchange, (replay_request){.world = exchange->numbers[0]}, error);
}

static status replay_session(exchange *exchange, error *error) {
    return show_replay(exchange, (replay_request){.session_id = exchange->numbers[0]}, error);
}

/* Templates are in www/ too, but aren't of a type that is served. */
static const char *static_type(const char *name) {
    static const char *const types[][2] = {
        {".css", "text/css; charset=utf-8"},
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
    char path[128];
    bool fits = (size_t)snprintf(path, sizeof path, "www/%s", name) < sizeof path;
    bytes file = type && fits ? embedded_find(path) : (bytes){0};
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
    if (render(exchange, code, "error", model, &(error){0}))
        exchange_problem(exchange, failure);
    json_decref(model);
}

const route page_routes[] = {
    {"GET", "/", show_worlds, "The worlds, newest first", "*"},
    {"GET", "/worlds/{id}", show_world, "A world, and its state on a tick", WORLD_PARAMETERS},
    {"POST", "/worlds/{id}/replay", replay_world, "Replay a world, and show the verdict"},
    {"GET", "/sessions/{id}", show_session, "A session's plan and history", SESSION_PARAMETERS},
    {"GET", "/sessions/{id}/evaluations/{tick}", show_evaluation, "One evaluation's funnel",
     EVALUATION_PARAMETERS},
    {"POST", "/sessions/{id}/replay", replay_session, "Replay a session, and show the verdict"},
    {"GET", "/static/{name}", get_static, "A style sheet or an image"},
    {0},
};
