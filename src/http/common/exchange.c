#include "http/common/exchange.h"

#include "format/json_pieces.h"
#include "history/common/history.h"
#include "history/common/wall_time.h"
#include "os/clock.h"

#include <inttypes.h>

enum {
    READ_DEADLINE_US = 10000000
};

static const struct {
    unsigned code;
    const char *title;
} problems[] = {
    [STATUS_OK] = {200, "OK"},
    [STATUS_BAD_INPUT] = {400, "Bad Request"},
    [STATUS_UNAUTHORIZED] = {401, "Unauthorized"},
    [STATUS_FORBIDDEN] = {403, "Forbidden"},
    [STATUS_NOT_FOUND] = {404, "Not Found"},
    [STATUS_WRONG_METHOD] = {405, "Method Not Allowed"},
    [STATUS_CONFLICT] = {409, "Conflict"},
    [STATUS_UNAVAILABLE] = {409, "Conflict"},
    [STATUS_GONE] = {410, "Gone"},
    [STATUS_ENCODED] = {415, "Unsupported Media Type"},
    [STATUS_TOO_LARGE] = {413, "Content Too Large"},
    [STATUS_BUSY] = {503, "Service Unavailable"},
    [STATUS_NO_SPACE] = {507, "Insufficient Storage"},
    [STATUS_DAMAGED] = {500, "Internal Server Error"},
    [STATUS_FAILED] = {500, "Internal Server Error"},
};

unsigned exchange_code_for(status status) {
    return problems[status].code;
}

static int put_spooled(const char *text, size_t size, void *spool) {
    spool_put(spool, (bytes){(const uint8_t *)text, size});
    return 0;
}

void exchange_json(exchange *exchange, unsigned code, json_t *value) {
    exchange->code = code;
    exchange->content_type = "application/json";
    spool_clear(&exchange->spool);
    if (exchange->behind)
        json_put(value, "behind", json_true());
    json_print_to(put_spooled, &exchange->spool, value);
    array_push(exchange->content, '\n');
    json_decref(value);
}

void exchange_created(exchange *exchange, unsigned code, const char *collection, json_t *value) {
    json_t *path = json_sprintf("/api/v1/%s/%" PRId64, collection, json_integer_at(value, "id"));
    exchange->location =
        arena_text(&exchange->arena, json_string_value(path), json_string_length(path));
    json_decref(path);
    exchange_json(exchange, code, value);
}

void exchange_problem(exchange *exchange, const error *error) {
    unsigned code = problems[error->status].code;
    json_t *problem =
        json_pack("{ss ss si ss so}", "type", "about:blank", "title", problems[error->status].title,
                  "status", (int)code, "code", error->code, "detail", json_text(error->message));
    if (error->pointer[0])
        json_put(problem, "pointer", json_text(error->pointer));
    if (exchange->problem)
        json_object_update(problem, exchange->problem);
    exchange_json(exchange, code, problem);
    exchange->content_type = "application/problem+json";
}

status exchange_body(exchange *exchange, bool optional, json_t **out, error *error) {
    *out = json_null();
    if (exchange->body.size || !optional)
        TRY(json_parse_in_pieces(&exchange->arena, exchange->body, out, error));
    if (optional && json_is_null(*out))
        *out = json_object();
    return STATUS_OK;
}

bool exchange_only_reads(const exchange *exchange) {
    return text_equal(exchange->method, "GET") || text_equal(exchange->method, "HEAD");
}

bool exchange_is_at(const exchange *exchange, const char *path) {
    EACH (segment, exchange->path) {
        if (!*path++)
            return false;
        size_t length = strcspn(path, "/");
        if (strncmp(*segment, path, length) != 0 || (*segment)[length])
            return false;
        path += length;
    }
    return !*path;
}

const char *exchange_parameter(const exchange *exchange, const char *key) {
    EACH (given, exchange->query)
        if (strcmp(given->key, key) == 0)
            return given->value;
    return NULL;
}

status exchange_option(exchange *exchange, const char *key, const shape *shape, cell *out,
                       error *error) {
    parameter given = {key, exchange_parameter(exchange, key)};
    return given.value ? parameter_read(given, shape, &exchange->arena, out, error) : STATUS_OK;
}

status exchange_tick(exchange *exchange, database *db, int64_t *tick, error *error) {
    const char *given = exchange_parameter(exchange, "tick"),
               *at = exchange_parameter(exchange, "at");
    cell read = int_cell(LATEST_TICK);
    if (given && at)
        return REFUSE(error, "bad_parameter",
                      "expected at most one of the parameters \"tick\" and \"at\"");
    if (given)
        TRY(parameter_read((parameter){"tick", given}, &whole_shape, &exchange->arena, &read,
                           error));
    *tick = read.integer;
    return at ? wall_time_find(db, exchange->numbers[0], at, tick, error) : STATUS_OK;
}

status exchange_settle(exchange *exchange, int64_t world, error *error) {
    settlement soon = host_settle_soon(exchange->host, world);
    exchange->behind |= soon == UNSETTLED;
    if (soon != SETTLING)
        return STATUS_OK;
    work_queue *left = exchange->queue;
    exchange->queue = NULL;
    if (left)
        work_queue_leave(left, 1);
    exchange->behind |= !host_settle(exchange->host, world);
    /* One with a body has a place in a second queue, for which those in this one may be waiting. */
    if (!left || !exchange_only_reads(exchange))
        return STATUS_OK;
    TRY(work_queue_enter(left, 1, error));
    exchange->queue = left;
    return STATUS_OK;
}

status exchange_read(exchange *exchange, int64_t world, database **db, error *error) {
    TRY(exchange_settle(exchange, world, error));
    TRY(store_borrow_reader_for(host_store(exchange->host), world, db, error));
    database_set_deadline(*db, clock_steady_us() + READ_DEADLINE_US);
    database_set_repeatable(*db, exchange_only_reads(exchange)); /* route_dispatch tries again */
    status status = database_run(*db, "begin_read", NO_CELLS, error);
    return status ? exchange_read_end(exchange, *db, status) : STATUS_OK;
}

status exchange_read_session(exchange *exchange, int64_t session_id, database **db, error *error) {
    session_place place = {.world = ALL_WORLDS}; /* unless it is found, it may be too new to be */
    TRY(store_borrow_reader_for(host_store(exchange->host), NO_WORLD, db, error));
    exchange_read_end(exchange, *db, history_locate_session(*db, session_id, &place, error));
    return exchange_read(exchange, place.world, db, error);
}

status exchange_read_end(exchange *exchange, database *db, status outcome) {
    store_return_reader(host_store(exchange->host), db);
    return outcome;
}

bool exchange_is_wanted(void *context, int64_t done, int64_t total) {
    (void)done, (void)total;
    return !*((const exchange *)context)->stopping;
}

status exchange_read_at_length(database *db, error *error) {
    database_set_deadline(db, 0);
    database_set_repeatable(db, false);
    return database_run(db, "rollback", NO_CELLS, error);
}
