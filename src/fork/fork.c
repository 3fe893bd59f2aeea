/* Feeding a fork the rest of its origin's journal.
 *
 * Execution numbers shift as soon as a decision differs, so an op that names one is rewritten to
 * name its request instead. It then ends whichever alike command its unit is running, if any. */
#include "fork/fork.h"

#include "engine/command/command_ops.h"
#include "fork/fork_start.h"
#include "format/shape_json.h"
#include "history/checks/compare.h"
#include "host/expand.h"
#include "schema/extension.h"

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
} fork_maker;

static status name_by_request(fork_maker *maker, int64_t tick, named_execution *named,
                              bool took_effect, error *error) {
    if (!named->has_execution)
        return STATUS_OK;
    rows found = database_rows(maker->db, "fork_request",
                               CELLS(int_cell(maker->request->origin), name_cell(named->unit),
                                     int_cell(tick), int_cell(named->execution)));
    named->execution = 0; /* so that one that missed in the origin can't hit here by chance */
    if (took_effect && rows_next(&found)) {
        names *table = &maker->tick_home.names;
        request *alike = TAKE(&maker->tick_home.arena, request, 1);
        *alike = (request){NULL,
                           names_add_text(table, rows_text(&found, "command")),
                           names_add_text(table, rows_text(&found, "target")),
                           rows_integer(&found, "variant"),
                           rows_point(&found),
                           rows_cell(&found, "x").kind != CELL_NULL};
        *named = (named_execution){named->unit, .request = alike};
    }
    return rows_end(&found, error);
}

/* The origin's input for a tick, as the fork must have it. It is valid until the next call. */
static status read_tick(fork_maker *maker, int64_t tick, tick_input *input, uint64_t *hash,
                        error *error) {
    journal_entry entry;
    document_free(&maker->tick_home);
    TRY(journal_read(&maker->journal, tick, &entry, error));
    TRY(shape_decode_all(entry.input, document_home(&maker->tick_home), &tick_input_shape, input,
                         error));
    *hash = entry.hash;
    maker->reply = (tick_reply){0};
    if (input->ops.count)
        TRY(shape_decode_all(entry.reply, document_home(&maker->tick_home), &tick_reply_shape,
                             &maker->reply, error));
    for (uint32_t i = 0; i < input->ops.count && i < maker->reply.results.count; i++) {
        const shape *op = input->ops.items[i].shape;
        bool took_effect = maker->reply.results.items[i].result != RESULT_REJECTED;
        maker->completions += op == &complete_op.shape && took_effect;
        if (maker->differs && (op == &complete_op.shape || op == &cancel_op.shape))
            TRY(name_by_request(maker, tick, input->ops.items[i].settings, took_effect, error));
    }
    return STATUS_OK;
}

static status find_tick(fork_maker *maker, error *error) {
    const world_entry *origin = &maker->origin;
    TRY(shape_read(maker->request->patch, document_home(&maker->edits.home), &fork_patch_shape,
                   &maker->edits.patch, error));
    TRY(catalogue_get(maker->db, maker->request->origin, &maker->origin, error));
    if (maker->edits.patch.tick < 0)
        maker->edits.patch.tick = origin->first_tick;
    status status =
        catalogue_check_kept(origin, maker->request->origin, maker->edits.patch.tick, error);
    if (!status && maker->edits.patch.tick > origin->recorded_tick)
        status = REFUSE(error, "out_of_range",
                        "expected one of the world's ticks, which are %" PRId64 " to %" PRId64,
                        origin->first_tick, origin->recorded_tick);
    return error_within(error, status, "tick");
}

static status begin(fork_maker *maker, error *error) {
    const fork_edits *edits = &maker->edits;
    int64_t origin = maker->request->origin;
    TRY(find_tick(maker, error));
    maker->edits.of_fork = maker->origin.fork_tick >= 0;
    TRY(fork_edits_prepare(&maker->edits, maker->db, origin, maker->request->scenario, error));
    tick_input input;
    int64_t tick = edits->patch.tick;
    int64_t rules = maker->request->scenario ? RULES_VERSION : maker->origin.rules_version;
    maker->differs = edits->ops.count || rules != maker->origin.rules_version;
    TRY(read_tick(maker, tick, &input, &(uint64_t){0}, error));
    if (input.finish && edits->ops.count)
        return error_within(error,
                            REFUSE(error, "out_of_range",
                                   "that tick only finished the world; choose an earlier one"),
                            "tick");
    EACH (op, edits->ops)
        maker->rebakes |= obstacles_concern(op);
    uint32_t earlier_patch = tick == maker->origin.fork_tick
                                 ? (uint32_t)MIN(maker->origin.patched_ops, input.ops.count)
                                 : 0;
    fork_beginning first = {
        origin, rules, &input, edits,
        fork_edits_insert(edits, &input, earlier_patch, &maker->tick_home.arena)};
    world *before = NULL;
    status status = fork_restore_before(maker->host, maker->db, origin, tick, &before, error);
    if (!status && maker->rebakes)
        status = expand_tick(before, &input, &maker->tick_home.arena, error);
    if (!status)
        status = fork_start(maker->host, maker->db, before, &first, &maker->id, error);
    world_destroy(before);
    return status;
}

static status feed_slice(fork_maker *maker, live *fork, int64_t *tick, error *error) {
    TRY(live_load_open(fork, error));
    if (fork->world->tick != *tick)
        return FAIL(error, STATUS_CONFLICT, "tick_conflict",
                    "the fork was posted a tick while it was being made");
    for (int64_t last = MIN(*tick + SLICE_TICKS, maker->origin.recorded_tick); *tick < last;) {
        tick_input input;
        uint64_t hash;
        TRY(read_tick(maker, ++*tick, &input, &hash, error));
        TRY(fork_edits_renew(&maker->edits, *tick, &input.ops, &maker->reply, &maker->tick_home,
                             error));
        TRY((maker->rebakes ? live_play : live_play_baked)(fork, &input, NULL, error));
        maker->differs |= fork->world->hash != hash;
    }
    return live_commit(fork, error);
}

/* The origin is read outside any transaction, and is compared with the fork from its first tick. */
static status check_origin(const fork_maker *maker, error *error) {
    return catalogue_check_still_kept(maker->db, maker->request->origin, maker->edits.patch.tick,
                                      error);
}

static status feed(fork_maker *maker, error *error) {
    const fork_request *request = maker->request;
    int64_t tick = maker->edits.patch.tick;
    do {
        if (request->progress &&
            !request->progress(request->context, tick - maker->edits.patch.tick,
                               maker->origin.recorded_tick - maker->edits.patch.tick))
            return FAIL(error, STATUS_BUSY, "canceled", "the fork was given up at tick %" PRId64,
                        tick);
        live *fork = host_enter(maker->host, maker->id);
        status status = feed_slice(maker, fork, &tick, error);
        if (status)
            live_discard(fork);
        host_leave(fork);
        TRY(status);
        TRY(check_origin(maker, error));
    } while (tick < maker->origin.recorded_tick);
    if (maker->origin.finished)
        TRY(host_finish(maker->host, maker->id, error));
    return host_await_facts(maker->host, maker->id, error);
}

/* Adds what the fork changed to `about`, and only then makes it a world like any other, so that a
 * crash at any point before leaves nothing. */
static status conclude(fork_maker *maker, json_t *about, error *error) {
    int64_t matched = 0;
    TRY(database_integer(maker->db, "fork_completions", CELLS(int_cell(maker->id)), &matched,
                         error));
    TRY(history_put_difference(maker->db, maker->request->origin, maker->id, about, error));
    TRY(check_origin(maker, error));
    json_object_update_new(
        about, json_pack("{sI s{sI sI} sO so?}", "origin_id", (json_int_t)maker->request->origin,
                         "completions", "recorded", (json_int_t)maker->completions, "matched",
                         (json_int_t)matched, "replaced", maker->edits.replaced, "scenario",
                         maker->edits.today ? fork_scenario_describe(maker->edits.today) : NULL));
    const json_t *difference = json_object_get(about, "first_difference");
    int64_t diverged =
        MIN(maker->origin.diverged_tick,
            json_is_null(difference) ? INT64_MAX : json_integer_at(difference, "tick"));
    return store_run(maker->host->store, "end_fork",
                     CELLS(int_cell(maker->id), int_cell_if(diverged < INT64_MAX, diverged),
                           int_cell(maker->origin.partial)),
                     error);
}

static status describe(fork_maker *maker, json_t **out, error *error) {
    json_t *about = json_object();
    status status = conclude(maker, about, error);
    if (!status && !(status = history_world(maker->db, maker->id, out, error)))
        json_object_update(*out, about);
    json_decref(about);
    return status;
}

static void discard(const fork_maker *maker) {
    if (host_delete_world(maker->host, maker->id, &(error){0}))
        host_abandon_world(maker->host, maker->id);
}

status host_fork(host *host, const fork_request *request, json_t **out, error *cause) {
    static const extensions none = {0};
    fork_maker maker = {host, request, .edits.home.extensions = host->extensions,
                        .tick_home.extensions = host->extensions ? host->extensions : &none};
    TRY(host_await_facts(host, request->origin, cause)); /* or the fork would end early */
    TRY(store_borrow_reader(host->store, &maker.db, cause));
    maker.journal = (journal_reader){maker.db, request->origin};
    status status = begin(&maker, cause);
    if (!status && ((status = feed(&maker, cause)) || (status = describe(&maker, out, cause))))
        discard(&maker);
    error gone;
    if (status == STATUS_DAMAGED && check_origin(&maker, &gone) &&
        (gone.status == STATUS_NOT_FOUND || gone.status == STATUS_GONE))
        status = (*cause = gone).status; /* it was deleted or pruned meanwhile */
    store_return_reader(host->store, maker.db);
    journal_reader_free(&maker.journal);
    fork_edits_free(&maker.edits);
    document_free(&maker.tick_home);
    return status;
}
