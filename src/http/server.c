#include "http/server.h"

#include "http/route.h"
#include "run/log.h"
#include "store/clip.h"
#include "store/scratch.h"

#include <errno.h>
#include <microhttpd.h>
#include <unistd.h>

enum {
    CONNECTIONS_MAX = 512,
    IDLE_SECONDS = 300,
    PARAMETERS_MAX = 64,
    STREAM_BLOCK_BYTES = 64 << 10,
    DRAINED_MAX_BYTES = 3 * JSON_MAX_BYTES, /* past a body's limit */
};

struct server {
    int socket; /* -1 once the library owns it */
    unsigned port;
    struct MHD_Daemon *daemon;
    host *host;
    atomic_bool stopping;
};

/* A request while it arrives. */
typedef struct {
    exchange exchange;
    buffer body;
    uint64_t received, limit;
    error refusal; /* the first thing found wrong */
} arrival;

/* Paths are split before they are decoded, so that an escaped slash stays in its segment. */
static size_t leave_escaped(void *unused, struct MHD_Connection *connection, char *text) {
    (void)unused, (void)connection;
    return strlen(text);
}

static const char *decode(arrival *request, const char *text, size_t length) {
    char *copy = arena_text(&request->exchange.arena, text, length);
    size_t decoded = MHD_http_unescape(copy);
    if (decoded != strlen(copy))
        error_set(&request->refusal, STATUS_BAD_INPUT, "bad_url", "the URL holds %%00");
    return copy;
}

static void split_path(arrival *request, const char *url) {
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
    arrival *request = context;
    parameter_list *query = &request->exchange.query;
    parameter given = {decode(request, key, strlen(key)),
                       value ? decode(request, value, strlen(value)) : ""};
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

static const char *header(struct MHD_Connection *connection, const char *key) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, key);
}

static void refuse_size(arrival *request) {
    if (request->exchange.upload)
        clip_refuse_size(&request->refusal);
    else
        error_set(&request->refusal, STATUS_TOO_LARGE, "too_large",
                  "the limit is 16 MiB a request");
}

/* A clip is too large for memory, so it goes to a temporary file as it arrives. */
static bool is_upload(const exchange *exchange) {
    static const char *const path[] = {"api", "v1", "clips"};
    bool same = text_equal(exchange->method, "POST") && exchange->path.count == COUNT_OF(path);
    for (size_t i = 0; same && i < COUNT_OF(path); i++)
        same = text_equal(exchange->path.items[i], path[i]);
    return same;
}

static void keep_body(arrival *request, const char *data, size_t size) {
    if (!request->exchange.upload)
        put_raw(&request->body, data, size);
    else if (fwrite(data, 1, size, request->exchange.upload) != size)
        scratch_fail(&request->refusal);
}

static arrival *begin(server *server, struct MHD_Connection *connection, const char *url,
                      const char *method) {
    arrival *request = NEW(arrival);
    exchange *exchange = &request->exchange;
    *exchange = (struct exchange){server->host, &server->stopping, .method = method};
    exchange->prefer = header(connection, "Prefer");
    exchange->last_event_id = header(connection, "Last-Event-ID");
    split_path(request, url);
    exchange->query.items = TAKE(&exchange->arena, parameter, PARAMETERS_MAX);
    MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, request);
    address_check_headers(header(connection, "Host"), header(connection, "Origin"),
                          &request->refusal);
    if (is_upload(exchange) && !request->refusal.status)
        scratch_open(&exchange->upload, NULL, &request->refusal);
    request->limit = exchange->upload ? CLIP_MAX_BYTES : JSON_MAX_BYTES;
    return request;
}

/* A streamed body on its way out. It outlives its request. */
typedef struct {
    body_stream stream;
    const atomic_bool *stopping;
    buffer ready;
    size_t sent;
} outflow;

static ssize_t read_outflow(void *context, uint64_t position, char *into, size_t room) {
    (void)position;
    outflow *flow = context;
    while (flow->sent == flow->ready.count) {
        error error;
        bool ended = false;
        flow->sent = flow->ready.count = 0;
        if (*flow->stopping)
            return MHD_CONTENT_READER_END_WITH_ERROR;
        if (flow->stream.next(flow->stream.context, &flow->ready, &ended, &error)) {
            log_line("a streamed reply was cut short: %s", error.message);
            return MHD_CONTENT_READER_END_WITH_ERROR; /* the client sees that it isn't whole */
        }
        if (ended)
            return MHD_CONTENT_READER_END_OF_STREAM;
    }
    size_t size = MIN(room, flow->ready.count - flow->sent);
    memcpy(into, flow->ready.items + flow->sent, size);
    flow->sent += size;
    return (ssize_t)size;
}

static void close_outflow(void *context) {
    outflow *flow = context;
    flow->stream.close(flow->stream.context);
    array_free(flow->ready);
    free(flow);
}

static struct MHD_Response *make_response(exchange *exchange) {
    buffer content = exchange->content;
    exchange->content = (buffer){0};
    if (!exchange->stream.next)
        return MHD_create_response_from_buffer(content.count, content.items, MHD_RESPMEM_MUST_FREE);
    outflow *flow = NEW(outflow);
    *flow = (outflow){exchange->stream, exchange->stopping, content, 0};
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES, read_outflow,
                                             flow, close_outflow);
}

static enum MHD_Result respond(struct MHD_Connection *connection, arrival *request) {
    exchange *exchange = &request->exchange;
    exchange->body = buffer_bytes(&request->body);
    if (exchange->upload && !request->refusal.status && fseek(exchange->upload, 0, SEEK_SET))
        scratch_fail(&request->refusal);
    if (request->refusal.status)
        route_refuse(exchange, &request->refusal);
    else
        route_dispatch(exchange);
    bool page = exchange->content_type && strncmp(exchange->content_type, "text/html", 9) == 0;
    const char *headers[][2] = {
        {"Content-Type", exchange->content_type},
        /* The library ends even a HEAD's stream with a last chunk, which would spoil the next
           reply. */
        {"Connection",
         exchange->stream.next && text_equal(exchange->method, "HEAD") ? "close" : NULL},
        {"Allow", exchange->allow},
        {"Location", exchange->location},
        {"Content-Disposition", exchange->disposition},
        {"Muster-Behind", exchange->behind ? "true" : NULL},
        {"X-Content-Type-Options", "nosniff"},
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy",
         page ? "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
                "connect-src 'self'; "
                "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
              : NULL},
    };
    struct MHD_Response *response = memory_checked(make_response(exchange));
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (headers[i][1])
            MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result queued = MHD_queue_response(connection, exchange->code, response);
    MHD_destroy_response(response);
    return queued;
}

/* A client that is still sending can't hear a refusal, so a body that is somewhat too large is read
 * and thrown away. One that asked first, or is far too large, is answered at once. */
static bool refuse_at_once(struct MHD_Connection *connection, arrival *request) {
    const char *length = header(connection, "Content-Length");
    unsigned long long size = length ? strtoull(length, NULL, 10) : 0;
    if (size <= request->limit)
        return false;
    refuse_size(request);
    return size > request->limit + DRAINED_MAX_BYTES || header(connection, "Expect");
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *data,
                              size_t *size, void **state) {
    (void)version;
    arrival *request = *state;
    if (!request) {
        *state = request = begin(context, connection, url, method);
        return refuse_at_once(connection, request) ? respond(connection, request) : MHD_YES;
    }
    if (!*size)
        return respond(connection, request);
    request->received += *size;
    if (request->received > request->limit)
        refuse_size(request);
    if (!request->refusal.status)
        keep_body(request, data, *size);
    *size = 0;
    return request->received > request->limit + DRAINED_MAX_BYTES ? MHD_NO : MHD_YES;
}

static void complete(void *unused, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode why) {
    (void)unused, (void)connection, (void)why;
    arrival *request = *state;
    if (!request)
        return;
    if (request->exchange.upload)
        fclose(request->exchange.upload);
    json_decref(request->exchange.problem);
    arena_free(&request->exchange.arena);
    array_free(request->body);
    free(request);
    *state = NULL;
}

status server_listen(const listen_address *address, server **out, error *error) {
    listen_address bound = *address;
    socklen_t size = address->any.sa_family == AF_INET ? sizeof bound.v4 : sizeof bound.v6;
    int listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(listener, &address->any, size) || listen(listener, SOMAXCONN) ||
        getsockname(listener, &bound.any, &size)) {
        error_set(error, STATUS_FAILED, errno == EADDRINUSE ? "port_in_use" : "cannot_listen",
                  "can't listen on %s:%u: %s", address->host, ntohs(address->v4.sin_port),
                  strerror(errno));
        if (listener >= 0)
            close(listener);
        return STATUS_FAILED;
    }
    *out = NEW(server);
    (*out)->socket = listener;
    (*out)->port = ntohs(bound.v4.sin_port); /* which is in the same place for both families */
    return STATUS_OK;
}

unsigned server_port(const server *server) {
    return server->port;
}

status server_start(server *server, host *host, error *error) {
    server->host = host;
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL |
            MHD_USE_ITC,
        0, NULL, NULL, handle, server, MHD_OPTION_LISTEN_SOCKET, server->socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTIONS_MAX, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_NOTIFY_COMPLETED, complete, NULL, MHD_OPTION_END);
    if (!server->daemon)
        return FAIL(error, STATUS_FAILED, "cannot_listen", "can't start the HTTP server");
    server->socket = -1;
    return STATUS_OK;
}

void server_stop(server *server) {
    if (!server)
        return;
    server->stopping = true;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    if (server->socket >= 0)
        close(server->socket);
    free(server);
}
