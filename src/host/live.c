#include "host/live.h"

#include "engine/tick/scenario.h"
#include "format/reply_text.h"
#include "host/expand.h"
#include "host/plugins.h"
#include "host/residency.h"
#include "host/tick_log.h"
#include "os/clock.h"
#include "os/log.h"
#include "tape/tape_play.h"

#include <inttypes.h>

enum {
    UNCOMMITTED_MAX_BYTES = 8 << 20,
    ADVANCE_MAX_US = 20000,
    EPOCH_WORK_MAX = 2 * TICK_WORK_MAX, /* which bounds a recovery, and the names that pile up */
};

recorder *live_recorder(live *live) {
    fair_lock_take(&live->lent);
    fair_lock_release(&live->lent);
    return live->recorder;
}

void live_discard(live *live) {
    bool behind = live->recorder && recorder_is_behind(live_recorder(live));
    live->needs_rebuild |= bulk_await(live->host->bulk, &live->receipt, &(error){0}) || behind;
    live->needs_rebuild &= !live->removed;
    live->removed = false;
    bulk_forget(live->host->bulk, &live->receipt);
    recorder_destroy(live_recorder(live));
    world_destroy(live->world);
    live->recorder = NULL;
    live->world = NULL;
    live->finishing = false;
    json_decref(live->uncommitted_plugins);
    live->uncommitted_plugins = NULL;
    array_free(live->uncommitted);
    arena_free(&live->uncommitted_bytes);
    residency_forget(live);
}

static status discard_unless_fine(live *live, status status) {
    if (status)
        live_discard(live);
    return status;
}

void live_begin_computing(live *live, int64_t tick) {
    live->computing = true;
    fair_lock_release(&live->guard);
    bulk_await_room(live->host->bulk, &live->receipt);
    suspects_begin(store_suspects(live->host->store), live->id, tick);
}

status live_end_computing(live *live, status outcome, error *error) {
    suspects_end();
    fair_lock_take(&live->guard);
    live->computing = false;
    if (live->removed)
        return FAIL(error, STATUS_NOT_FOUND, "unknown_world", "world %" PRId64 " was deleted",
                    live->id);
    return outcome;
}

static void submit_checkpoint(live *live) {
    suspects_begin(store_suspects(live->host->store), live->id, live->world->tick);
    fact_bundle *bundle = recorder_checkpoint(live_recorder(live), live->world);
    suspects_end();
    bulk_submit(live->host->bulk, bundle, &live->receipt);
    live->epoch_work = 0;
    live->checkpoint_tick = live->world->tick;
}

status live_unload(live *live, error *error) {
    if (!live->world)
        return STATUS_OK;
    if (recorder_is_past_checkpoint(live_recorder(live)))
        submit_checkpoint(live);
    status status = bulk_await(live->host->bulk, &live->receipt, error);
    live_discard(live);
    return status;
}

static status write_uncommitted(live *live, database *db, error *error) {
    TRY(journal_extend(db, live->id,
                       (journal_entries){live->uncommitted.items, live->uncommitted.count}, error));
    TRY(plugins_record(db, live->id, live->uncommitted_plugins, error));
    return live->finishing ? database_run(db, "finish_world", CELLS(int_cell(live->id)), error)
                           : STATUS_OK;
}

/* If it fails, nothing has changed. */
static status try_commit(live *live, error *error) {
    database *db;
    store *store = live->host->store;
    TRY(store_begin_for(store, live->id, &db, error));
    store_charge(store, live->id);
    TRY(store_end(store, write_uncommitted(live, db, error), error));
    if (live->uncommitted.count)
        live->entry.tick = array_last(live->uncommitted)->tick;
    live->committed = true;
    if (live->finishing) {
        log_at(LOG_INFO, "world %" PRId64 " is finished, at tick %" PRId64, live->id,
               live->entry.tick);
        live->entry.finished = true;
        live->entry.clock_speed = -1;
    }
    live->finishing = false;
    json_object_clear(live->uncommitted_plugins);
    live->uncommitted.count = 0;
    return STATUS_OK;
}

static status commit_journal(live *live, error *error) {
    return discard_unless_fine(live, try_commit(live, error));
}

/* Only once the committed ticks are recorded, as their facts may point into their bytes. */
static void follow_commit(live *live) {
    arena_reset(&live->uncommitted_bytes);
    residency_trim(live);
    if (live->flush_wanted)
        live_flush(live);
}

status live_commit(live *live, error *error) {
    if (!live->uncommitted.count && !live->finishing)
        return STATUS_OK;
    TRY(commit_journal(live, error));
    follow_commit(live);
    return STATUS_OK;
}

static bytes encode(live *live, const shape *shape, const void *value) {
    buffer encoded = {0};
    shape_encode(&encoded, shape, value);
    bytes kept = {arena_copy(&live->uncommitted_bytes, encoded.items, encoded.count, 1),
                  encoded.count};
    array_free(encoded);
    return kept;
}

static status compute(live *live, const tick_input *input, bool bakes, bytes *encoded,
                      error *error) {
    tick_input expanded = *input;
    arena baked = {0};
    const tick_facts *facts;
    live_begin_computing(live, live->world->tick + 1);
    status status = bakes ? expand_tick(live->world, &expanded, &baked, error) : STATUS_OK;
    if (!status)
        *encoded = encode(live, &tick_input_shape, &expanded);
    arena_free(&baked);
    if (!status)
        status = world_tick(live->world, *encoded, &facts, error);
    return live_end_computing(live, status, error);
}

/* The earlier ticks are kept, as a reader may have been shown some of them already. */
static status give_up(live *live, const error *cause) {
    if (live->uncommitted.count && !live->removed)
        try_commit(live, &(error){0});
    if (recorder_bundle(live_recorder(live))->entries.count && !live->removed)
        live_flush(live);
    live_discard(live);
    return cause->status;
}

static status check_running(live *live, error *error) {
    if (!live->host->stopping)
        return STATUS_OK;
    live->finishing = false;
    TRY(live_commit(live, error));
    return host_check_open(live->host, error);
}

/* `wall_ms` is when the tick was first played, or 0 for now. */
static void note_played(live *live, bytes encoded, int64_t wall_ms) {
    const tick_facts *facts = &live->world->facts;
    live->epoch_work += live->world->cost.work;
    meters_count_tick(&live->host->meters, facts);
    tick_log(live->id, live->world);
    live->used_us = clock_steady_us();
    time_stamp played = age_clock_stamp_as(&live->host->ages, wall_ms);
    array_push(live->uncommitted,
               (journal_entry){facts->tick, facts->time_us, played, facts->hash, encoded,
                               encode(live, &tick_reply_shape, &facts->reply)});
}

static status play(live *live, const tick_input *input, bool bakes, buffer *reply, error *error) {
    bytes encoded = {0};
    TRY(check_running(live, error));
    if (compute(live, input, bakes, &encoded, error))
        return give_up(live, error);
    note_played(live, encoded, 0);
    if (live->host->extensions)
        plugins_find_used(&tick_input_shape, input, &live->uncommitted_plugins);
    const tick_facts *facts = &live->world->facts;
    if (reply)
        reply_print(reply, facts->tick, facts->time_us, facts->hash, &facts->reply);
    return STATUS_OK;
}

static bool wants_checkpoint(live *live) {
    return recorder_wants_checkpoint(live_recorder(live)) || live->epoch_work > EPOCH_WORK_MAX;
}

static void hand_over_facts(live *live) {
    if (wants_checkpoint(live)) {
        submit_checkpoint(live);
        world_shed_names(&live->world, &live->names_at_load);
    } else if (recorder_is_heavy(live_recorder(live))) {
        bulk_submit(live->host->bulk, recorder_spill(live_recorder(live)), &live->receipt);
    }
}

static void record(live *live, size_t input_size) {
    suspects_begin(store_suspects(live->host->store), live->id, live->world->tick);
    recorder_tick(live_recorder(live), live->world, input_size);
    suspects_end();
}

static status record_uncommitted(live *live, error *error) {
    record(live, array_last(live->uncommitted)->input.size);
    /* Facts never go ahead of the journal. */
    if (wants_checkpoint(live) || recorder_is_heavy(live_recorder(live)) ||
        live->uncommitted_bytes.size > UNCOMMITTED_MAX_BYTES) {
        TRY(commit_journal(live, error));
        hand_over_facts(live);
        follow_commit(live);
    }
    return STATUS_OK;
}

status live_play_baked(live *live, const tick_input *input, buffer *reply, error *error) {
    TRY(play(live, input, false, reply, error));
    return record_uncommitted(live, error);
}

status live_play_taped(live *live, tape_entry tick, error *error) {
    TRY(check_running(live, error));
    tick.content.data =
        arena_copy(&live->uncommitted_bytes, tick.content.data, tick.content.size, 1);
    live_begin_computing(live, tick.tick);
    if (live_end_computing(live, tape_play_tick(live->world, tick, error), error))
        return give_up(live, error);
    note_played(live, tick.content, tick.wall_ms);
    plugins_find_in_tick(live->host->extensions, tick.content, &live->uncommitted_plugins);
    return record_uncommitted(live, error);
}

status live_play(live *live, const tick_input *input, buffer *reply, error *error) {
    TRY(play(live, input, true, reply, error));
    return record_uncommitted(live, error);
}

/* The backlog holds nothing but a tick's entry in the journal. */
static bool try_post(live *live, uint64_t previous_hash) {
    const journal_entry *entry = live->uncommitted.items;
    posted_link link = {live->uuid_hash, previous_hash, live->entry.tick == live->checkpoint_tick};
    if (live->uncommitted.count != 1 || live->finishing ||
        json_object_size(live->uncommitted_plugins) ||
        !posted_add(live->host->store, live->id, link, entry))
        return false;
    live->entry.tick = entry->tick;
    live->uncommitted.count = 0;
    return true;
}

status live_play_last(live *live, const tick_input *input, buffer *reply, error *error) {
    uint64_t previous_hash = live->world->hash;
    TRY(play(live, input, true, reply, error));
    size_t size = array_last(live->uncommitted)->input.size;
    if (!try_post(live, previous_hash))
        TRY(commit_journal(live, error));
    live->unrecorded = true;
    live->unrecorded_size = size;
    return STATUS_OK;
}

void live_record_last(live *live) {
    if (!live->unrecorded)
        return;
    live->unrecorded = false;
    record(live, live->unrecorded_size);
    hand_over_facts(live);
    follow_commit(live);
}

void live_tidy(live *live) {
    if (live->computing)
        return;
    live_record_last(live);
    live_remove_abandoned(live);
    if (live->world && bulk_check(live->host->bulk, &live->receipt, &(error){0}))
        live_discard(live);
}

status live_advance(live *live, int64_t until, error *error) {
    int64_t deadline_us = clock_steady_us() + ADVANCE_MAX_US;
    do
        TRY(live_play(live, &(tick_input){.dt = live->world->settings.tick_seconds}, NULL, error));
    while (live->world->tick < until && live->used_us < deadline_us &&
           !fair_lock_wanted(&live->turn));
    return live_commit(live, error);
}

status live_play_unheard(live *live, error *error) {
    TRY(play(live, &(tick_input){.dt = live->world->settings.tick_seconds}, true, NULL, error));
    const journal_entry *entry = &live->uncommitted.items[--live->uncommitted.count];
    journal_defer(recorder_bundle(live_recorder(live)), *entry);
    live->entry.tick = entry->tick;
    live->committed = true;
    record(live, entry->input.size);
    hand_over_facts(live);
    follow_commit(live);
    return discard_unless_fine(live, bulk_check(live->host->bulk, &live->receipt, error));
}

static bool is_due_to_flush(live *live) {
    live->flush_wanted = false;
    return live->world && recorder_is_behind(live_recorder(live));
}

void live_flush(live *live) {
    if (is_due_to_flush(live))
        bulk_submit(live->host->bulk, recorder_flush(live->recorder), &live->receipt);
}

status live_show_and_release(live *live, error *error) {
    status status = !live->removed && live->uncommitted.count ? try_commit(live, error) : STATUS_OK;
    recorder *borrowed = !status && !live->removed && is_due_to_flush(live) ? live->recorder : NULL;
    if (borrowed)
        fair_lock_take(&live->lent);
    fair_lock_release(&live->guard);
    if (borrowed) {
        bulk_submit(live->host->bulk, recorder_flush(borrowed), &live->receipt);
        fair_lock_release(&live->lent);
    }
    return status;
}
