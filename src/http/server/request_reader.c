#include "http/server/request_reader.h"

#include "http/pages/sign_in.h"
#include "http/server/dispatch.h"
#include "http/server/traffic.h"
#include "store/clips/clip.h"
#include "store/sqlite/scratch.h"

#include <strings.h>

enum {
    PARAMETERS_MAX = 64,
    DRAINED_MAX_BYTES = 3 * JSON_MAX_BYTES, /* past a body's limit */
};

static const char *decode(request_reader *request, const char *text, size_t length) {
    char *copy = arena_text(&request->exchange.arena, text, length);
    size_t decoded = MHD_http_unescape(copy);
    if (decoded != strlen(copy))
        error_set(&request->refusal, STATUS_BAD_INPUT, "bad_url", "the URL holds %%00");
    return copy;
}

static void split_path(request_reader *request, const char *url) {
    exchange *exchange = &request->exchange;
    exchange->path.items = TAKE(&exchange->arena, const char *, strlen(url));
    for (url += strspn(url, "/"); *url; url += strspn(url, "/")) {
        exchange->path.items[exchange->path.count++] = decode(request, url, strcspn(url, "/"));
        url += strcspn(url, "/");
    }
}

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *key,
                                     const char *value) {
    (void)kind;
    request_reader *request = context;
    parameter_list *query = &request->exchange.query;
    parameter given = {decode(request, key, strlen(key)),
                       value ? decode(request, value, strlen(value)) : ""};
    if (route_ignores(&request->exchange, given))
        return MHD_YES;
    if (query->count == PARAMETERS_MAX)
        error_set(&request->refusal, STATUS_BAD_INPUT, "bad_parameter",
                  "the limit is %d parameters", PARAMETERS_MAX);
    else if (exchange_parameter(&request->exchange, given.key))
        error_set(&request->refusal, STATUS_BAD_INPUT, "bad_parameter",
                  "parameter \"%.128s\" is given twice", given.key);
    else if (*key || value)
        ((parameter *)query->items)[query->count++] = given;
    return request->refusal.status ? MHD_NO : MHD_YES;
}

/* The library has left the escapes alone, but has made each plus a space. */
static void put_as_sent(buffer *out, char before, const char *text) {
    array_push(*out, (uint8_t)before);
    for (; *text; text++)
        array_push(*out, (uint8_t)(*text == ' ' ? '+' : *text));
}

static enum MHD_Result put_parameter(void *target, enum MHD_ValueKind kind, const char *key,
                                     const char *value) {
    (void)kind;
    buffer *out = target;
    put_as_sent(out, memchr(out->items, '?', out->count) ? '&' : '?', key);
    if (value)
        put_as_sent(out, '=', value);
    return MHD_YES;
}

static const char *join_target(arena *arena, struct MHD_Connection *connection, const char *url) {
    buffer target = {0};
    put_as_sent(&target, '/', url + strspn(url, "/"));
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, put_parameter, &target);
    const char *kept = arena_text(arena, (const char *)target.items, target.count);
    array_free(target);
    return kept;
}

static const char *header(struct MHD_Connection *connection, const char *key) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, key);
}

/* Other sites on the machine or its domain share the header. The library's own parser gives up at
 * the first of their cookies that breaks the grammar, which browsers don't enforce. */
static enum MHD_Result find_key(void *context, enum MHD_ValueKind kind, const char *name,
                                const char *value) {
    (void)kind;
    exchange *exchange = context;
    if (!value || strcasecmp(name, "Cookie") != 0)
        return MHD_YES;
    char *rest = arena_text(&exchange->arena, value, strlen(value));
    for (char *pair; (pair = strsep(&rest, ";"));) {
        pair += strspn(pair, " \t");
        if (text_equal(strsep(&pair, "="), exchange->cookie_name) &&
            guard_knows_key(exchange->guard, pair)) {
            exchange->credentials.key = pair;
            return MHD_NO;
        }
    }
    return MHD_YES;
}

static status check_access(exchange *exchange, struct MHD_Connection *connection, error *error) {
    exchange->credentials = (credentials){header(connection, "Host"), header(connection, "Origin"),
                                          header(connection, "Authorization")};
    const reach *reach = guard_reach(exchange->guard);
    const char *origin = exchange->credentials.origin;
    if (route_has(exchange, ROUTE_CROSS_ORIGIN) && address_allows_origin(reach, origin)) {
        exchange->allowed_origin = origin; /* it gets nothing by its visitor's cookie */
        TRY(address_check_headers(reach, exchange->credentials.host, NULL, error));
        return text_equal(exchange->method, "OPTIONS") /* which browsers send without the token */
                   ? STATUS_OK
                   : guard_check(exchange->guard, exchange->credentials, true, error);
    }
    MHD_get_connection_values(connection, MHD_HEADER_KIND, find_key, exchange);
    credentials given = exchange->credentials;
    TRY(address_check_headers(reach, given.host, given.origin, error));
    exchange->signed_in = given.key != NULL;
    return sign_in_is_open_to_all(exchange)
               ? STATUS_OK
               : guard_check(exchange->guard, given, !exchange_only_reads(exchange), error);
}

static void check_size(request_reader *request, uint64_t size) {
    if (request->refusal.status || size <= request->limit)
        return;
    if (request->exchange.upload)
        clip_refuse_size(&request->refusal);
    else
        error_set(&request->refusal, STATUS_TOO_LARGE, "too_large", "the limit is %s",
                  request->limit == JSON_MAX_BYTES ? "16 MiB a request" : "64 KiB to sign in");
}

/* Some clients put their character set in this header, which says nothing of compression. */
static void check_encoding(request_reader *request, const char *encoding) {
    if (request->refusal.status || exchange_only_reads(&request->exchange) || !encoding ||
        !*encoding || shape_word_equal("identity", encoding) ||
        shape_word_equal("utf-8", encoding) || shape_word_equal("utf8", encoding))
        return;
    error_set(&request->refusal, STATUS_ENCODED, "compressed",
              "the body is compressed (Content-Encoding: %.64s); send it uncompressed", encoding);
}

static uint64_t declared_size(struct MHD_Connection *connection) {
    const char *length = header(connection, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

request_reader *request_reader_create(exchange start, struct MHD_Connection *connection,
                                      const char *url) {
    request_reader *request = NEW(request_reader);
    exchange *exchange = &request->exchange;
    *exchange = start;
    exchange->spool.text = &exchange->content;
    exchange->prefer = header(connection, "Prefer");
    exchange->last_event_id = header(connection, "Last-Event-ID");
    split_path(request, url);
    route_find(exchange);
    exchange->query.items = TAKE(&exchange->arena, parameter, PARAMETERS_MAX);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, request);
    if (check_access(exchange, connection, &request->refusal) == STATUS_UNAUTHORIZED)
        exchange->target = join_target(&exchange->arena, connection, url);
    check_encoding(request, header(connection, "Content-Encoding"));
    if (route_has(exchange, ROUTE_UPLOAD) && !request->refusal.status)
        scratch_open(&exchange->upload, NULL, &request->refusal);
    request->limit = exchange->upload                   ? CLIP_MAX_BYTES
                     : sign_in_is_open_to_all(exchange) ? SMALL_BODY_BYTES
                                                        : JSON_MAX_BYTES;
    check_size(request, declared_size(connection));
    return request;
}

void request_reader_destroy(request_reader *request) {
    request_reader_drop_body(request);
    json_decref(request->exchange.problem);
    arena_free(&request->exchange.arena);
    free(request);
}

/* A client that is still sending can't hear a refusal, so a body that is somewhat too large is read
 * and thrown away. One that asked first, or is far too large, is answered at once. */
bool request_reader_is_hopeless(const request_reader *request, struct MHD_Connection *connection) {
    return request->refusal.status &&
           (declared_size(connection) > request->limit + DRAINED_MAX_BYTES ||
            header(connection, "Expect"));
}

static status write_to(FILE *file, const void *data, size_t size, error *error) {
    return !size || fwrite(data, 1, size, file) == size ? STATUS_OK : scratch_fail(error);
}

static status keep(request_reader *request, const char *data, size_t size, error *error) {
    if (request->exchange.upload)
        return write_to(request->exchange.upload, data, size, error);
    if (request->received <= SMALL_BODY_BYTES) {
        put_raw(&request->body, data, size);
        return STATUS_OK;
    }
    if (!request->spilled) {
        TRY(scratch_open(&request->spilled, NULL, error));
        TRY(write_to(request->spilled, request->body.items, request->body.count, error));
        array_free(request->body);
    }
    return write_to(request->spilled, data, size, error);
}

bool request_reader_add(request_reader *request, const char *data, size_t size) {
    check_size(request, request->received += size);
    if (request->refusal.status || keep(request, data, size, &request->refusal))
        request_reader_drop_body(request);
    return request->received <= request->limit + DRAINED_MAX_BYTES;
}

size_t request_reader_body_size(const request_reader *request) {
    if (!request->exchange.upload)
        return (size_t)request->received;
    /* A piece of a tape waits in no other queue, and is played as posted ticks are. */
    return route_has(&request->exchange, ROUTE_TICKS)
               ? (size_t)MIN(request->received, (uint64_t)JSON_MAX_BYTES)
               : 0;
}

status request_reader_load_body(request_reader *request, error *error) {
    FILE *file = request->exchange.upload ? request->exchange.upload : request->spilled;
    if (file && fseek(file, 0, SEEK_SET))
        return scratch_fail(error);
    if (request->spilled) {
        array_reserve(request->body, request->received);
        request->body.count = (uint32_t)fread(request->body.items, 1, request->received, file);
        if (request->body.count != request->received)
            return scratch_fail(error);
    }
    request->exchange.body = buffer_bytes(&request->body);
    return STATUS_OK;
}

void request_reader_drop_body(request_reader *request) {
    if (request->exchange.upload)
        fclose(request->exchange.upload);
    if (request->spilled)
        fclose(request->spilled);
    request->exchange.upload = request->spilled = NULL;
    request->exchange.body = (bytes){0};
    array_free(request->body);
}
