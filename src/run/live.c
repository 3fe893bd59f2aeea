#include "run/live.h"

#include "format/reply_text.h"
#include "run/expand.h"
#include "run/log.h"
#include "run/plugins.h"
#include "run/residency.h"
#include "run/tick_log.h"
#include "store/clock.h"

#include <inttypes.h>

enum {
    UNCOMMITTED_MAX_BYTES = 8 << 20,
    ADVANCE_MAX_US = 20000,
    SPARE_NAMES = 4096,
};

void live_discard(live *live) {
    bool behind = live->recorder && recorder_is_behind(live->recorder);
    live->needs_rebuild |= bulk_await(live->host->bulk, &live->receipt, &(error){0}) || behind;
    bulk_forget(live->host->bulk, &live->receipt);
    recorder_destroy(live->recorder);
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

status live_restore(host *host, database *db, int64_t id, int64_t checkpoint, world **out,
                    error *cause) {
    world_entry known;
    TRY(catalogue_get(db, id, &known, cause));
    int64_t from = checkpoint;
    status status = journal_restore(db, id, from, host->extensions, out, cause);
    if (status != STATUS_DAMAGED)
        return status;
    error damage = *cause;
    while (status == STATUS_DAMAGED && from >= known.first_tick) {
        TRY(journal_checkpoint_before(db, id, from, &from, cause));
        status = journal_restore(db, id, from, host->extensions, out, cause);
    }
    TRY(status);
    TRY(journal_play_through(*out, db, id, checkpoint, cause));
    log_at(LOG_WARNING, "%s; played again from tick %" PRId64 " instead", damage.message, from + 1);
    return STATUS_OK;
}

typedef ARRAY(fact_batch *) batch_array;

/* Makes the facts since the checkpoint again, and any later checkpoint that was never written. */
static status catch_up(live *live, database *db, batch_array *rebuilt, error *error) {
    live->recorder = recorder_create(live->id, live->world, &live->host->open_bytes);
    journal_reader journal = {db, live->id};
    status status = STATUS_OK;
    for (size_t size; live->world->tick < live->entry.tick &&
                      !(status = journal_play_next(live->world, &journal, &size, error));) {
        recorder_tick(live->recorder, live->world, size);
        if (recorder_wants_checkpoint(live->recorder))
            array_push(*rebuilt, recorder_checkpoint(live->recorder, live->world));
    }
    journal_reader_free(&journal);
    if (!status && recorder_is_behind(live->recorder))
        array_push(*rebuilt, recorder_flush(live->recorder));
    return status;
}

static status restore(live *live, database *db, batch_array *rebuilt, error *error) {
    int64_t checkpoint;
    TRY(catalogue_get(db, live->id, &live->entry, error));
    /* Loading makes the latest facts again, and an import's must stay the copies that they are. */
    if (live->entry.imported)
        return FAIL(error, STATUS_CONFLICT, "world_finished",
                    "world %" PRId64 " is a finished import", live->id);
    TRY(journal_checkpoint_before(db, live->id, live->entry.tick + 1, &checkpoint, error));
    TRY(live_restore(live->host, db, live->id, checkpoint, &live->world, error));
    return catch_up(live, db, rebuilt, error);
}

static status load(live *live, error *error) {
    database *db;
    TRY(store_borrow_reader(live->host->store, &db, error));
    batch_array rebuilt = {0};
    status status = restore(live, db, &rebuilt, error);
    store_return_reader(live->host->store, db);
    /* Only now that every hash has matched is anything written over. */
    EACH (batch, rebuilt) {
        (*batch)->rewinds = batch == rebuilt.items;
        if (status)
            fact_batch_destroy(*batch);
        else
            bulk_submit(live->host->bulk, *batch, &live->receipt);
    }
    array_free(rebuilt);
    TRY(status);
    live->names_at_load = live->world->names.all.count;
    live->used_us = clock_steady_us();
    return bulk_await(live->host->bulk, &live->receipt, error);
}

status live_load(live *live, error *error) {
    if (live->world && !bulk_check(live->host->bulk, &live->receipt, error))
        return STATUS_OK;
    live_discard(live);
    status status = discard_unless_fine(live, load(live, error));
    /* Trying again can mend a full disk or a busy store, and nothing else. */
    live->needs_rebuild &=
        status == STATUS_NO_SPACE || status == STATUS_BUSY || status == STATUS_FAILED;
    return status;
}

status live_load_open(live *live, error *error) {
    TRY(live_load(live, error));
    if (live->entry.finished)
        return FAIL(error, STATUS_CONFLICT, "world_finished", "world %" PRId64 " is finished",
                    live->id);
    return STATUS_OK;
}

status live_unload(live *live, error *error) {
    if (!live->world)
        return STATUS_OK;
    if (recorder_is_past_checkpoint(live->recorder))
        bulk_submit(live->host->bulk, recorder_checkpoint(live->recorder, live->world),
                    &live->receipt);
    status status = bulk_await(live->host->bulk, &live->receipt, error);
    live_discard(live);
    return status;
}

static status write_uncommitted(live *live, database *db, error *error) {
    EACH (entry, live->uncommitted)
        TRY(journal_add(db, live->id, entry, error));
    TRY(plugins_record(db, live->id, live->uncommitted_plugins, error));
    if (live->finishing)
        TRY(database_run(db, "finish_world", CELLS(int_cell(live->id)), error));
    return database_run(db, "set_world_tick",
                        CELLS(int_cell(live->id), int_cell(live->world->tick)), error);
}

static status commit_journal(live *live, error *error) {
    database *db;
    store *store = live->host->store;
    TRY(discard_unless_fine(live, store_begin(store, &db, error)));
    store_charge(store, live->id);
    TRY(discard_unless_fine(live, store_end(store, write_uncommitted(live, db, error), error)));
    live->entry.tick = live->world->tick;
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

/* A world never forgets a name, so one that has met many is swapped for its own snapshot. */
static void shed_names(live *live) {
    if (live->world->names.all.count < 2 * live->names_at_load + SPARE_NAMES)
        return;
    buffer scenario = {0}, snapshot = {0};
    world *renewed;
    shape_encode(&scenario, &scenario_shape, &live->world->scenario);
    world_snapshot(live->world, &snapshot);
    if (!world_restore(buffer_bytes(&scenario), live->world->rules, buffer_bytes(&snapshot),
                       live->host->extensions, &renewed, &(error){0})) {
        world_destroy(live->world);
        live->world = renewed;
    }
    live->names_at_load = live->world->names.all.count;
    array_free(scenario);
    array_free(snapshot);
}

static bytes encode(live *live, const shape *shape, const void *value) {
    buffer encoded = {0};
    shape_encode(&encoded, shape, value);
    bytes kept = {arena_copy(&live->uncommitted_bytes, encoded.items, encoded.count, 1),
                  encoded.count};
    array_free(encoded);
    return kept;
}

static status play(live *live, const tick_input *input, buffer *reply, error *error) {
    const tick_facts *facts;
    bytes encoded = encode(live, &tick_input_shape, input);
    TRY(discard_unless_fine(live, world_tick(live->world, encoded, &facts, error)));
    meters_count_tick(&live->host->meters, facts);
    tick_log(live->id, live->world);
    live->used_us = clock_steady_us();
    time_stamp now = age_clock_stamp(&live->host->ages);
    array_push(live->uncommitted,
               (journal_entry){facts->tick, facts->time_us, now, facts->hash, encoded,
                               encode(live, &tick_reply_shape, &facts->reply)});
    if (live->host->extensions)
        plugins_find_used(&tick_input_shape, input, &live->uncommitted_plugins);
    if (reply)
        reply_print(reply, facts->tick, facts->time_us, facts->hash, &facts->reply);
    return STATUS_OK;
}

static status bake_and_play(live *live, const tick_input *input, buffer *reply, error *error) {
    tick_input expanded = *input;
    arena baked = {0};
    status status = discard_unless_fine(live, expand_tick(live->world, &expanded, &baked, error));
    if (!status)
        status = play(live, &expanded, reply, error);
    arena_free(&baked);
    return status;
}

static void hand_over_facts(live *live) {
    if (recorder_wants_checkpoint(live->recorder)) {
        bulk_submit(live->host->bulk, recorder_checkpoint(live->recorder, live->world),
                    &live->receipt);
        shed_names(live);
    } else if (recorder_is_heavy(live->recorder)) {
        bulk_submit(live->host->bulk, recorder_spill(live->recorder), &live->receipt);
    }
}

static status record_uncommitted(live *live, error *error) {
    recorder_tick(live->recorder, live->world, array_last(live->uncommitted)->input.size);
    /* Facts never go ahead of the journal. */
    if (recorder_wants_checkpoint(live->recorder) || recorder_is_heavy(live->recorder) ||
        live->uncommitted_bytes.size > UNCOMMITTED_MAX_BYTES) {
        TRY(commit_journal(live, error));
        hand_over_facts(live);
        follow_commit(live);
    }
    return STATUS_OK;
}

status live_play_baked(live *live, const tick_input *input, buffer *reply, error *error) {
    TRY(play(live, input, reply, error));
    return record_uncommitted(live, error);
}

status live_play(live *live, const tick_input *input, buffer *reply, error *error) {
    TRY(bake_and_play(live, input, reply, error));
    return record_uncommitted(live, error);
}

status live_play_last(live *live, const tick_input *input, buffer *reply, error *error) {
    TRY(bake_and_play(live, input, reply, error));
    size_t size = array_last(live->uncommitted)->input.size;
    TRY(commit_journal(live, error));
    live->unrecorded = true;
    live->unrecorded_size = size;
    return STATUS_OK;
}

void live_record_last(live *live) {
    if (!live->unrecorded)
        return;
    live->unrecorded = false;
    recorder_tick(live->recorder, live->world, live->unrecorded_size);
    hand_over_facts(live);
    follow_commit(live);
}

status live_advance(live *live, int64_t until, error *error) {
    int64_t deadline_us = clock_steady_us() + ADVANCE_MAX_US;
    do
        TRY(live_play(live, &(tick_input){.dt = live->world->scenario.settings.tick_seconds}, NULL,
                      error));
    while (live->world->tick < until && live->used_us < deadline_us && !turns_wanted(&live->turns));
    return live_commit(live, error);
}

void live_flush(live *live) {
    live->flush_wanted = false;
    if (live->world && recorder_is_behind(live->recorder))
        bulk_submit(live->host->bulk, recorder_flush(live->recorder), &live->receipt);
}
