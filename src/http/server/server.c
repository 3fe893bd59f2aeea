#include "http/server/server.h"

#include "host/health.h"
#include "host/retention.h"
#include "http/server/dispatch.h"
#include "http/server/request_reader.h"
#include "http/server/response_writer.h"
#include "http/server/traffic.h"
#include "os/log.h"
#include "os/priority.h"

#include <errno.h>
#include <malloc.h>
#include <unistd.h>

enum {
    IDLE_SECONDS = 300,
    LARGE_REPLY_BYTES = 8 << 20,
    SEND_BUFFER_BYTES = 128 << 10, /* else the kernel takes megabytes for a client that is away */
};

struct server {
    int socket; /* -1 once the library owns it */
    unsigned port;
    char cookie_name[16]; /* with the port, as daemons on one machine are sent each other's */
    struct MHD_Daemon *daemon;
    host *host;
    guard *guard;
    client_list *clients;
    traffic traffic;
    bool log_was_held;
    atomic_bool stopping;
};

/* Paths are split before they are decoded, so that an escaped slash stays in its segment. */
static size_t leave_escaped(void *unused, struct MHD_Connection *connection, char *text) {
    (void)unused, (void)connection;
    return strlen(text);
}

static client *client_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void note_connection(void *context, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode what) {
    server *serving = context;
    if (what == MHD_CONNECTION_NOTIFY_STARTED)
        *state = client_join(
            serving->clients,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        client_leave(*state);
}

static void call_route(void *exchange) {
    route_dispatch(exchange);
}

static void run_route(traffic *traffic, exchange *exchange) {
    if (route_has(exchange, ROUTE_TICKS)) {
        traffic_note_tick(traffic);
        priority_begin_urgent();
        route_dispatch(exchange);
        priority_end_urgent();
    } else if (exchange->queue && exchange->queue != &traffic->queues[QUEUE_CHANGES]) {
        traffic_run_behind_ticks(traffic, call_route, exchange);
    } else {
        route_dispatch(exchange);
    }
}

static status dispatch(server *server, request_reader *request, error *error) {
    size_t size = request_reader_body_size(request);
    work_queue *bodies = size ? traffic_body_queue(&server->traffic, size) : NULL;
    if (bodies)
        TRY(work_queue_enter(bodies, size, error));
    status status = server->stopping
                        ? FAIL(error, STATUS_BUSY, "stopping", "the daemon is stopping")
                        : request_reader_load_body(request, error);
    if (!status)
        run_route(&server->traffic, &request->exchange);
    request_reader_drop_body(request);
    if (bodies == &server->traffic.queues[QUEUE_LARGE_BODIES] ||
        request->exchange.spool.filed > LARGE_REPLY_BYTES)
        malloc_trim(0); /* else the heap keeps all that it took */
    if (bodies)
        work_queue_leave(bodies, size);
    return status;
}

static enum MHD_Result respond(server *server, struct MHD_Connection *connection,
                               request_reader *request) {
    exchange *exchange = &request->exchange;
    client *asker = client_of(connection);
    work_queue *work = traffic_work_queue(&server->traffic, exchange);
    error *refusal = &request->refusal;
    bool admitted = !refusal->status && !client_begin_work(asker, refusal) &&
                    !(work && work_queue_enter(work, 1, refusal));
    exchange->queue = admitted ? work : NULL;
    if (!admitted || dispatch(server, request, refusal))
        route_refuse(exchange, refusal);
    /* Before its route, only the file that a body waits in fails in these ways. */
    if (route_has(exchange, ROUTE_TICKS) &&
        (refusal->status == STATUS_NO_SPACE || refusal->status == STATUS_FAILED))
        health_note_unkept_tick(server->host, request_reader_body_size(request), refusal);
    if (route_has(exchange, ROUTE_TICKS) && (exchange->code == 500 || exchange->code == 507))
        retention_note_refused(server->host, exchange->numbers[0]);
    struct MHD_Response *response = response_create(exchange, &server->traffic, asker);
    if (exchange->queue)
        work_queue_leave(exchange->queue, 1);
    exchange->queue = NULL;
    if (exchange->stream.next && !exchange->takes_chunks)
        client_note_unframed(asker);
    host_meters(server->host)->replies[exchange->code % HTTP_CODES]++;
    client_note_reply(asker, exchange->code == 200 && route_has(exchange, ROUTE_TICKS));
    enum MHD_Result queued = MHD_queue_response(connection, exchange->code, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *data,
                              size_t *size, void **state) {
    server *serving = context;
    request_reader *request = *state;
    if (!request) {
        exchange start = {
            serving->host,           &serving->stopping,
            .guard = serving->guard, .cookie_name = serving->cookie_name,
            .method = method,        .takes_chunks = !text_equal(version, MHD_HTTP_VERSION_1_0)};
        client_note_headers(client_of(connection));
        *state = request = request_reader_create(start, connection, url);
        return request_reader_is_hopeless(request, connection)
                   ? respond(serving, connection, request)
                   : MHD_YES;
    }
    size_t given = *size;
    if (!given)
        return respond(serving, connection, request);
    *size = 0;
    client_note_body(client_of(connection), given);
    return request_reader_add(request, data, given) ? MHD_YES : MHD_NO;
}

static void complete(void *unused, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode why) {
    (void)unused;
    if (why == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        client_note_idle(client_of(connection));
    else
        client_note_cut(client_of(connection));
    request_reader *request = *state;
    if (request && request->exchange.afterwards)
        request->exchange.afterwards(&request->exchange);
    if (request)
        request_reader_destroy(request);
    *state = NULL;
}

status server_listen(const listen_address *address, server **out, error *error) {
    listen_address bound = *address;
    socklen_t size = address->any.sa_family == AF_INET ? sizeof bound.v4 : sizeof bound.v6;
    int listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        setsockopt(listener, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int)) ||
        bind(listener, &address->any, size) || listen(listener, SOMAXCONN) ||
        getsockname(listener, &bound.any, &size)) {
        error_set(error, STATUS_FAILED, errno == EADDRINUSE ? "port_in_use" : "cannot_listen",
                  "can't listen on %s:%u: %s", address->host, ntohs(address->v4.sin_port),
                  strerror(errno));
        if (listener >= 0)
            close(listener);
        return STATUS_FAILED;
    }
    server *made = *out = NEW(server);
    made->socket = listener;
    made->port = ntohs(bound.v4.sin_port); /* which is in the same place for both families */
    snprintf(made->cookie_name, sizeof made->cookie_name, "muster_%u", made->port);
    traffic_init(&made->traffic);
    return STATUS_OK;
}

unsigned server_port(const server *server) {
    return server->port;
}

status server_start(server *server, host *host, guard *guard, int64_t timeout_seconds,
                    error *error) {
    server->host = host;
    server->guard = guard;
    server->clients = client_list_create(MIN(timeout_seconds, INT32_MAX) * 1000000);
    /* The client list keeps the limit. The library also counts connections that are on their way
     * out. */
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL |
            MHD_USE_ITC,
        0, NULL, NULL, handle, server, MHD_OPTION_LISTEN_SOCKET, server->socket,
        MHD_OPTION_CONNECTION_LIMIT, 4U * CONNECTIONS_MAX, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_SECONDS, MHD_OPTION_UNESCAPE_CALLBACK, leave_escaped, NULL,
        MHD_OPTION_NOTIFY_CONNECTION, note_connection, server, MHD_OPTION_NOTIFY_COMPLETED,
        complete, NULL, MHD_OPTION_END);
    if (!server->daemon)
        return FAIL(error, STATUS_FAILED, "cannot_listen", "can't start the HTTP server");
    server->socket = -1;
    return STATUS_OK;
}

void server_tend(server *server) {
    client_list_sweep(server->clients);
    bool held = store_log_is_held(host_store(server->host));
    if (held && !server->log_was_held)
        log_at(LOG_WARNING,
               "another program keeps a read of the store open, so the write-ahead log can't be "
               "emptied; at --max-log, writes are refused until that read ends");
    if (!held && server->log_was_held)
        log_at(LOG_INFO, "the write-ahead log is no longer held");
    server->log_was_held = held;
}

void server_stop(server *server) {
    if (!server)
        return;
    server->stopping = true;
    if (server->daemon) {
        client_list_stop(server->clients);
        MHD_stop_daemon(server->daemon);
    }
    if (server->socket >= 0)
        close(server->socket);
    client_list_destroy(server->clients);
    traffic_free(&server->traffic);
    free(server);
}
