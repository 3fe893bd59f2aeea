/* Paths and query strings, given to the router as the server would give them. None is a server's
 * error. The library's part, which is percent-decoding, is left out. */
#include "fuzz.h"

#include "http/server/dispatch.h"

#include <stdio.h>

static void split_target(exchange *exchange, char *query) {
    char *path = strsep(&query, "?");
    exchange->path.items = TAKE(&exchange->arena, const char *, strlen(path));
    for (char *segment; (segment = strsep(&path, "/"));)
        if (*segment)
            exchange->path.items[exchange->path.count++] = segment;
    parameter *all = TAKE(&exchange->arena, parameter, query ? strlen(query) + 1 : 0);
    exchange->query.items = all;
    for (char *value; (value = strsep(&query, "&"));) {
        const char *key = strsep(&value, "=");
        if (!exchange_parameter(exchange, key))
            all[exchange->query.count++] = (parameter){key, value ? value : ""};
    }
}

static void run_query(bytes input) {
    static atomic_bool stopping;
    static guard *open_to_all;
    if (!open_to_all)
        open_to_all = guard_create(NULL, NULL, NULL);
    exchange exchange = {fuzz_sample()->host, &stopping, .guard = open_to_all,
                         .cookie_name = "muster", .method = "GET"};
    exchange.spool.text = &exchange.content;
    split_target(&exchange, arena_text(&exchange.arena, input.size ? (const char *)input.data : "",
                                       input.size));
    route_find(&exchange);
    route_dispatch(&exchange);
    REQUIRE(exchange.code != 500);
    if (exchange.stream.next) {
        ASSERT_FINE(
            exchange.stream.next(exchange.stream.context, &exchange.content, &(bool){0}, &cause));
        exchange.stream.close(exchange.stream.context);
    }
    spool_clear(&exchange.spool);
    json_decref(exchange.problem);
    array_free(exchange.content);
    arena_free(&exchange.arena);
}

/* The route's path with 1 for each number, alone and with each parameter that it takes. */
static void seed_route(const char *prefix, const route *seeded) {
    buffer text = {0};
    put_raw(&text, prefix, strlen(prefix));
    for (const char *at = seeded->pattern; *at; at++) {
        array_push(text, (uint8_t)(*at == '{' ? '1' : *at));
        at = *at == '{' ? strchr(at, '}') : at;
    }
    fuzz_seed(buffer_bytes(&text));
    array_push(text, '?');
    for (const char *key = seeded->parameters; key && *key; key += strspn(key, " ")) {
        size_t length = strcspn(key, " ");
        put_raw(&text, key, length);
        put_raw(&text, strncmp(key, "unit", length) ? "=1&" : "=a1&",
                strncmp(key, "unit", length) ? 3 : 4);
        fuzz_seed((bytes){text.items, text.count - 1});
        key += length;
    }
    array_free(text);
}

static void seed_queries(void) {
    static const char *const common[] = {"order=desc&limit=2&cursor=1-2-3-0",
                                         "from=1&to=9&format=csv",
                                         "label.a=b&format=ndjson",
                                         "since=2020-01-02T03:04:05.6+01:00",
                                         "at=2999-01-01T00:00:00Z&tick=1",
                                         "group_by=unit,tick",
                                         "flip_flop.switches=2"};
    char text[256];
    for (const list_kind *kind = list_kinds; kind->name; kind++) {
        for (size_t i = 0; i < COUNT_OF(common); i++)
            fuzz_seed((bytes){(const uint8_t *)text,
                              (size_t)snprintf(text, sizeof text, "/api/v1/%s?world_id=1&%s",
                                               kind->name, common[i])});
        for (const list_filter *filter = kind->filters; filter->name; filter++)
            fuzz_seed((bytes){(const uint8_t *)text,
                              (size_t)snprintf(text, sizeof text, "/api/v1/%s?world_id=1&%s=%s",
                                               kind->name, filter->name,
                                               list_filter_shape(kind, filter)->words
                                                   ? list_filter_shape(kind, filter)->words[0]
                                                   : "1")});
    }
    for (const route *next = api_routes; next->method; next++)
        seed_route("/api/v1", next);
    for (const route *const *table = page_routes; *table; table++)
        for (const route *next = *table; next->method; next++)
            seed_route("", next);
}

const fuzz_target query_target = {"query", run_query, seed_queries};
