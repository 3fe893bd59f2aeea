/* Ticks that a client posts: checked whole, then each either played or answered from the record. */
#include "format/shape_json.h"
#include "history/history.h"
#include "run/live.h"
#include "run/same_content.h"
#include "run/senders.h"

#include <inttypes.h>

enum {
    ARENA_BODY_MAX_BYTES = 16 << 10 /* a larger body's tree is freed before its ticks are played */
};

static const shape ticks_shape = {LIST_OF(posted_tick_shape), .name = "ticks",
                                  .max = TICKS_A_REQUEST_MAX};

typedef struct {
    LIST(tick_input) ticks;
    bool single;
    buffer *replies; /* by tick; filled from the start for those that are sent again */
    document read;
} posting;

static status read_ticks(posting *job, const json_t *json, error *error) {
    status status;
    if ((job->single = !json_is_array(json))) {
        job->ticks.items = TAKE(&job->read.arena, tick_input, 1);
        job->ticks.count = 1;
        status = shape_read(json, document_home(&job->read), &posted_tick_shape, job->ticks.items,
                            error);
    } else {
        status = shape_read(json, document_home(&job->read), &ticks_shape, &job->ticks, error);
    }
    job->replies = TAKE(&job->read.arena, buffer, job->ticks.count);
    return status;
}

static status parse(posting *job, bytes body, error *error) {
    if (body.size <= ARENA_BODY_MAX_BYTES) {
        const json_t *small;
        TRY(json_parse_into(&job->read.arena, body, &small, error));
        return read_ticks(job, small, error);
    }
    json_t *large;
    TRY(json_parse(body, &large, error));
    status status = read_ticks(job, large, error);
    json_decref(large);
    return status;
}

static status find_reply(database *db, int64_t world, const tick_input *input, buffer *reply,
                         error *error) {
    world_entry known; /* as it is now, since pruning doesn't wait for a world's turn */
    TRY(database_run(db, "begin_read", NO_CELLS, error));
    TRY(catalogue_get(db, world, &known, error));
    if (input->tick < known.first_tick)
        return FAIL(error, STATUS_GONE, "pruned",
                    "tick %" PRId64 " was already played, but world %" PRId64
                    " doesn't have it or its reply; its first is %" PRId64,
                    input->tick, world, known.first_tick);
    journal_reader journal = {db, world};
    journal_entry entry;
    buffer sent = {0};
    bool same = false;
    shape_encode(&sent, &tick_input_shape, input);
    status status = journal_read(&journal, input->tick, &entry, error);
    if (!status)
        status = same_content(&tick_input_shape, entry.input, buffer_bytes(&sent), &same, error);
    array_free(sent);
    journal_reader_free(&journal);
    if (status)
        return status;
    if (!same)
        return FAIL(error, STATUS_CONFLICT, "tick_conflict",
                    "tick %" PRId64 " was already played, with other content", input->tick);
    json_t *recorded;
    TRY(history_reply(db, world, input->tick, &recorded, error));
    json_print(reply, recorded, false);
    json_decref(recorded);
    return STATUS_OK;
}

/* `*next` is the number that a new tick would get. */
static status check_one(live *live, tick_input *input, int64_t *next, buffer *reply, error *error) {
    if (!input->has_dt)
        input->dt =
            input->has_tick && !input->tick ? 0 : live->world->scenario.settings.tick_seconds;
    if (input->has_tick && input->tick <= live->world->tick) {
        database *db;
        TRY(store_borrow_reader(live->host->store, &db, error));
        status status = find_reply(db, live->id, input, reply, error);
        store_return_reader(live->host->store, db);
        return status;
    }
    if (live->entry.finished)
        return FAIL(error, STATUS_CONFLICT, "world_finished", "world %" PRId64 " is finished",
                    live->id);
    if (input->has_tick && input->tick != *next)
        return FAIL(error, STATUS_CONFLICT, "tick_out_of_order",
                    "expected tick %" PRId64 ", got %" PRId64, *next, input->tick);
    ++*next;
    return STATUS_OK;
}

static status play(live *live, posting *job, int64_t *next_tick, error *error) {
    TRY(live_load(live, error));
    int64_t next = *next_tick = live->world->tick + 1;
    for (uint32_t i = 0; i < job->ticks.count; i++) {
        status status = check_one(live, &job->ticks.items[i], &next, &job->replies[i], error);
        bool misnumbered = status == STATUS_CONFLICT || status == STATUS_GONE;
        if (misnumbered && job->ticks.items[i].has_tick)
            error_within(error, status, "tick");
        TRY(job->single || !misnumbered ? status : error_within_item(error, status, i));
    }
    uint32_t first = 0; /* that isn't sent again */
    while (first < job->ticks.count && job->replies[first].count)
        first++;
    if (first < job->ticks.count)
        TRY(senders_admit(live, job->ticks.items[first].has_tick, error));
    status status = STATUS_OK;
    uint32_t end = job->ticks.count;
    while (end && job->replies[end - 1].count)
        end--;
    for (uint32_t i = 0; !status && i + 1 < end; i++)
        if (!job->replies[i].count)
            status = live_play(live, &job->ticks.items[i], &job->replies[i], error);
    if (!status && end)
        status = live_play_last(live, &job->ticks.items[end - 1], &job->replies[end - 1], error);
    *next_tick = live->entry.tick + 1; /* a long array is committed in parts */
    return status;
}

/* The client is told of the refusal whether or not it can be noted. */
static void note_refusal(host *host, int64_t world, const error *refusal) {
    database *db;
    error ignored;
    host->meters.refusals++;
    if (!store_begin(host->store, &db, &ignored))
        store_end(host->store, catalogue_add_refusal(db, world, refusal, &ignored), &ignored);
}

static void join_replies(const posting *job, buffer *out) {
    put_raw(out, "[", !job->single);
    for (uint32_t i = 0; i < job->ticks.count; i++) {
        put_raw(out, ",", i > 0);
        put_raw(out, job->replies[i].items, job->replies[i].count);
    }
    put_raw(out, "]", !job->single);
}

status host_post_ticks(host *host, int64_t world, bytes body, buffer *reply, int64_t *next_tick,
                       error *error) {
    posting job = {.read.extensions = host->extensions};
    *next_tick = -1;
    status status = parse(&job, body, error);
    if (!status) {
        live *entered = host_enter(host, world);
        status = play(entered, &job, next_tick, error);
        host_leave(entered);
    }
    if (status == STATUS_BAD_INPUT || status == STATUS_CONFLICT || status == STATUS_TOO_LARGE)
        note_refusal(host, world, error);

    if (!status && reply)
        join_replies(&job, reply);
    for (uint32_t i = 0; i < job.ticks.count; i++)
        array_free(job.replies[i]);
    document_free(&job.read);
    return status;
}
