#include "http/route.h"

#include "base/nearest.h"
#include "http/sign_in.h"
#include "run/log.h"

#include <stdio.h>

enum {
    API_PREFIX_SEGMENTS = 2,
    READ_TRIES = 3,
};

static bool is_api(const exchange *exchange) {
    return exchange->path.count && strcmp(exchange->path.items[0], "api") == 0;
}

static bool read_number(const char *text, int64_t *out) {
    size_t digits = strspn(text, "0123456789");
    *out = strtoll(text, NULL, 10);
    return digits && digits <= 16 && !text[digits];
}

static bool matches(exchange *exchange, const char *pattern, uint32_t segment) {
    int64_t *number = exchange->numbers;
    for (; pattern[0] && pattern[1] && segment < exchange->path.count; segment++) {
        const char *given = exchange->path.items[segment];
        size_t length = strcspn(++pattern, "/");
        bool fits = pattern[0] != '{'
                        ? strncmp(given, pattern, length) == 0 && !given[length]
                        : strncmp(pattern, "{name}", length) == 0 ||
                              (read_number(given, number) && (*number++ || pattern[1] == 't'));
        if (!fits)
            return false;
        pattern += length;
    }
    return (!pattern[0] || !pattern[1]) && segment == exchange->path.count;
}

static status check_parameter(exchange *exchange, const route *found, const char *key,
                              error *error) {
    nearest near = {.given = key};
    for (const char *next = found->parameters; next && *next; next += strspn(next, " ")) {
        const char *known = arena_text(&exchange->arena, next, strcspn(next, " "));
        if (strcmp(known, key) == 0 || strcmp(known, "*") == 0)
            return STATUS_OK;
        nearest_offer(&near, known);
        next += strlen(known);
    }
    return REFUSE(error, "unknown_parameter", "%s takes no parameter \"%.128s\"%s", found->pattern,
                  key, nearest_hint(&near));
}

static void allow(exchange *exchange, const char *method) {
    char all[64];
    snprintf(all, sizeof all, "%s%s%s", exchange->allow ? exchange->allow : "",
             exchange->allow ? ", " : "", strcmp(method, "GET") == 0 ? "GET, HEAD" : method);
    exchange->allow = arena_text(&exchange->arena, all, strlen(all));
}

/* On the way, it notes the other methods that the path takes. */
static const route *find_route(exchange *exchange, const route *const *tables, const char *method,
                               uint32_t first) {
    for (; *tables; tables++) {
        for (const route *next = *tables; next->method; next++) {
            if (!matches(exchange, next->pattern, first))
                continue;
            if (strcmp(next->method, method) == 0)
                return next;
            allow(exchange, next->method);
        }
    }
    return NULL;
}

static status serve(exchange *exchange, const route *const *tables, uint32_t first, error *error) {
    const char *method = strcmp(exchange->method, "HEAD") == 0 ? "GET" : exchange->method;
    const list_kind *list = *tables == api_routes && exchange->path.count == first + 1
                                ? list_find(exchange->path.items[first])
                                : NULL;
    if (list && strcmp(method, "GET") == 0)
        return api_list(exchange, list, error);
    if (list)
        allow(exchange, "GET");
    const route *found = find_route(exchange, tables, method, first);
    if (found) {
        exchange->allow = NULL;
        EACH (given, exchange->query)
            TRY(check_parameter(exchange, found, given->key, error));
        return found->handle(exchange, error);
    }
    if (exchange->allow)
        return FAIL(error, STATUS_WRONG_METHOD, "wrong_method", "this path takes %s",
                    exchange->allow);
    return FAIL(error, STATUS_NOT_FOUND, "unknown_route", "there is nothing at this path");
}

void route_refuse(exchange *exchange, const error *error) {
    if (exchange_code_for(error->status) >= 500)
        log_at(LOG_ERROR, "%s", error->message);
    if (is_api(exchange))
        exchange_problem(exchange, error);
    else if (error->status == STATUS_UNAUTHORIZED)
        sign_in_ask(exchange);
    else
        pages_show_error(exchange, error);
}

static status dispatch_once(exchange *exchange, error *error) {
    if (!is_api(exchange))
        return serve(exchange, page_routes, 0, error);
    if (exchange->path.count >= API_PREFIX_SEGMENTS && strcmp(exchange->path.items[1], "v1") == 0)
        return serve(exchange, (const route *const[]){api_routes, NULL}, API_PREFIX_SEGMENTS,
                     error);
    return FAIL(error, STATUS_NOT_FOUND, "unknown_route", "the API is under /api/v1");
}

/* No change is acknowledged before it is on the disk. A refusal waits too, as it may tell of one.
 */
static status dispatch_durably(exchange *exchange, error *cause) {
    status refused = dispatch_once(exchange, cause);
    if (exchange_only_reads(exchange) || exchange->synced || sign_in_is_open_to_all(exchange))
        return refused;
    status unsynced = store_sync(host_store(exchange->host), refused ? &(error){0} : cause);
    if (unsynced)
        exchange->location = NULL;
    return refused ? refused : unsynced;
}

/* A read that gave way, so that the log could be emptied, starts again with all of it to spare. */
void route_dispatch(exchange *exchange) {
    error error;
    for (int tries = 1; dispatch_durably(exchange, &error); tries++) {
        spool_clear(&exchange->spool);
        if (tries == READ_TRIES || !exchange_only_reads(exchange) ||
            !text_equal(error.code, "gave_way")) {
            route_refuse(exchange, &error);
            return;
        }
    }
}
