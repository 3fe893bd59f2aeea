#include "run/replay.h"

#include "base/hash.h"
#include "format/shape_json.h"
#include "history/history.h"
#include "run/difference.h"
#include "store/catalogue.h"
#include "store/journal.h"
#include "store/scribe.h"

#include <inttypes.h>

static const field range_fields[] = {
    {FIELD(replay_request, from, whole_shape), .fallback = -1,
     .help = "The first tick to compare."},
    {FIELD(replay_request, to, whole_shape), .fallback = -1, .help = "The last."},
    {0},
};
static const shape range_shape = {OBJECT("replay", replay_request, range_fields)};

status replay_read_range(const json_t *json, replay_request *into, error *error) {
    document read = {0};
    replay_request range;
    status status = shape_read(json, document_home(&read), &range_shape, &range, error);
    document_free(&read);
    into->from = range.from;
    into->to = range.to;
    return status;
}

typedef struct {
    const replay_request *request;
    comparison comparison;
    int64_t from, to;
    int64_t first_tick; /* before it, the record has a journal at most */
    int64_t tick;       /* the one being played */
    uint64_t hash;
    journal_reader journal;
    pair_reader pairs;
    track_reader tracks;
    buffer encoded;
} replaying;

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
    TRY(shape_write_encoded(entry->reply, &tick_reply_shape, &found.recorded, error));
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
    TRY(note_damage(job, compare_tracks(comparison, &job->tracks, world, error), RANK_REPLY,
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
    TRY(world_tick(world, entry.input, &facts, error));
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

/* Each epoch starts from its own checkpoint, which the one before was found to end in. So a whole
 * replay also shows that the world replays from every checkpoint. */
static status replay_epoch(replaying *job, int64_t checkpoint, error *error) {
    database *db = job->comparison.db;
    int64_t next = INT64_MAX;
    world *restored;
    job->tick = MAX(checkpoint, 0);
    TRY(database_integer(db, "find_checkpoint_after",
                         CELLS(int_cell(job->comparison.world), int_cell(checkpoint)), &next,
                         error));
    TRY(journal_restore(db, job->comparison.world, checkpoint, job->request->extensions, &restored,
                        error));
    status status = play_epoch(job, restored, next, error);
    if (!status && !job->comparison.first && restored->tick == next)
        status = compare_checkpoint(job, restored, error);
    world_destroy(restored);
    return status;
}

status replay_find_range(database *db, replay_request *request, error *error) {
    session_place place = {request->world, .end_tick = INT64_MAX};
    world_entry known;
    if (request->session_id)
        TRY(history_locate_session(db, request->session_id, &place, error));
    TRY(catalogue_get(db, place.world, &known, error));
    TRY(catalogue_check_kept(&known, place.world, place.end_tick, error));
    if (request->from >= 0)
        TRY(error_within(error, catalogue_check_kept(&known, place.world, request->from, error),
                         "from"));
    if (request->to >= 0)
        TRY(error_within(error, catalogue_check_kept(&known, place.world, request->to, error),
                         "to"));
    const char *blamed = request->from >= 0 ? "from" : "to";
    int64_t first = MAX(place.start_tick, known.first_tick),
            last = MIN(place.end_tick, known.recorded_tick);
    request->world = place.world;
    request->from = MAX(request->from, first);
    request->to = request->to < 0 ? last : MIN(request->to, last);
    if (request->from <= request->to)
        return STATUS_OK;
    return error_within(error,
                        REFUSE(error, "out_of_range",
                               "the range holds none of the recorded ticks, which are %" PRId64
                               " to %" PRId64,
                               first, last),
                        blamed);
}

static status find_range(replaying *job, world_entry *known, error *error) {
    replay_request range = *job->request;
    TRY(replay_find_range(job->comparison.db, &range, error));
    TRY(catalogue_get(job->comparison.db, range.world, known, error));
    TRY(catalogue_check_kept(known, range.world, range.from, error));
    job->comparison.world = job->journal.world = job->pairs.world = job->tracks.world = range.world;
    job->comparison.from = job->from = range.from;
    job->comparison.final_tick = known->finished ? known->tick : -1;
    job->first_tick = known->first_tick;
    job->to = range.to;
    return STATUS_OK;
}

static status name_session(const comparison *comparison, error *error) {
    rows found =
        database_rows(comparison->db, "name_session",
                      CELLS(int_cell(comparison->world), int_cell(comparison->first_session)));
    if (rows_next(&found)) {
        json_put(comparison->first, "session_id", json_integer(rows_integer(&found, 0)));
        json_put(comparison->first, "session", json_text(rows_text(&found, 1)));
    }
    return rows_end(&found, error);
}

static status replay(replaying *job, json_t **out, error *error) {
    comparison *comparison = &job->comparison;
    world_entry known;
    int64_t checkpoint;
    TRY(find_range(job, &known, error));
    TRY(journal_checkpoint_before(comparison->db, comparison->world, job->from, &checkpoint,
                                  error));
    status status = known.rules_version == RULES_VERSION
                        ? STATUS_OK
                        : FAIL(error, STATUS_UNAVAILABLE, "unknown_rules",
                               "it needs rules version %" PRId64 ", which this Muster doesn't know",
                               known.rules_version);
    int64_t needed = job->from; /* the first tick that the latest epoch compared */
    for (; !status && checkpoint < job->to && !comparison->first; checkpoint = job->tick) {
        needed = MAX(job->from, checkpoint + 1);
        status = note_damage(job, replay_epoch(job, checkpoint, error), RANK_RECORD, error);
    }
    bool available = status != STATUS_UNAVAILABLE;
    if (available && status)
        return status;
    if (comparison->first) {
        /* What was deleted or pruned meanwhile looks like a difference. */
        TRY(catalogue_check_still_kept(comparison->db, comparison->world, needed, error));
        TRY(name_session(comparison, error));
    }
    *out = json_pack("{ss sI sI sI so sO?}", "verdict",
                     !available          ? "unavailable"
                     : comparison->first ? "diverged"
                                         : "identical",
                     "world_id", (json_int_t)comparison->world, "from", (json_int_t)job->from, "to",
                     (json_int_t)job->to, "hash", available ? json_hash(job->hash) : json_null(),
                     "divergence", comparison->first);
    if (!available)
        json_put(*out, "unavailable", json_text(error->message));
    return STATUS_OK;
}

status replay_run(database *db, const replay_request *request, json_t **out, error *error) {
    replaying job = {request, .comparison.db = db, .journal.db = db, .pairs.db = db,
                     .tracks.db = db};
    status status = replay(&job, out, error);
    json_decref(job.comparison.first);
    journal_reader_free(&job.journal);
    pair_reader_free(&job.pairs);
    track_reader_free(&job.tracks);
    array_free(job.encoded);
    return status;
}
