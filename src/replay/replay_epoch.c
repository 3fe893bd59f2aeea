#include "replay/replay_epoch.h"

#include "base/hash.h"
#include "format/shape_json.h"
#include "store/facts/scribe.h"

#include <inttypes.h>

/* Damage is a difference, at the tick that met it. Other failures are the replay's own. */
static status note_damage(epoch_player *player, status status, int rank, const error *error) {
    if (status != STATUS_DAMAGED)
        return status;
    comparison_note(&player->comparison, (difference){player->tick, rank, "record", "damage",
                                                      .recorded = json_text(error->message)});
    return STATUS_OK;
}

static status compare_reply(epoch_player *player, const journal_entry *entry,
                            const tick_facts *facts, error *error) {
    player->encoded.count = 0;
    shape_encode(&player->encoded, &tick_reply_shape, &facts->reply);
    if (bytes_equal(entry->reply, buffer_bytes(&player->encoded)))
        return STATUS_OK;
    difference found = {player->tick, RANK_REPLY, "reply", .field = "reply"};
    TRY(shape_write_encoded(entry->reply, &tick_reply_shape, shape_write, &found.recorded, error));
    found.replayed = shape_write(&tick_reply_shape, &facts->reply);
    comparison_note(&player->comparison, found);
    return STATUS_OK;
}

static status compare_tick(epoch_player *player, const world *world, const journal_entry *entry,
                           error *error) {
    comparison *comparison = &player->comparison;
    player->hash = world->hash;
    if (world->time_us != entry->time_us)
        comparison_note(comparison,
                        (difference){player->tick, RANK_RECORD, "clock", "time",
                                     .recorded = json_scaled(entry->time_us, TIME_SCALE),
                                     .replayed = json_scaled(world->time_us, TIME_SCALE)});
    if (world->hash != entry->hash)
        comparison_note(comparison, (difference){player->tick, RANK_HASH, "hash", "hash",
                                                 .recorded = json_hash(entry->hash),
                                                 .replayed = json_hash(world->hash)});
    /* Before `from` only the hashes count; but once one differs, the facts say why. */
    if (comparison->first && player->tick >= player->first_tick)
        comparison->from = MIN(comparison->from, player->tick);
    if (player->tick < comparison->from)
        return STATUS_OK;
    if (player->tick && player->tick == player->from)
        TRY(compare_level(comparison, world, error));
    /* A chunk that lacks what a diverged tick looks for isn't the cause, so it is blamed last. */
    TRY(note_damage(player, compare_tracks(comparison, &player->pairs.tracks, world, error),
                    RANK_REPLY, error));
    TRY(note_damage(player, compare_pairs(comparison, &player->pairs, world, error), RANK_REPLY,
                    error));
    return note_damage(player, compare_reply(player, entry, &world->facts, error), RANK_REPLY,
                       error);
}

static status play_next(epoch_player *player, world *world, scribe *scribe, fact_bundle *rows,
                        error *error) {
    const replay_request *request = player->request;
    journal_entry entry;
    const tick_facts *facts;
    player->tick = world->tick + 1;
    if (request->progress && !request->progress(request->context, player->tick - player->from,
                                                player->to - player->from + 1))
        return FAIL(error, STATUS_BUSY, "canceled", "the replay was given up at tick %" PRId64,
                    player->tick);
    TRY(journal_read(&player->journal, player->tick, &entry, error));
    TRY(world_tick_again(world, entry.input, &facts, error));
    scribe_tick(scribe, world, rows);
    return compare_tick(player, world, &entry, error);
}

/* Plays from a checkpoint to the next, the end of the range, or a tick that is seen to differ. */
static status play_epoch(epoch_player *player, world *world, int64_t next_checkpoint,
                         error *error) {
    int64_t first = world->tick + 1, last = MIN(next_checkpoint, player->to);
    scribe *scribe = scribe_create();
    fact_bundle *rows = fact_bundle_create(player->comparison.world);
    status status = STATUS_OK;
    while (!status && world->tick < last && !player->comparison.first)
        status =
            note_damage(player, play_next(player, world, scribe, rows, error), RANK_RECORD, error);
    if (!status && world->tick >= MAX(first, player->first_tick)) {
        /* An epoch ends its spans on the tick after the checkpoint, which may be past the range. */
        bool ends_epoch =
            world->tick == next_checkpoint &&
            (world->tick < player->to || world->tick == player->comparison.final_tick);
        scribe_restate(scribe, world, rows);
        (ends_epoch ? scribe_end_epoch : scribe_show_open)(scribe, rows);
        status = compare_rows(&player->comparison, rows, first, world->tick, ends_epoch, error);
    }
    fact_bundle_destroy(rows);
    scribe_destroy(scribe);
    return status;
}

static status compare_checkpoint(epoch_player *player, const world *world, error *error) {
    buffer recorded = {0};
    player->encoded.count = 0;
    world_snapshot(world, &player->encoded);
    status status = journal_checkpoint(player->comparison.db, player->comparison.world, world->tick,
                                       &recorded, error);
    if (!status && !bytes_equal(buffer_bytes(&recorded), buffer_bytes(&player->encoded)))
        comparison_note(
            &player->comparison,
            (difference){player->tick, RANK_HASH, "checkpoint", "hash",
                         .recorded = json_hash(hash_bytes(recorded.items, recorded.count, 0)),
                         .replayed = json_hash(
                             hash_bytes(player->encoded.items, player->encoded.count, 0))});
    array_free(recorded);
    return status;
}

static status check_epoch(epoch_player *player, int64_t checkpoint, int64_t next, error *error) {
    world *restored;
    TRY(journal_restore(player->comparison.db, player->comparison.world, checkpoint,
                        player->request->extensions, &restored, error));
    status status = play_epoch(player, restored, next, error);
    if (!status && !player->comparison.first && restored->tick == next)
        status = compare_checkpoint(player, restored, error);
    world_destroy(restored);
    return status;
}

status replay_epoch(epoch_player *player, int64_t checkpoint, int64_t next, error *error) {
    player->journal.db = player->pairs.db = player->pairs.tracks.db = player->comparison.db;
    player->journal.world = player->pairs.world = player->pairs.tracks.world =
        player->comparison.world;
    player->tick = MAX(checkpoint, 0);
    return note_damage(player, check_epoch(player, checkpoint, next, error), RANK_RECORD, error);
}

void epoch_player_free(epoch_player *player) {
    json_decref(player->comparison.first);
    journal_reader_free(&player->journal);
    pair_reader_free(&player->pairs);
    array_free(player->encoded);
}
