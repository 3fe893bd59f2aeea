/* Ticks that a client posts: checked whole, then each either played or answered from the record.
 *
 * Only one tick at a time is held as structs. An array's others wait in their encoding, which is
 * smaller than their JSON, and each reply is spooled as it is made. */
#include "format/json_scan.h"
#include "format/shape_json.h"
#include "history/common/history.h"
#include "host/live.h"
#include "host/same_content.h"
#include "host/senders.h"

#include <inttypes.h>

static const shape ticks_shape = {LIST_OF(posted_tick_shape), .name = "ticks",
                                  .max = TICKS_A_REQUEST_MAX};

typedef struct {
    int64_t number; /* or -1 if it gives none */
    uint32_t end;   /* of its encoding */
    bool repeated;  /* it was played before */
} posted;

typedef struct {
    ARRAY(posted) ticks;
    bool single;
    buffer encoded;
    tick_input input; /* one of them, which lives in `read` */
    document read;
} tick_post;

static void note_tick(tick_post *post) {
    array_push(post->ticks,
               (posted){post->input.has_tick ? post->input.tick : -1, post->encoded.count});
}

typedef struct {
    tick_post *post;
    error *error;
} array_reader;

static status read_item(const datum *item, void *context) {
    const array_reader *reader = context;
    tick_post *post = reader->post;
    document_free(&post->read);
    status status = shape_read_datum(item, 1, document_home(&post->read), &posted_tick_shape,
                                     &post->input, reader->error);
    TRY(error_within_item(reader->error, status, item->index));
    shape_encode(&post->encoded, &posted_tick_shape, &post->input);
    note_tick(post);
    return STATUS_OK;
}

static status read_ticks(tick_post *post, datum given, error *error) {
    if ((post->single = given.kind != DATUM_LIST)) {
        TRY(shape_read_datum(&given, 0, document_home(&post->read), &posted_tick_shape,
                             &post->input, error));
        note_tick(post);
        return STATUS_OK;
    }
    TRY(shape_check_count(&ticks_shape, given.count, error));
    return given.each(&given, read_item, &(array_reader){post, error});
}

static status parse(tick_post *post, bytes body, error *error) {
    arena home = {0};
    json_t *tree = NULL;
    const datum *scanned = json_scan(&home, body);
    status status = scanned ? STATUS_OK : json_parse_in_pieces(&home, body, &tree, error);
    if (!status)
        status = read_ticks(post, scanned ? *scanned : json_datum(tree), error);
    json_decref(tree);
    arena_free(&home);
    return status;
}

/* Makes one of the ticks `input`, with its `dt`. */
static status take_up(const live *live, tick_post *post, uint32_t index, error *error) {
    tick_input *input = &post->input;
    if (!post->single) {
        uint32_t start = index ? post->ticks.items[index - 1].end : 0;
        document_free(&post->read);
        TRY(shape_decode_all(
            (bytes){post->encoded.items + start, post->ticks.items[index].end - start},
            document_home(&post->read), &posted_tick_shape, input, error));
    }
    if (!input->has_dt)
        input->dt = input->has_tick && !input->tick ? 0 : live->world->settings.tick_seconds;
    return STATUS_OK;
}

static status check_repeat(database *db, int64_t world, const tick_input *input, error *error) {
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
    return STATUS_OK;
}

/* `*next` is the number that a new tick would get. */
static status check_one(live *live, tick_post *post, uint32_t index, int64_t *next, error *error) {
    posted *tick = &post->ticks.items[index];
    if ((tick->repeated = tick->number >= 0 && tick->number <= live->world->tick)) {
        database *db;
        TRY(take_up(live, post, index, error));
        TRY(store_apply_backlog(live->host->store, live->id, error));
        TRY(store_borrow_reader_for(live->host->store, NO_WORLD, &db, error));
        status status = check_repeat(db, live->id, &post->input, error);
        store_return_reader(live->host->store, db);
        return status;
    }
    if (live->entry.finished)
        return FAIL(error, STATUS_CONFLICT, "world_finished", "world %" PRId64 " is finished",
                    live->id);
    if (tick->number >= 0 && tick->number != *next)
        return FAIL(error, STATUS_CONFLICT, "tick_out_of_order",
                    "expected tick %" PRId64 ", got %" PRId64, *next, tick->number);
    ++*next;
    return STATUS_OK;
}

static status repeat_reply(live *live, int64_t tick, buffer *reply, error *error) {
    database *db;
    json_t *recorded = NULL;
    TRY(store_borrow_reader_for(live->host->store, NO_WORLD, &db, error));
    status status = database_run(db, "begin_read", NO_CELLS, error);
    if (!status && !(status = history_reply(db, live->id, tick, &recorded, error)))
        json_print(reply, recorded, false);
    store_return_reader(live->host->store, db);
    json_decref(recorded);
    return status;
}

/* `last` is the index of the last tick that is new. */
static status answer_one(live *live, tick_post *post, uint32_t index, uint32_t last, buffer *reply,
                         error *cause) {
    const posted *tick = &post->ticks.items[index];
    if (!tick->repeated) {
        TRY(take_up(live, post, index, cause));
        return (index == last ? live_play_last : live_play)(live, &post->input, reply, cause);
    }
    status status = repeat_reply(live, tick->number, reply, cause);
    if (status && index < last) /* no tick may be left played but uncommitted */
        live_commit(live, &(error){0});
    return status;
}

static status answer(live *live, tick_post *post, spool *reply, error *error) {
    uint32_t last = 0;
    for (uint32_t i = 0; i < post->ticks.count; i++)
        last = post->ticks.items[i].repeated ? last : i;
    put_raw(reply->text, "[", !post->single);
    for (uint32_t i = 0; i < post->ticks.count; i++) {
        put_raw(reply->text, ",", i > 0);
        spool_drain(reply);
        status status = answer_one(live, post, i, last, reply->text, error);
        bool its_fault = status == STATUS_BAD_INPUT || status == STATUS_TOO_LARGE;
        TRY(its_fault && !post->single ? error_within_item(error, status, i) : status);
    }
    put_raw(reply->text, "]", !post->single);
    return STATUS_OK;
}

static status play(live *live, tick_post *post, spool *reply, int64_t *next_tick, error *error) {
    TRY(live_load(live, error));
    TRY(live_check_untaped(live, error));
    int64_t next = *next_tick = live->world->tick + 1;
    for (uint32_t i = 0; i < post->ticks.count; i++) {
        status status = check_one(live, post, i, &next, error);
        bool misnumbered = status == STATUS_CONFLICT || status == STATUS_GONE;
        if (misnumbered && post->ticks.items[i].number >= 0)
            error_within(error, status, "tick");
        TRY(post->single || !misnumbered ? status : error_within_item(error, status, i));
    }
    uint32_t first = 0; /* that isn't sent again */
    while (first < post->ticks.count && post->ticks.items[first].repeated)
        first++;
    if (first < post->ticks.count)
        TRY(senders_admit(live, post->ticks.items[first].number >= 0, error));
    status status = answer(live, post, reply, error);
    *next_tick = live->entry.tick + 1; /* a long array is committed in parts */
    return status;
}

void host_note_refusal(host *host, int64_t world, const error *refusal) {
    database *db;
    error ignored;
    host->meters.refusals++;
    if (!store_begin(host->store, &db, &ignored))
        store_end(host->store, catalogue_add_refusal(db, world, refusal, &ignored), &ignored);
}

status host_post_ticks(host *host, int64_t world, bytes body, spool *reply, int64_t *next_tick,
                       error *error) {
    tick_post post = {.read.extensions = host->extensions};
    *next_tick = -1;
    status status = parse(&post, body, error);
    if (!status) {
        live *entered = host_enter(host, world);
        status = play(entered, &post, reply, next_tick, error);
        if (entered->committed)
            store_rely_on_commits(host->store);
        entered->committed = false;
        host_leave(entered);
    }
    if (status == STATUS_BAD_INPUT || status == STATUS_CONFLICT || status == STATUS_TOO_LARGE)
        host_note_refusal(host, world, error);
    array_free(post.ticks);
    array_free(post.encoded);
    document_free(&post.read);
    return status;
}
