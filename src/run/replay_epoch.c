#include "run/replay_epoch.h"

#include "base/hash.h"
#include "format/shape_json.h"
#include "store/scribe.h"

#include <inttypes.h>

/* Damage is a difference, at the tick that met it. Other failures are the replay's own. */
static status note_damage(replaying *job, status status, int rank, const error *error) {
    if (status != STATUS_DAMAGED)
        return status;
    comparison_note(&job->comparison, (difference){job->tick, rank, "record", "damage",
                                                   .recorded = json_text(error->message)});
    return STATUS_OK;
}

static status compare_reply(replaying *job, const journal_entry *entry, const tick_facts *facts,
                            error *error) {
    job->encoded.count = 0;
    shape_encode(&job->encoded, &tick_reply_shape, &facts->reply);
    if (bytes_equal(entry->reply, buffer_bytes(&job->encoded)))
        return STATUS_OK;
    difference found = {job->tick, RANK_REPLY, "reply", .field = "reply"};
    TRY(shape_write_encoded(entry->reply, &tick_reply_shape, shape_write, &found.recorded, error));
    found.replayed = shape_write(&tick_reply_shape, &facts->reply);
    comparison_note(&job->comparison, found);
    return STATUS_OK;
}

static status compare_tick(replaying *job, const world *world, const journal_entry *entry,
                           error *error) {
    comparison *comparison = &job->comparison;
    job->hash = world->hash;
    if (world->time_us != entry->time_us)
        comparison_note(comparison,
                        (difference){job->tick, RANK_RECORD, "clock", "time",
                                     .recorded = json_scaled(entry->time_us, TIME_SCALE),
                                     .replayed = json_scaled(world->time_us, TIME_SCALE)});
    if (world->hash != entry->hash)
        comparison_note(comparison, (difference){job->tick, RANK_HASH, "hash", "hash",
                                                 .recorded = json_hash(entry->hash),
                                                 .replayed = json_hash(world->hash)});
    /* Before `from` only the hashes count; but once one differs, the facts say why. */
    if (comparison->first && job->tick >= job->first_tick)
        comparison->from = MIN(comparison->from, job->tick);
    if (job->tick < comparison->from)
        return STATUS_OK;
    if (job->tick && job->tick == job->from)
        TRY(compare_level(comparison, world, error));
    /* A chunk that lacks what a diverged tick looks for isn't the cause, so it is blamed last. */
    TRY(note_damage(job, compare_tracks(comparison, &job->pairs.tracks, world, error), RANK_REPLY,
                    error));
    TRY(note_damage(job, compare_pairs(comparison, &job->pairs, world, error), RANK_REPLY, error));
    return note_damage(job, compare_reply(job, entry, &world->facts, error), RANK_REPLY, error);
}

static status play_next(replaying *job, world *world, scribe *scribe, fact_batch *rows,
                        error *error) {
    const replay_request *request = job->request;
    journal_entry entry;
    const tick_facts *facts;
    job->tick = world->tick + 1;
    if (request->progress &&
        !request->progress(request->context, job->tick - job->from, job->to - job->from + 1))
        return FAIL(error, STATUS_BUSY, "canceled", "the replay was given up at tick %" PRId64,
                    job->tick);
    TRY(journal_read(&job->journal, job->tick, &entry, error));
    TRY(world_tick_again(world, entry.input, &facts, error));
    scribe_tick(scribe, world, rows);
    return compare_tick(job, world, &entry, error);
}

/* Plays from a checkpoint to the next, the end of the range, or a tick that is seen to differ. */
static status play_epoch(replaying *job, world *world, int64_t next_checkpoint, error *error) {
    int64_t first = world->tick + 1, last = MIN(next_checkpoint, job->to);
    scribe *scribe = scribe_create();
    fact_batch *rows = fact_batch_create(job->comparison.world);
    status status = STATUS_OK;
    while (!status && world->tick < last && !job->comparison.first)
        status = note_damage(job, play_next(job, world, scribe, rows, error), RANK_RECORD, error);
    if (!status && world->tick >= MAX(first, job->first_tick)) {
        /* The cut ends spans on the tick after the checkpoint, which may be past the range. */
        bool cut = world->tick == next_checkpoint &&
                   (world->tick < job->to || world->tick == job->comparison.final_tick);
        scribe_restate(scribe, world, rows);
        (cut ? scribe_cut : scribe_show_open)(scribe, rows);
        status = compare_rows(&job->comparison, rows, first, world->tick, cut, error);
    }
    fact_batch_destroy(rows);
    scribe_destroy(scribe);
    return status;
}

static status compare_checkpoint(replaying *job, const world *world, error *error) {
    buffer recorded = {0};
    job->encoded.count = 0;
    world_snapshot(world, &job->encoded);
    status status = journal_checkpoint(job->comparison.db, job->comparison.world, world->tick,
                                       &recorded, error);
    if (!status && !bytes_equal(buffer_bytes(&recorded), buffer_bytes(&job->encoded)))
        comparison_note(
            &job->comparison,
            (difference){job->tick, RANK_HASH, "checkpoint", "hash",
                         .recorded = json_hash(hash_bytes(recorded.items, recorded.count, 0)),
                         .replayed =
                             json_hash(hash_bytes(job->encoded.items, job->encoded.count, 0))});
    array_free(recorded);
    return status;
}

static status check_epoch(replaying *job, int64_t checkpoint, int64_t next, error *error) {
    world *restored;
    TRY(journal_restore(job->comparison.db, job->comparison.world, checkpoint,
                        job->request->extensions, &restored, error));
    status status = play_epoch(job, restored, next, error);
    if (!status && !job->comparison.first && restored->tick == next)
        status = compare_checkpoint(job, restored, error);
    world_destroy(restored);
    return status;
}

status replay_epoch(replaying *job, int64_t checkpoint, int64_t next, error *error) {
    job->journal.db = job->pairs.db = job->pairs.tracks.db = job->comparison.db;
    job->journal.world = job->pairs.world = job->pairs.tracks.world = job->comparison.world;
    job->tick = MAX(checkpoint, 0);
    return note_damage(job, check_epoch(job, checkpoint, next, error), RANK_RECORD, error);
}

void replaying_free(replaying *job) {
    json_decref(job->comparison.first);
    journal_reader_free(&job->journal);
    pair_reader_free(&job->pairs);
    array_free(job->encoded);
}
