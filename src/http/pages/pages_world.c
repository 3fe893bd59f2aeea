/* The list of worlds, a world's morning page, and its findings. */
#include "host/digests.h"
#include "http/pages/pages.h"
#include "report/formatter.h"
#include "report/models.h"

#include <inttypes.h>

/* Which digests are wanted is known only from the model, and no read is held while they are. */
static status fill_worlds(exchange *exchange, json_t *model, error *error) {
    database *db;
    json_t *totals;
    TRY(exchange_read(exchange, ALL_WORLDS, &db, error));
    page list = {db, .parameters = exchange->query, &exchange->arena, model, error};
    status status = database_run(db, "rollback", NO_CELLS, error);
    TRY(exchange_read_end(exchange, db, status ? status : model_worlds(&list)));
    const json_t *worlds = json_object_get(json_object_get(model, "worlds"), "items");
    TRY(digests_get_totals(exchange->host, worlds, &totals, error));
    for (size_t i = 0; i < json_array_size(worlds); i++)
        json_object_set(json_array_get(worlds, i), "digest", json_array_get(totals, i));
    json_decref(totals);
    return STATUS_OK;
}

static status show_worlds(exchange *exchange, error *error) {
    json_t *model = json_pack("{ss}", "page", "worlds");
    status status = fill_worlds(exchange, model, error);
    if (!status)
        status = pages_render(exchange, 200, "worlds", model, error);
    json_decref(model);
    return status;
}

static status show_digest(exchange *exchange, const char *name, status fill(const page *),
                          error *error) {
    json_t *digest;
    database *db;
    TRY(exchange_settle(exchange, exchange->numbers[0], error));
    TRY(digests_get(exchange->host, exchange->numbers[0], !exchange->behind, &digest, error));
    status status = exchange_read(exchange, exchange->numbers[0], &db, error);
    if (!status)
        status = pages_show(exchange, db, name, fill,
                            json_pack("{sO so}", "digest", digest, "running_jobs",
                                      jobs_running(exchange->host, exchange->numbers[0])),
                            error);
    json_decref(digest);
    return status;
}

static void put_component(buffer *link, char before, const char *text) {
    array_push(*link, (uint8_t)before);
    formatter_put_url(link, (bytes){(const uint8_t *)text, strlen(text)});
}

static status redirect_to_state(exchange *exchange) {
    buffer query = {0};
    EACH (given, exchange->query) {
        put_component(&query, query.count ? '&' : '?', given->key);
        put_component(&query, '=', given->value);
    }
    array_push(query, 0);
    status status = pages_redirect(exchange, "/worlds/%" PRId64 "/state%s", exchange->numbers[0],
                                   (const char *)query.items);
    array_free(query);
    return status;
}

static status show_world(exchange *exchange, error *error) {
    return exchange_parameter(exchange, "tick") || exchange_parameter(exchange, "at") ||
                   exchange_parameter(exchange, "follow")
               ? redirect_to_state(exchange)
               : show_digest(exchange, "world", model_world, error);
}

static status show_findings(exchange *exchange, error *error) {
    return show_digest(exchange, "findings", model_findings, error);
}

const route world_pages[] = {
    {"GET", "/", show_worlds, "The worlds", WORLDS_PARAMETERS},
    {"GET", "/worlds/{id}", show_world, "A world's morning page; with a tick, its state",
     MORNING_PARAMETERS " " STATE_PARAMETERS},
    {"GET", "/worlds/{id}/findings", show_findings, "All of its findings", FINDINGS_PARAMETERS},
    {0},
};
