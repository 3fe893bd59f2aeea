/* Bringing a world into memory from its last checkpoint and its journal, and with it any facts that
 * the store lacks. They are written as they are made, so this takes about the memory of live play.
 * Only a tick whose hash has matched gives any, and `recorded_tick` never falls. */
#include "host/live.h"
#include "os/clock.h"
#include "os/log.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    START_PATIENCE_US = 5000000 /* after which a daemon serves, and recovery goes on behind it */
};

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

/* Visitors see none of this until it is whole. */
typedef struct {
    live *live;
    world *world;
    recorder *recorder;
    journal_reader journal;
    int64_t sound_tick; /* the last that the recorder has */
    bool rewound;
} world_loader;

/* The first bundle replaces the epoch's chunks, so it must have all those that were written. */
static void submit(world_loader *loader, fact_bundle *bundle) {
    bundle->rewinds = !loader->rewound;
    loader->rewound = true;
    if (bundle->checkpoint.size)
        loader->live->checkpoint_tick = bundle->recorded_tick;
    bulk_submit(loader->live->host->bulk, bundle, &loader->live->receipt);
}

static fact_bundle *take_due_bundle(const world_loader *loader) {
    if (loader->sound_tick < loader->live->entry.recorded_tick)
        return NULL;
    if (recorder_wants_checkpoint(loader->recorder))
        return recorder_checkpoint(loader->recorder, loader->world);
    if (!recorder_is_heavy(loader->recorder))
        return NULL;
    return (loader->rewound ? recorder_spill : recorder_flush)(loader->recorder);
}

static status play_next(world_loader *loader, error *error) {
    live *live = loader->live;
    fact_bundle *due = NULL;
    size_t size;
    TRY(host_check_open(live->host, error));
    live_begin_computing(live, loader->world->tick + 1);
    status status = journal_play_next(loader->world, &loader->journal, &size, error);
    if (!status) {
        recorder_tick(loader->recorder, loader->world, size);
        loader->sound_tick = loader->world->tick;
        due = take_due_bundle(loader);
    }
    if ((status = live_end_computing(live, status, error))) {
        fact_bundle_destroy(due);
        return status;
    }
    live->epoch_work =
        due && due->checkpoint.size ? 0 : live->epoch_work + loader->world->cost.work;
    if (due)
        submit(loader, due);
    return bulk_check(live->host->bulk, &live->receipt, error);
}

/* The ticks before one that can't be played are still written. */
static status catch_up(world_loader *loader, error *error) {
    live *live = loader->live;
    loader->recorder = recorder_create(live->id, loader->world, live->entry.recorded_tick,
                                       &live->host->open_bytes);
    loader->sound_tick = loader->world->tick;
    live->epoch_work = 0;
    live->checkpoint_tick = loader->world->tick;
    status status = STATUS_OK;
    while (!status && loader->world->tick < live->entry.tick)
        status = play_next(loader, error);
    bool gained = loader->sound_tick > live->entry.recorded_tick && !live->removed;
    if ((!status || gained) && recorder_is_behind(loader->recorder))
        submit(loader, recorder_flush(loader->recorder));
    return status;
}

static status restore(world_loader *loader, database *db, error *error) {
    live *live = loader->live;
    int64_t checkpoint;
    TRY(catalogue_get(db, live->id, &live->entry, error));
    /* Loading makes the latest facts again, and an import's must stay the copies that they are. */
    if (live->entry.imported)
        return FAIL(error, STATUS_CONFLICT, "world_finished",
                    "world %" PRId64 " is a finished import", live->id);
    TRY(posted_hash_uuid(db, live->id, &live->uuid_hash, error));
    TRY(journal_checkpoint_before(db, live->id, live->entry.tick + 1, &checkpoint, error));
    live_begin_computing(live, checkpoint);
    status status = live_restore(live->host, db, live->id, checkpoint, &loader->world, error);
    TRY(live_end_computing(live, status, error));
    return catch_up(loader, error);
}

static status load(live *live, error *error) {
    world_loader loader = {live, .journal.world = live->id};
    live->committed = true;
    TRY(store_apply_backlog(live->host->store, live->id, error)); /* or its tick would be stale */
    TRY(store_borrow_reader_for(live->host->store, live->id, &loader.journal.db, error));
    status status = restore(&loader, loader.journal.db, error);
    store_return_reader(live->host->store, loader.journal.db);
    journal_reader_free(&loader.journal);
    live->world = loader.world;
    live->recorder = loader.recorder;
    TRY(status);
    live->names_at_load = live->world->names.all.count;
    live->used_us = clock_steady_us();
    return bulk_await(live->host->bulk, &live->receipt, error);
}

static void note_failure(live *live, const error *cause) {
    status status = cause->status;
    live_discard(live);
    /* Trying again can mend a full disk or a busy store, and nothing else. */
    live->needs_rebuild &=
        status == STATUS_NO_SPACE || status == STATUS_BUSY || status == STATUS_FAILED;
    if (status != STATUS_DAMAGED && status != STATUS_UNAVAILABLE)
        return;
    live->lacks_facts = live->entry.recorded_tick < live->entry.tick;
    if (live->aside != ASIDE_CRASHED && (live->lacks_facts || !live->entry.finished))
        live_set_aside(live, status == STATUS_DAMAGED ? ASIDE_DAMAGED : ASIDE_UNAVAILABLE,
                       cause->message);
}

status live_load(live *live, error *error) {
    if (live->world && !bulk_check(live->host->bulk, &live->receipt, error))
        return STATUS_OK;
    live_discard(live);
    if (live->aside == ASIDE_CRASHED && !live->needs_rebuild)
        return live_refuse_aside(live, error);
    if (load(live, error)) {
        note_failure(live, error);
        return error->status;
    }
    bool resumes = live->aside || live->recovering;
    live->needs_rebuild = live->lacks_facts = false;
    live->recovering = false;
    live->behind = false;
    if (live->aside == ASIDE_CRASHED) { /* it was loaded only for its facts */
        TRY(live_unload(live, error));
        return live_refuse_aside(live, error);
    }
    live_set_aside(live, ASIDE_NONE, NULL);
    if (resumes && live->host->resumes_clocks && live->entry.clock_speed >= 0)
        return pacer_start(live, error);
    return STATUS_OK;
}

status live_load_open(live *live, error *error) {
    TRY(live_load(live, error));
    if (live->entry.finished)
        return FAIL(error, STATUS_CONFLICT, "world_finished", "world %" PRId64 " is finished",
                    live->id);
    return STATUS_OK;
}

status live_check_untaped(const live *live, error *error) {
    if (!live->entry.taped || live->entry.finished)
        return STATUS_OK;
    return FAIL(error, STATUS_CONFLICT, "world_taped",
                "world %" PRId64 " takes its ticks only from a tape that %s; fork it to try others",
                live->id, live->entry.streamed ? "a game sends" : "is being imported");
}

static void rebuild(host *host, int64_t world) {
    live *entered = host_enter(host, world);
    bool unwanted = entered->recovering;
    error error;
    if (entered->needs_rebuild && !live_load(entered, &error) && unwanted && !entered->paced)
        live_unload(entered, &error);
    entered->behind = entered->needs_rebuild && !host->stopping;
    if (entered->behind) {
        entered->rebuild_failure = error;
        log_at(LOG_ERROR, "world %" PRId64 ": its facts are behind its journal: %s", world,
               error.message);
    }
    pthread_mutex_lock(&host->mutex);
    entered->rebuilding = false;
    pthread_cond_broadcast(&host->changed);
    pthread_mutex_unlock(&host->mutex);
    host_leave(entered);
}

bool recovery_await(live *held, int64_t patience_us) {
    host *host = held->host;
    pthread_mutex_lock(&host->mutex);
    bool starts = !held->rebuilding;
    if (starts)
        held->rebuild_began_us = clock_steady_us();
    held->rebuilding = true;
    int64_t deadline_us = clock_deadline(held->rebuild_began_us, patience_us);
    pthread_mutex_unlock(&host->mutex);
    if (starts && (deadline_us == NO_DEADLINE || host_spawn(host, rebuild, held->id, &(error){0})))
        rebuild(host, held->id);
    pthread_mutex_lock(&host->mutex);
    while (held->rebuilding && !host->stopping &&
           clock_cond_wait(&host->changed, &host->mutex, deadline_us))
        continue;
    bool over = !held->rebuilding;
    pthread_mutex_unlock(&host->mutex);
    return over;
}

static void blame(host *host, const culprit *found) {
    char detail[128];
    snprintf(detail, sizeof detail, "%s, while working on it near tick %" PRId64,
             found->crashed ? "the process crashed or ran out of memory twice"
                            : "the process was killed four times running",
             MAX(found->tick, 0));
    live *entered = host_enter(host, found->world);
    database *db;
    if (!store_borrow_reader(host->store, &db, &(error){0})) {
        if (!catalogue_get(db, found->world, &entered->entry, &(error){0})) {
            live_set_aside(entered, ASIDE_CRASHED, detail);
            /* If that was a new tick, those that it has are safe to play. */
            entered->needs_rebuild = entered->lacks_facts && found->tick > entered->entry.tick;
        }
        store_return_reader(host->store, db);
    }
    host_leave(entered);
}

static void note_unsettled(host *host, rows *found) {
    live *entered = host_enter(host, rows_integer(found, "id"));
    for (aside_cause cause = ASIDE_DAMAGED; cause < ASIDE_CAUSES && !entered->aside; cause++)
        if (text_equal(rows_text(found, "set_aside"), aside_words[cause]))
            live_note_aside(entered, cause, rows_text(found, "set_aside_detail"));
    entered->lacks_facts = rows_integer(found, "lacks_facts");
    entered->needs_rebuild |= entered->aside != ASIDE_CRASHED;
    entered->recovering = true;
    if (entered->aside)
        log_at(LOG_WARNING, "world %" PRId64 " was left set aside: %s", entered->id,
               entered->aside_detail);
    host_leave(entered);
}

static status find_unsettled(host *host, error *error) {
    database *db;
    TRY(store_borrow_reader(host->store, &db, error));
    rows found = database_rows(db, "find_unsettled_worlds", NO_CELLS);
    while (rows_next(&found))
        note_unsettled(host, &found);
    status status = rows_end(&found, error);
    store_return_reader(host->store, db);
    return status;
}

/* SQLite can't take their last ticks yet, so it doesn't show that they are behind. */
static void find_backlogged(host *host) {
    for (int64_t world = 0; (world = store_next_in_backlog(host->store, world));) {
        live *entered = host_enter(host, world);
        entered->needs_rebuild |= entered->aside != ASIDE_CRASHED;
        entered->lacks_facts = true;
        entered->recovering = true;
        host_leave(entered);
    }
}

/* Neither a full disk nor one world that can't be rebuilt keeps the others from being served. Any
 * that a daemon doesn't wait for are rebuilt by upkeep, or when they are first wanted. */
status recovery_start(host *host, error *error) {
    TRY(find_unsettled(host, error));
    find_backlogged(host);
    for (culprit found; suspects_take_culprit(store_suspects(host->store), &found);)
        blame(host, &found);
    int64_t end_us = clock_steady_us() + START_PATIENCE_US;
    id_array ids = host_known_worlds(host);
    EACH (id, ids) {
        int64_t patience_us = host->resumes_clocks ? end_us - clock_steady_us() : NO_DEADLINE;
        live *held = host_hold(host, *id);
        if (patience_us > 0)
            recovery_await(held, patience_us);
        host_release(held);
    }
    array_free(ids);
    return STATUS_OK;
}
