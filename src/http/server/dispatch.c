#include "http/server/dispatch.h"

#include "base/nearest.h"
#include "http/pages/sign_in.h"
#include "os/log.h"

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
                              strncmp(pattern, "{uuid}", length) == 0 ||
                              (read_number(given, number) && (*number++ || pattern[1] == 't'));
        if (!fits)
            return false;
        pattern += length;
    }
    return (!pattern[0] || !pattern[1]) && segment == exchange->path.count;
}

static bool takes(const route *found, const char *key) {
    const char *all = found->parameters ? found->parameters : "";
    return text_lists(all, "*") || text_lists(all, world_filter_key(key) ? LABEL_PREFIX "*" : key);
}

bool route_ignores(const exchange *exchange, parameter given) {
    return !is_api(exchange) && (!exchange->route || !takes(exchange->route, given.key) ||
                                 text_equal(exchange_parameter(exchange, given.key), given.value));
}

static status check_parameter(exchange *exchange, const route *found, const char *key,
                              error *error) {
    if (takes(found, key))
        return STATUS_OK;
    nearest near = {.given = key};
    for (const char *next = found->parameters; next && *next; next += strspn(next, " ")) {
        const char *known = arena_text(&exchange->arena, next, strcspn(next, " "));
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

static bool is_current_api(const exchange *exchange) {
    return is_api(exchange) && exchange->path.count >= API_PREFIX_SEGMENTS &&
           strcmp(exchange->path.items[1], "v1") == 0;
}

static bool has_method(const exchange *exchange, const char *method) {
    return strcmp(strcmp(exchange->method, "HEAD") == 0 ? "GET" : exchange->method, method) == 0;
}

/* With `allowing`, it notes on the way the other methods that the path takes. */
static const route *search(exchange *exchange, bool allowing) {
    static const route *const api_tables[] = {api_routes, NULL};
    bool api = is_current_api(exchange);
    for (const route *const *table = api ? api_tables : page_routes; *table; table++) {
        for (const route *next = *table; next->method; next++) {
            if (!matches(exchange, next->pattern, api ? API_PREFIX_SEGMENTS : 0))
                continue;
            if (has_method(exchange, next->method))
                return next;
            if (allowing)
                allow(exchange, next->method);
        }
    }
    return NULL;
}

void route_find(exchange *exchange) {
    exchange->route = search(exchange, false);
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
    if (exchange->route) {
        EACH (given, exchange->query)
            TRY(check_parameter(exchange, exchange->route, given->key, error));
        return exchange->route->handle(exchange, error);
    }
    if (is_api(exchange) && !is_current_api(exchange))
        return FAIL(error, STATUS_NOT_FOUND, "unknown_route", "the API is under /api/v1");
    const list_kind *list = is_api(exchange) && exchange->path.count == API_PREFIX_SEGMENTS + 1
                                ? list_find(*array_last(exchange->path))
                                : NULL;
    if (list && has_method(exchange, "GET"))
        return api_list(exchange, list, error);
    if (list)
        allow(exchange, "GET");
    search(exchange, true);
    if (exchange->allow)
        return FAIL(error, STATUS_WRONG_METHOD, "wrong_method", "this path takes %s",
                    exchange->allow);
    return FAIL(error, STATUS_NOT_FOUND, "unknown_route", "there is nothing at this path");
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
