/* Feeding a fork the rest of its origin's journal.
 *
 * Execution numbers shift as soon as a decision differs, so an op that names one is rewritten to
 * name its request instead. It then ends whichever alike command its unit is running, if any. */
#include "run/fork.h"

#include "base/extension.h"
#include "engine/command/command_ops.h"
#include "format/shape_json.h"
#include "history/compare.h"
#include "run/expand.h"
#include "run/fork_start.h"

#include <inttypes.h>

enum {
    SLICE_TICKS = 64
};

typedef struct {
    int64_t tick;
    op_list ops;
} patch;

static const field patch_fields[] = {
    {FIELD(patch, tick, whole_shape), .fallback = -1,
     .help = "The first tick that may differ. The world's first, by default."},
    {FIELD(patch, ops, ops_shape), .help = "Applied on that tick, before its own."},
    {0},
};
const shape fork_patch_shape = {OBJECT("patch", patch, patch_fields),
                                .help = "What a fork changes."};

typedef struct {
    host *host;
    const fork_request *request;
    database *db;
    journal_reader journal;
    world_entry origin;
    document patch_home, tick_home;
    patch patch;
    int64_t id;
    bool differs;     /* its hashes have left the origin's */
    bool rebakes;     /* its obstacles have, so the origin's baked sectors won't do */
    bool game_driven; /* the origin was posted ops */
    int64_t completions;
} forking;

static status name_by_request(forking *job, int64_t tick, named_execution *named, bool took_effect,
                              error *error) {
    if (!named->has_execution)
        return STATUS_OK;
    rows found = database_rows(job->db, "fork_request",
                               CELLS(int_cell(job->request->origin), name_cell(named->unit),
                                     int_cell(tick), int_cell(named->execution)));
    named->execution = 0; /* so that one that missed in the origin can't hit here by chance */
    if (took_effect && rows_next(&found)) {
        names *table = &job->tick_home.names;
        request *alike = TAKE(&job->tick_home.arena, request, 1);
        *alike = (request){NULL,
                           names_add_text(table, rows_text(&found, 0)),
                           names_add_text(table, rows_text(&found, 2)),
                           rows_integer(&found, 1),
                           {(int32_t)rows_integer(&found, 3), (int32_t)rows_integer(&found, 4),
                            (int32_t)rows_integer(&found, 5)},
                           rows_cell(&found, 3).kind != CELL_NULL};
        *named = (named_execution){named->unit, .request = alike};
    }
    return rows_end(&found, error);
}

/* The origin's input for a tick, as the fork must have it. It is valid until the next call. */
static status read_tick(forking *job, int64_t tick, tick_input *input, uint64_t *hash,
                        error *error) {
    journal_entry entry;
    tick_reply reply;
    document_free(&job->tick_home);
    TRY(journal_read(&job->journal, tick, &entry, error));
    TRY(shape_decode_all(entry.input, document_home(&job->tick_home), &tick_input_shape, input,
                         error));
    *hash = entry.hash;
    if (input->ops.count)
        TRY(shape_decode_all(entry.reply, document_home(&job->tick_home), &tick_reply_shape, &reply,
                             error));
    for (uint32_t i = 0; i < input->ops.count && i < reply.results.count; i++) {
        const shape *op = input->ops.items[i].shape;
        bool took_effect = reply.results.items[i].result != RESULT_REJECTED;
        job->game_driven |= op != &bookmark_op.shape;
        job->completions += op == &complete_op.shape && took_effect;
        if (job->differs && (op == &complete_op.shape || op == &cancel_op.shape))
            TRY(name_by_request(job, tick, input->ops.items[i].settings, took_effect, error));
    }
    return STATUS_OK;
}

static status find_tick(forking *job, error *error) {
    const world_entry *origin = &job->origin;
    TRY(shape_read(job->request->patch, document_home(&job->patch_home), &fork_patch_shape,
                   &job->patch, error));
    TRY(catalogue_get(job->db, job->request->origin, &job->origin, error));
    if (origin->rules_version != RULES_VERSION)
        return FAIL(error, STATUS_UNAVAILABLE, "unknown_rules", "it needs rules version %" PRId64,
                    origin->rules_version);
    if (job->patch.tick < 0)
        job->patch.tick = origin->first_tick;
    status status = catalogue_check_kept(origin, job->request->origin, job->patch.tick, error);
    if (!status && job->patch.tick > origin->recorded_tick)
        status = REFUSE(error, "out_of_range",
                        "expected one of the world's ticks, which are %" PRId64 " to %" PRId64,
                        origin->first_tick, origin->recorded_tick);
    return error_within(error, status, "tick");
}

static status begin(forking *job, error *error) {
    TRY(find_tick(job, error));
    const op_list *changes = &job->patch.ops;
    tick_input input;
    job->differs = changes->count > 0;
    TRY(read_tick(job, job->patch.tick, &input, &(uint64_t){0}, error));
    if (input.finish && changes->count)
        return error_within(error,
                            REFUSE(error, "out_of_range",
                                   "that tick only finished the world; choose an earlier one"),
                            "tick");
    op_list ops = {TAKE(&job->tick_home.arena, choice, changes->count + input.ops.count), 0};
    EACH (op, *changes) {
        ops.items[ops.count++] = *op;
        job->rebakes |= obstacles_concern(op);
    }
    EACH (op, input.ops)
        ops.items[ops.count++] = *op;
    input.ops = ops;
    world *before = NULL;
    status status = fork_restore_before(job->host, job->db, job->request->origin, job->patch.tick,
                                        &before, error);
    if (!status && job->rebakes)
        status = expand_tick(before, &input, &job->tick_home.arena, error);
    if (!status)
        status = fork_start(job->host, job->db, job->request->origin, before, &input,
                            changes->count, &job->id, error);
    world_destroy(before);
    return status;
}

static status feed_slice(forking *job, live *fork, int64_t *tick, error *error) {
    TRY(live_load_open(fork, error));
    if (fork->world->tick != *tick)
        return FAIL(error, STATUS_CONFLICT, "tick_conflict",
                    "the fork was posted a tick while it was being made");
    for (int64_t last = MIN(*tick + SLICE_TICKS, job->origin.recorded_tick); *tick < last;) {
        tick_input input;
        uint64_t hash;
        TRY(read_tick(job, ++*tick, &input, &hash, error));
        TRY((job->rebakes ? live_play : live_play_baked)(fork, &input, NULL, error));
        job->differs |= fork->world->hash != hash;
    }
    return live_commit(fork, error);
}

/* The origin is read outside any transaction, and is compared with the fork from its first tick. */
static status check_origin(const forking *job, error *error) {
    return catalogue_check_still_kept(job->db, job->request->origin, job->patch.tick, error);
}

static status feed(forking *job, error *error) {
    const fork_request *request = job->request;
    int64_t tick = job->patch.tick;
    do {
        if (request->progress && !request->progress(request->context, tick - job->patch.tick,
                                                    job->origin.recorded_tick - job->patch.tick))
            return FAIL(error, STATUS_BUSY, "canceled", "the fork was given up at tick %" PRId64,
                        tick);
        live *fork = host_enter(job->host, job->id);
        status status = feed_slice(job, fork, &tick, error);
        if (status)
            live_discard(fork);
        host_leave(fork);
        TRY(status);
        TRY(check_origin(job, error));
    } while (tick < job->origin.recorded_tick);
    if (job->origin.finished)
        TRY(host_finish(job->host, job->id, false, error));
    TRY(host_await_facts(job->host, job->id, error));
    /* Last, so that a crash at any point before leaves nothing. */
    return store_run(job->host->store, "end_fork", CELLS(int_cell(job->id)), error);
}

static status describe(forking *job, json_t **out, error *error) {
    json_t *difference;
    int64_t matched = 0;
    TRY(database_integer(job->db, "fork_completions", CELLS(int_cell(job->id)), &matched, error));
    TRY(history_first_difference(job->db, job->request->origin, job->id, &difference, error));
    if (check_origin(job, error)) {
        json_decref(difference);
        return error->status;
    }
    json_t *note =
        job->game_driven && !json_is_null(difference)
            ? json_sprintf(
                  "A game drove this world, and its recorded positions and results can't react to "
                  "other orders. "
                  "From tick %" PRId64
                  " on, the fork shows what would have been decided, not what would have happened.",
                  json_integer_at(difference, "tick"))
            : json_null();
    json_t *extra = json_pack("{sI sb so s{sI sI} so}", "origin_id",
                              (json_int_t)job->request->origin, "game_driven", job->game_driven,
                              "note", note, "completions", "recorded", (json_int_t)job->completions,
                              "matched", (json_int_t)matched, "first_difference", difference);
    status status = history_world(job->db, job->id, out, error);
    if (!status)
        json_object_update(*out, extra);
    json_decref(extra);
    return status;
}

static void discard(const forking *job) {
    if (host_delete_world(job->host, job->id, &(error){0}))
        host_abandon_world(job->host, job->id);
}

status host_fork(host *host, const fork_request *request, json_t **out, error *cause) {
    static const extensions none = {0};
    forking job = {host, request, .patch_home.extensions = host->extensions,
                   .tick_home.extensions = host->extensions ? host->extensions : &none};
    TRY(host_await_facts(host, request->origin, cause)); /* or the fork would end early */
    TRY(store_borrow_reader(host->store, &job.db, cause));
    job.journal = (journal_reader){job.db, request->origin};
    status status = begin(&job, cause);
    if (!status && ((status = feed(&job, cause)) || (status = describe(&job, out, cause))))
        discard(&job);
    error gone;
    if (status == STATUS_DAMAGED && check_origin(&job, &gone) &&
        (gone.status == STATUS_NOT_FOUND || gone.status == STATUS_GONE))
        status = (*cause = gone).status; /* it was deleted or pruned meanwhile */
    store_return_reader(host->store, job.db);
    journal_reader_free(&job.journal);
    document_free(&job.patch_home);
    document_free(&job.tick_home);
    return status;
}
