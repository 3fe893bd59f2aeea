#include "http/server/response_writer.h"

#include "http/server/dispatch.h"
#include "os/log.h"
#include "store/sqlite/scratch.h"

#include <unistd.h>

enum {
    BLOCK_BYTES = 64 << 10,
    KEPT_MAX_BYTES = 1 << 20, /* of a stream's buffer, from one slice to the next */
    POLL_US = 25000,
};

/* A streamed body. It outlives its request. */
typedef struct {
    body_stream stream;
    const atomic_bool *stopping;
    traffic *traffic;
    const client *client;
    buffer ready;
    size_t sent;
} outflow;

typedef struct {
    const body_stream *stream;
    buffer *out;
    bool *ended;
    error *error;
    status status;
} slice_call;

static void call_stream(void *context) {
    slice_call *call = context;
    call->status = call->stream->next(call->stream->context, call->out, call->ended, call->error);
}

/* A live stream's slices are many and brief. */
static status take_slice(traffic *traffic, slice_call call) {
    if (call.stream->is_idle)
        call_stream(&call);
    else
        traffic_run_behind_ticks(traffic, call_stream, &call);
    return call.status;
}

static status make_slice(outflow *flow, bool *ended, error *error) {
    if (flow->stream.is_idle && flow->stream.is_idle(flow->stream.context)) {
        nanosleep(&(struct timespec){0, POLL_US * 1000L}, NULL);
        return STATUS_OK;
    }
    work_queue *slices = &flow->traffic->queues[QUEUE_STREAMS];
    TRY(work_queue_enter(slices, 1, error));
    status status =
        take_slice(flow->traffic, (slice_call){&flow->stream, &flow->ready, ended, error});
    work_queue_leave(slices, 1);
    return status;
}

static ssize_t read_outflow(void *context, uint64_t position, char *into, size_t room) {
    (void)position;
    outflow *flow = context;
    while (flow->sent == flow->ready.count) {
        error error;
        bool ended = false;
        if (flow->ready.capacity > KEPT_MAX_BYTES)
            array_free(flow->ready);
        flow->sent = flow->ready.count = 0;
        if (*flow->stopping || client_is_dropped(flow->client))
            return MHD_CONTENT_READER_END_WITH_ERROR;
        if (make_slice(flow, &ended, &error)) {
            log_at(LOG_WARNING, "a streamed reply was cut short: %s", error.message);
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

/* Writes the content, and then all of the stream. */
static status write_whole(exchange *exchange, traffic *traffic, FILE *file, error *error) {
    buffer *content = &exchange->content;
    for (bool ended = false; !ended;) {
        if (content->count && fwrite(content->items, 1, content->count, file) != content->count)
            return scratch_fail(error);
        if (*exchange->stopping)
            return FAIL(error, STATUS_BUSY, "stopping", "the daemon is stopping");
        content->count = 0;
        TRY(take_slice(traffic, (slice_call){&exchange->stream, content, &ended, error}));
    }
    return fflush(file) ? scratch_fail(error) : STATUS_OK;
}

static status send_file(FILE *file, struct MHD_Response **out, error *error) {
    int descriptor = dup(fileno(file));
    if (descriptor < 0)
        return scratch_fail(error);
    *out = memory_checked(MHD_create_response_from_fd64((uint64_t)ftello(file), descriptor));
    return STATUS_OK;
}

static status spill(exchange *exchange, traffic *traffic, struct MHD_Response **out, error *error) {
    FILE *file;
    TRY(scratch_open(&file, NULL, error));
    status status = write_whole(exchange, traffic, file, error);
    if (!status)
        status = send_file(file, out, error);
    fclose(file);
    return status;
}

/* Gives no response if the content is all in memory. */
static void finish_spool(exchange *exchange, struct MHD_Response **out) {
    spool *spool = &exchange->spool;
    error error;
    bool failed =
        spool_finish(spool, &error) || (spool->file && send_file(spool->file, out, &error));
    if (failed || *out)
        spool_clear(spool);
    if (failed)
        route_refuse(exchange, &error);
}

static struct MHD_Response *make_body(exchange *exchange, traffic *traffic, const client *client) {
    struct MHD_Response *response = NULL;
    error error;
    if (exchange->stream.costly) {
        status status = spill(exchange, traffic, &response, &error);
        exchange->stream.close(exchange->stream.context);
        exchange->stream = (body_stream){0};
        if (status) {
            exchange->disposition = NULL;
            route_refuse(exchange, &error);
        }
    } else if (!exchange->stream.next) {
        finish_spool(exchange, &response);
    }
    buffer content = exchange->content;
    exchange->content = (buffer){0};
    if (response) {
        array_free(content);
        return response;
    }
    if (!exchange->stream.next)
        return MHD_create_response_from_buffer(content.count, content.items, MHD_RESPMEM_MUST_FREE);
    outflow *flow = NEW(outflow);
    *flow = (outflow){exchange->stream, exchange->stopping, traffic, client, content, 0};
    return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_outflow, flow,
                                             close_outflow);
}

struct MHD_Response *response_create(exchange *exchange, traffic *traffic, const client *client) {
    struct MHD_Response *response = memory_checked(make_body(exchange, traffic, client));
    bool page = exchange->content_type && strncmp(exchange->content_type, "text/html", 9) == 0;
    bool live = exchange->stream.is_idle != NULL;
    bool asks = exchange->allowed_origin && text_equal(exchange->method, "OPTIONS");
    const char *headers[][2] = {
        {"Content-Type", exchange->content_type},
        /* The library ends even a HEAD's stream with a last chunk, which would spoil the next
           reply. */
        {"Connection",
         exchange->stream.next && text_equal(exchange->method, "HEAD") ? "close" : NULL},
        {"Allow", exchange->allow},
        {"Location", exchange->location},
        {"Content-Disposition", exchange->disposition},
        {"Set-Cookie", exchange->set_cookie},
        {"WWW-Authenticate", exchange->code == 401 ? "Bearer realm=\"Muster\"" : NULL},
        {"Retry-After", exchange->code == 503 ? "1" : NULL},
        {"Access-Control-Allow-Origin", exchange->allowed_origin},
        {"Access-Control-Allow-Headers", asks ? "Authorization, Content-Type" : NULL},
        {"Access-Control-Allow-Private-Network", asks ? "true" : NULL},
        {"Muster-Pruned", exchange->pruned},
        {"Muster-Behind", exchange->behind ? "true" : NULL},
        {"X-Accel-Buffering", live ? "no" : NULL}, /* else nginx waits for a buffer's worth */
        {"X-Content-Type-Options", "nosniff"},
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy",
         page ? "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
                "connect-src 'self'; "
                "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
              : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (headers[i][1])
            MHD_add_response_header(response, headers[i][0], headers[i][1]);
    return response;
}
