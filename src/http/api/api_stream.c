/* A world's events, live, as server-sent events. They are read from the journal, so a client that
 * is slow or away misses nothing, and costs the world nothing.
 *
 * An EventSource always reconnects, with the last id that it heard. So the stream tells its place
 * at once and with each heartbeat, and `end` has an id that lies past the last tick. */
#include "engine/state/facts.h"
#include "format/shape_json.h"
#include "http/common/route.h"
#include "os/clock.h"
#include "store/worlds/catalogue.h"
#include "store/worlds/journal.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    HEARTBEAT_US = 5000000,   /* a client that has gone is noticed only by writing to it */
    READ_INTERVAL_US = 20000, /* however often the store changes */
    SLICE_TICKS = 256,
    SLICE_BYTES = 64 << 10,
    WHOLE_TICK_SEQ = 999999999, /* in an id: after every event of its tick */
};

typedef struct {
    store *store;
    int64_t world;
    int64_t tick, seq; /* the next event to send */
    int64_t quiet_since_us, read_us;
    uint64_t version; /* of the store, when it was last read */
    bool caught_up, said_end;
} event_stream;

static void put_line(buffer *out, const char *line) {
    put_raw(out, line, strlen(line));
}

static void put_id(buffer *out, int64_t tick, int64_t seq) {
    char line[64];
    snprintf(line, sizeof line, "id: %" PRId64 "-%" PRId64 "\n", tick, seq);
    put_line(out, line);
}

/* With no data, it is no event. Nothing comes before tick 0, which only `from` can ask for. */
static void put_heartbeat(const event_stream *stream, buffer *out) {
    put_line(out, ":\n");
    if (stream->seq)
        put_id(out, stream->tick, stream->seq - 1);
    else if (stream->tick)
        put_id(out, stream->tick - 1, WHOLE_TICK_SEQ);
    put_line(out, "\n");
}

static status put_events(event_stream *stream, journal_reader *journal, buffer *out, error *error) {
    journal_entry entry;
    tick_reply reply;
    document read = {0};
    TRY(journal_read(journal, stream->tick, &entry, error));
    status status =
        shape_decode_all(entry.reply, document_home(&read), &tick_reply_shape, &reply, error);
    /* A slow client holds its slice, so a huge tick is sent in several. Each decodes it again. */
    size_t most = MAX(entry.reply.size, SLICE_BYTES);
    for (; !status && stream->seq < reply.events.count && out->count < most; stream->seq++) {
        json_t *told = shape_write_whole(&event_shape, &reply.events.items[stream->seq]);
        json_object_update_new(told, json_pack("{sI sI sI}", "world_id", (json_int_t)stream->world,
                                               "tick", (json_int_t)stream->tick, "seq",
                                               (json_int_t)stream->seq));
        put_id(out, stream->tick, stream->seq);
        put_line(out, "data: ");
        json_print(out, told, false);
        put_line(out, "\n\n");
        json_decref(told);
    }
    document_free(&read);
    if (status || stream->seq >= reply.events.count) {
        stream->tick++;
        stream->seq = 0;
    }
    return status;
}

/* The reply is 200 already, so its last event carries the problem. */
static status say_pruned(event_stream *stream, buffer *out, const error *gone) {
    json_t *told =
        json_pack("{ss si ss so}", "type", "pruned", "status", (int)exchange_code_for(gone->status),
                  "code", gone->code, "detail", json_text(gone->message));
    put_line(out, "event: pruned\ndata: ");
    json_print(out, told, false);
    put_line(out, "\n\n");
    json_decref(told);
    stream->said_end = true;
    return STATUS_OK;
}

static status read_more(event_stream *stream, database *db, buffer *out, error *error) {
    world_entry known = {.tick = -1, .finished = true}; /* as it is once deleted */
    status status = catalogue_get(db, stream->world, &known, error);
    if (!status)
        status = catalogue_check_kept(&known, stream->world, stream->tick, error);
    if (status == STATUS_GONE)
        return say_pruned(stream, out, error);
    status = status == STATUS_NOT_FOUND ? STATUS_OK : status;
    journal_reader journal = {db, stream->world};
    for (int64_t last = MIN(known.tick, stream->tick + SLICE_TICKS);
         !status && stream->tick <= last && out->count < SLICE_BYTES;)
        status = put_events(stream, &journal, out, error);
    journal_reader_free(&journal);
    stream->caught_up = stream->tick > known.tick;
    if ((stream->said_end = stream->caught_up && known.finished)) {
        put_line(out, "event: end\n");
        put_id(out, stream->tick, 0);
        put_line(out, "data: {\"type\":\"end\"}\n\n");
    }
    return status;
}

static status next_events(void *context, buffer *out, bool *ended, error *error) {
    event_stream *stream = context;
    if ((*ended = stream->said_end))
        return STATUS_OK;
    database *db;
    stream->version = store_version(stream->store);
    stream->read_us = clock_steady_us();
    TRY(store_borrow_reader_for(stream->store, stream->world, &db, error));
    status status = database_run(db, "begin_read", NO_CELLS, error);
    if (!status)
        status = read_more(stream, db, out, error);
    store_return_reader(stream->store, db);
    if (!status && out->count) /* an event that has been sent can't be taken back */
        status = store_sync(stream->store, error);
    if (!out->count && clock_steady_us() - stream->quiet_since_us > HEARTBEAT_US)
        put_heartbeat(stream, out);
    if (out->count)
        stream->quiet_since_us = clock_steady_us();
    return status;
}

static bool is_idle(void *context) {
    const event_stream *stream = context;
    int64_t now_us = clock_steady_us();
    if (!stream->caught_up || stream->said_end || now_us - stream->quiet_since_us > HEARTBEAT_US)
        return false;
    return stream->version == store_version(stream->store) ||
           now_us - stream->read_us < READ_INTERVAL_US;
}

static status find_start(exchange *exchange, const world_entry *known, event_stream *stream,
                         error *error) {
    const char *from = exchange_parameter(exchange, "from"), *last = exchange->last_event_id;
    cell tick = int_cell(known->tick + 1), seq = int_cell(-1);
    if (last && *last) {
        const char *dash = strchr(last, '-');
        if (!dash ||
            parameter_read(
                (parameter){"", arena_text(&exchange->arena, last, (size_t)(dash - last))},
                &whole_shape, NULL, &tick, error) ||
            parameter_read((parameter){"", dash + 1}, &whole_shape, NULL, &seq, error))
            return REFUSE(error, "bad_header",
                          "Last-Event-ID: expected the id of an earlier event, such as 12-0");
    } else if (from) {
        TRY(parameter_read((parameter){"from", from}, &whole_shape, NULL, &tick, error));
    }
    bool tick_is_over = seq.integer == WHOLE_TICK_SEQ;
    stream->tick = tick.integer + tick_is_over;
    stream->seq = tick_is_over ? 0 : seq.integer + 1;
    if (stream->tick < known->first_tick || (known->finished && stream->tick > known->tick + 1))
        return catalogue_refuse_tick(known, stream->world, stream->tick, error);
    return STATUS_OK;
}

status api_stream(exchange *exchange, error *error) {
    event_stream start = {host_store(exchange->host), exchange->numbers[0],
                          .quiet_since_us = clock_steady_us()};
    world_entry known;
    database *db;
    TRY(store_borrow_reader(start.store, &db, error));
    TRY(exchange_read_end(exchange, db, catalogue_get(db, start.world, &known, error)));
    TRY(find_start(exchange, &known, &start, error));
    if (known.finished && start.tick > known.tick && start.seq) {
        exchange->code = 204; /* it has heard `end`, and this stops it from asking again */
        return STATUS_OK;
    }
    exchange->code = 200;
    exchange->content_type = "text/event-stream";
    put_heartbeat(&start, &exchange->content);
    exchange->stream =
        (body_stream){next_events, free, memcpy(NEW(event_stream), &start, sizeof start), is_idle};
    return STATUS_OK;
}
