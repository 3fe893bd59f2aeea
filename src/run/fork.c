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
    host *host;
    const fork_request *request;
    database *db;
    journal_reader journal;
    world_entry origin;
    document tick_home;
    tick_reply reply; /* the origin's, to the tick that was last read */
    fork_edits edits;
    int64_t id;
    bool differs; /* its hashes have left the origin's */
    bool rebakes; /* its obstacles have, so the origin's baked sectors won't do */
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
    document_free(&job->tick_home);
    TRY(journal_read(&job->journal, tick, &entry, error));
    TRY(shape_decode_all(entry.input, document_home(&job->tick_home), &tick_input_shape, input,
                         error));
    *hash = entry.hash;
    job->reply = (tick_reply){0};
    if (input->ops.count)
        TRY(shape_decode_all(entry.reply, document_home(&job->tick_home), &tick_reply_shape,
                             &job->reply, error));
    for (uint32_t i = 0; i < input->ops.count && i < job->reply.results.count; i++) {
        const shape *op = input->ops.items[i].shape;
        bool took_effect = job->reply.results.items[i].result != RESULT_REJECTED;
        job->completions += op == &complete_op.shape && took_effect;
        if (job->differs && (op == &complete_op.shape || op == &cancel_op.shape))
            TRY(name_by_request(job, tick, input->ops.items[i].settings, took_effect, error));
    }
    return STATUS_OK;
}

static status find_tick(forking *job, error *error) {
    const world_entry *origin = &job->origin;
    TRY(shape_read(job->request->patch, document_home(&job->edits.home), &fork_patch_shape,
                   &job->edits.patch, error));
    TRY(catalogue_get(job->db, job->request->origin, &job->origin, error));
    if (job->edits.patch.tick < 0)
        job->edits.patch.tick = origin->first_tick;
    status status =
        catalogue_check_kept(origin, job->request->origin, job->edits.patch.tick, error);
    if (!status && job->edits.patch.tick > origin->recorded_tick)
        status = REFUSE(error, "out_of_range",
                        "expected one of the world's ticks, which are %" PRId64 " to %" PRId64,
                        origin->first_tick, origin->recorded_tick);
    return error_within(error, status, "tick");
}

static status begin(forking *job, error *error) {
    const fork_edits *edits = &job->edits;
    int64_t origin = job->request->origin;
    TRY(find_tick(job, error));
    job->edits.of_fork = job->origin.fork_tick >= 0;
    TRY(fork_edits_prepare(&job->edits, job->db, origin, job->request->scenario, error));
    tick_input input;
    int64_t tick = edits->patch.tick;
    int64_t rules = job->request->scenario ? RULES_VERSION : job->origin.rules_version;
    job->differs = edits->ops.count || rules != job->origin.rules_version;
    TRY(read_tick(job, tick, &input, &(uint64_t){0}, error));
    if (input.finish && edits->ops.count)
        return error_within(error,
                            REFUSE(error, "out_of_range",
                                   "that tick only finished the world; choose an earlier one"),
                            "tick");
    EACH (op, edits->ops)
        job->rebakes |= obstacles_concern(op);
    uint32_t earlier_patch =
        tick == job->origin.fork_tick ? (uint32_t)MIN(job->origin.patched_ops, input.ops.count) : 0;
    fork_beginning first = {origin, rules, &input, edits,
                            fork_edits_insert(edits, &input, earlier_patch, &job->tick_home.arena)};
    world *before = NULL;
    status status = fork_restore_before(job->host, job->db, origin, tick, &before, error);
    if (!status && job->rebakes)
        status = expand_tick(before, &input, &job->tick_home.arena, error);
    if (!status)
        status = fork_start(job->host, job->db, before, &first, &job->id, error);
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
        TRY(fork_edits_renew(&job->edits, *tick, &input.ops, &job->reply, &job->tick_home, error));
        TRY((job->rebakes ? live_play : live_play_baked)(fork, &input, NULL, error));
        job->differs |= fork->world->hash != hash;
    }
    return live_commit(fork, error);
}

/* The origin is read outside any transaction, and is compared with the fork from its first tick. */
static status check_origin(const forking *job, error *error) {
    return catalogue_check_still_kept(job->db, job->request->origin, job->edits.patch.tick, error);
}

static status feed(forking *job, error *error) {
    const fork_request *request = job->request;
    int64_t tick = job->edits.patch.tick;
    do {
        if (request->progress &&
            !request->progress(request->context, tick - job->edits.patch.tick,
                               job->origin.recorded_tick - job->edits.patch.tick))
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
    return host_await_facts(job->host, job->id, error);
}

/* Adds what the fork changed to `about`, and only then makes it a world like any other, so that a
 * crash at any point before leaves nothing. */
static status conclude(forking *job, json_t *about, error *error) {
    int64_t matched = 0;
    TRY(database_integer(job->db, "fork_completions", CELLS(int_cell(job->id)), &matched, error));
    TRY(history_put_difference(job->db, job->request->origin, job->id, about, error));
    TRY(check_origin(job, error));
    json_object_update_new(
        about, json_pack("{sI s{sI sI} sO so?}", "origin_id", (json_int_t)job->request->origin,
                         "completions", "recorded", (json_int_t)job->completions, "matched",
                         (json_int_t)matched, "replaced", job->edits.replaced, "scenario",
                         job->edits.today ? fork_scenario_describe(job->edits.today) : NULL));
    const json_t *difference = json_object_get(about, "first_difference");
    int64_t diverged =
        MIN(job->origin.diverged_tick,
            json_is_null(difference) ? INT64_MAX : json_integer_at(difference, "tick"));
    return store_run(job->host->store, "end_fork",
                     CELLS(int_cell(job->id), int_cell_if(diverged < INT64_MAX, diverged)), error);
}

static status describe(forking *job, json_t **out, error *error) {
    json_t *about = json_object();
    status status = conclude(job, about, error);
    if (!status && !(status = history_world(job->db, job->id, out, error)))
        json_object_update(*out, about);
    json_decref(about);
    return status;
}

static void discard(const forking *job) {
    if (host_delete_world(job->host, job->id, &(error){0}))
        host_abandon_world(job->host, job->id);
}

status host_fork(host *host, const fork_request *request, json_t **out, error *cause) {
    static const extensions none = {0};
    forking job = {host, request, .edits.home.extensions = host->extensions,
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
    fork_edits_free(&job.edits);
    document_free(&job.tick_home);
    return status;
}
