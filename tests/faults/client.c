#include "client.h"

#include "fault.h"
#include "http/server/dispatch.h"

#include <assert.h>
#include <inttypes.h>

enum {
    PARTS_MAX = 8
};

/* A refused import or fork uses up ids, and a world's size depends on when it was written. */
static bool is_incidental(const char *key, const json_t *value) {
    static const char *const keys[] = {"world_id",    "session_id", "origin_id",
                                       "origin_uuid", "created_at", "last_tick_at",
                                       "uuid",        "bytes",      "pruned_at"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(key, keys[i]))
            return true;
    return text_equal(key, "id") && json_is_integer(value);
}

static void strip(json_t *json) {
    const char *key;
    json_t *value;
    void *next;
    size_t at;
    json_array_foreach (json, at, value) {
        strip(value);
    }
    json_object_foreach_safe (json, next, key, value) {
        if (is_incidental(key, value))
            json_object_del(json, key);
        else
            strip(value);
    }
}

static const char *newest_world(client *client, arena *arena) {
    static const char sql[] = "SELECT max(id) || '' AS id FROM world_rows";
    database *db;
    if (store_borrow_reader(host_store(client->host), &db, &(error){0}))
        abort();
    rows found = database_rows_of_text(db, (bytes){(const uint8_t *)sql, sizeof sql - 1});
    const char *id = rows_next(&found) ? rows_text(&found, "id") : "0";
    id = arena_text(arena, id, strlen(id));
    rows_end(&found, &(error){0});
    store_return_reader(host_store(client->host), db);
    return id;
}

static void set_target(client *client, exchange *exchange, const char *target) {
    arena *arena = &exchange->arena;
    char *query = arena_text(arena, target, strlen(target)), *path = strsep(&query, "?") + 1;
    const char **segments = TAKE(arena, const char *, PARTS_MAX);
    parameter *parameters = TAKE(arena, parameter, PARTS_MAX);
    uint32_t count = 0;
    segments[count++] = "api";
    segments[count++] = "v1";
    for (const char *part; (part = strsep(&path, "/"));)
        segments[count++] = text_equal(part, "@") ? newest_world(client, arena) : part;
    exchange->path.items = segments;
    exchange->path.count = count;
    exchange->query.items = parameters;
    for (char *value; (value = strsep(&query, "&"));) {
        const char *key = strsep(&value, "=");
        parameters[exchange->query.count++] =
            (parameter){key, text_equal(value, "@") ? newest_world(client, arena) : value};
    }
}

static void set_body(client *client, exchange *exchange, question question) {
    if (text_equal(question.path, "/clips"))
        exchange->upload = fmemopen(client->clip->data, client->clip->size, "rb");
    if (!question.body)
        return;
    char *text = arena_text(&exchange->arena, question.body, strlen(question.body));
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    exchange->body = (bytes){(const uint8_t *)text, strlen(text)};
}

static void receive_clip(client *client, exchange *exchange) {
    buffer file = {0};
    error cause;
    status status = STATUS_OK;
    for (bool ended = false; !ended && !status;)
        status = exchange->stream.next(exchange->stream.context, &file, &ended, &cause);
    exchange->stream.close(exchange->stream.context);
    assert(file.count <= sizeof client->clip->data);
    if (status)
        exchange_problem(exchange, &cause);
    else if ((client->clip->size = file.count))
        memcpy(client->clip->data, file.items, file.count);
    array_free(file);
}

static void open_or_close(client *client, exchange *exchange) {
    error cause;
    host *closed = client->host;
    client->host = NULL;
    exchange->code = 200;
    /* A close that fails has closed all the same. */
    if (closed)
        host_close(closed, &cause);
    else if (text_equal(exchange->method, "OPEN") &&
             host_open((host_options){client->path}, &client->host, &cause))
        exchange_problem(exchange, &cause);
}

answer client_ask(client *client, question question) {
    static const atomic_bool stopping;
    exchange exchange = {client->host, &stopping, .method = question.method};
    exchange.spool.text = &exchange.content;
    if (question.path) {
        set_target(client, &exchange, question.path);
        set_body(client, &exchange, question);
        route_find(&exchange);
    }
    fault_watch(true);
    if (question.path)
        route_dispatch(&exchange);
    else
        open_or_close(client, &exchange);
    if (exchange.stream.next)
        receive_clip(client, &exchange);
    fault_watch(false);

    json_t *json = exchange.content.count ? json_loadb((const char *)exchange.content.items,
                                                       exchange.content.count, 0, NULL)
                                          : json_null();
    assert(json);
    strip(json);
    if (exchange.upload)
        fclose(exchange.upload);
    json_decref(exchange.problem);
    array_free(exchange.content);
    arena_free(&exchange.arena);
    return (answer){exchange.code, exchange.behind, json};
}
