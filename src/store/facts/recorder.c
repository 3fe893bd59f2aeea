#include "store/facts/recorder.h"

#include "base/hash.h"
#include "engine/tactics/query_run.h"
#include "engine/tick/world.h"
#include "store/codecs/pair_writer.h"
#include "store/codecs/track_writer.h"
#include "store/facts/scribe.h"

enum {
    /* Each bundle rewrites a few pages for every session, unit and index. So a world with many
     * actors gathers more before it spills. */
    SPILL_BYTES = 4 << 20,
    SPILL_BYTES_AN_ACTOR = 1024,
    /* An epoch's weight stands for the time to play it again, and to scan its spans. */
    EPOCH_WEIGHT_MAX = 64000000,
    ROW_WEIGHT = 500,
    MEASURE_WEIGHT = 50, /* of making a point, or of testing one */
    PATH_WEIGHT = 5000,
};

/* A session's open pair chunk, or the world's open track chunk. */
typedef struct {
    stored_chunk key;
    pair_writer *pairs;
    track_writer *tracks;
    bool shown; /* a bundle has had it as it stands */
} open_chunk;

struct recorder {
    int64_t world_id, tick, flushed_tick, checkpoint_tick, written_tick;
    uint64_t weight;
    size_t spill_bytes;
    scribe *scribe;
    fact_bundle *bundle;
    ARRAY(open_chunk) chunks; /* the tracks, then by session number */
    packer packer;
    buffer encoded;
    atomic_size_t *all_open_bytes;
    size_t open_bytes;
};

recorder *recorder_create(int64_t world_id, const world *world, int64_t written_tick,
                          atomic_size_t *open_bytes) {
    recorder *created = NEW(recorder);
    *created = (recorder){world_id,
                          world->tick,
                          world->tick,
                          world->tick,
                          written_tick,
                          .spill_bytes = SPILL_BYTES,
                          .scribe = scribe_create(),
                          .bundle = fact_bundle_create(world_id),
                          .all_open_bytes = open_bytes};
    return created;
}

static size_t chunk_size(const open_chunk *chunk) {
    return pair_writer_size(chunk->pairs) + track_writer_size(chunk->tracks);
}

/* Unsigned arithmetic wraps, so this also subtracts. */
static void count_growth(recorder *recorder, size_t before, size_t after) {
    recorder->open_bytes += after - before;
    *recorder->all_open_bytes += after - before;
}

static void discard_chunk(recorder *recorder, open_chunk *chunk) {
    count_growth(recorder, chunk_size(chunk), 0);
    pair_writer_destroy(chunk->pairs);
    track_writer_destroy(chunk->tracks);
    *chunk = (open_chunk){.key.session = chunk->key.session};
}

void recorder_destroy(recorder *recorder) {
    if (!recorder)
        return;
    EACH (chunk, recorder->chunks)
        discard_chunk(recorder, chunk);
    array_free(recorder->chunks);
    scribe_destroy(recorder->scribe);
    fact_bundle_destroy(recorder->bundle);
    free(recorder);
}

static bytes keep_encoded(recorder *recorder) {
    buffer *encoded = &recorder->encoded;
    bytes kept = {arena_copy(&recorder->bundle->arena, encoded->items, encoded->count, 1),
                  encoded->count};
    encoded->count = 0;
    return kept;
}

/* A compressor takes more memory than all the rest of a small world, and is quick to make again. */
static void free_encoder(recorder *recorder) {
    packer_free(&recorder->packer);
    array_free(recorder->encoded);
}

static void show_chunk(recorder *recorder, open_chunk *chunk) {
    if (chunk->shown || (!chunk->pairs && !chunk->tracks))
        return;
    if (chunk->pairs)
        pair_writer_encode(chunk->pairs, &recorder->packer, &recorder->encoded);
    else
        track_writer_encode(chunk->tracks, &recorder->packer, &recorder->encoded);
    chunk->key.data = keep_encoded(recorder);
    chunk->shown = true;
    array_push(recorder->bundle->chunks, chunk->key);
}

static void seal(recorder *recorder, open_chunk *chunk) {
    show_chunk(recorder, chunk);
    discard_chunk(recorder, chunk);
}

static void seal_all(recorder *recorder) {
    EACH (chunk, recorder->chunks)
        seal(recorder, chunk);
    recorder->chunks.count = 0;
}

static open_chunk *chunk_of(recorder *recorder, int64_t session) {
    uint32_t low = 0, high = recorder->chunks.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (recorder->chunks.items[middle].key.session < session)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == recorder->chunks.count || recorder->chunks.items[low].key.session != session)
        array_insert(recorder->chunks, low, (open_chunk){.key.session = session});
    return &recorder->chunks.items[low];
}

static void note_added(recorder *recorder, open_chunk *chunk, size_t size_before) {
    chunk->key.last_tick = recorder->tick;
    chunk->shown = false;
    count_growth(recorder, size_before, chunk_size(chunk));
}

static void add_tracks(recorder *recorder, const world *world) {
    open_chunk *chunk = chunk_of(recorder, 0);
    if (chunk->tracks && !track_writer_takes(chunk->tracks, world))
        seal(recorder, chunk);
    size_t before = chunk_size(chunk);
    if (!chunk->tracks) {
        chunk->tracks = track_writer_create();
        chunk->key.tick = recorder->tick;
    }
    track_writer_add(chunk->tracks, world);
    note_added(recorder, chunk, before);
}

static void add_pairs(recorder *recorder, const evaluation *evaluation) {
    open_chunk *chunk = chunk_of(recorder, evaluation->session_number);
    if (chunk->pairs && !pair_writer_takes(chunk->pairs, evaluation))
        seal(recorder, chunk);
    size_t before = chunk_size(chunk);
    if (!chunk->pairs) {
        chunk->pairs = pair_writer_create();
        chunk->key.tick = recorder->tick;
    }
    pair_writer_add(chunk->pairs, recorder->tick, evaluation);
    note_added(recorder, chunk, before);
    EACH (batch, evaluation->batches)
        recorder->weight +=
            batch->pairs.count + batch->before[SIDE_UNIT] + batch->before[SIDE_TARGET];
}

static uint64_t weigh_run(const query_run *run) {
    uint64_t weight = ROW_WEIGHT + (uint64_t)MEASURE_WEIGHT * run->generated;
    for (uint32_t i = 0; i < run->tests.count; i++) {
        bool walks = text_equal(run->tests.items[i].type, "path_length");
        EACH (tested, run->points)
            weight += tested->raw[i] == NOT_MEASURED ? 0 : walks ? PATH_WEIGHT : MEASURE_WEIGHT;
    }
    return weight;
}

static uint64_t weigh_tactics(const recorder *recorder, const world *world) {
    const tactics_facts *facts = &world->facts.tactics;
    const level *level = world->tactics.level;
    uint64_t weight =
        ROW_WEIGHT * (facts->claims.count + (uint64_t)scribe_squad_changes(recorder->scribe));
    EACH (run, facts->runs)
        weight += weigh_run(*run);
    if (level)
        EACH (number, level_changed(level)->groups)
            weight += ROW_WEIGHT + MEASURE_WEIGHT * level_group(level, *number)->points.count;
    return weight;
}

static void add_rows(recorder *recorder, const world *world) {
    fact_bundle *unwanted = recorder->tick <= recorder->written_tick ? fact_bundle_create(0) : NULL;
    scribe_tick(recorder->scribe, world, unwanted ? unwanted : recorder->bundle);
    fact_bundle_destroy(unwanted);
}

void recorder_tick(recorder *recorder, const world *world, size_t journalled) {
    const tick_facts *facts = &world->facts;
    recorder->tick = facts->tick;
    recorder->spill_bytes = MAX(SPILL_BYTES, (size_t)SPILL_BYTES_AN_ACTOR * world->actors.count);
    recorder->weight +=
        journalled + (uint64_t)ROW_WEIGHT * (facts->events.count + facts->evaluations.count);
    add_rows(recorder, world);
    recorder->weight += weigh_tactics(recorder, world);
    add_tracks(recorder, world);
    EACH (evaluation, facts->evaluations)
        if (evaluation->result == UPDATE_COMPLETED)
            add_pairs(recorder, evaluation);
    /* Over budget, a world that holds little isn't the one to pay for it with small chunks. */
    size_t all = *recorder->all_open_bytes;
    if (all > OPEN_CHUNKS_MAX_BYTES && recorder->open_bytes >= all / 256)
        seal_all(recorder);
    free_encoder(recorder);
}

fact_bundle *recorder_bundle(recorder *recorder) {
    return recorder->bundle;
}

bool recorder_wants_checkpoint(const recorder *recorder) {
    return recorder_is_past_checkpoint(recorder) &&
           ((recorder->tick && recorder->tick % CHECKPOINT_TICKS == 0) ||
            recorder->weight > EPOCH_WEIGHT_MAX);
}

bool recorder_is_heavy(const recorder *recorder) {
    return recorder->bundle->arena.size > recorder->spill_bytes;
}

size_t recorder_footprint(const recorder *recorder) {
    return recorder->open_bytes + recorder->bundle->arena.size + scribe_footprint(recorder->scribe);
}

bool recorder_is_behind(const recorder *recorder) {
    return recorder->tick > recorder->flushed_tick;
}

bool recorder_is_past_checkpoint(const recorder *recorder) {
    return recorder->tick > recorder->checkpoint_tick;
}

fact_bundle *recorder_spill(recorder *recorder) {
    fact_bundle *given = recorder->bundle;
    given->first_tick = recorder->checkpoint_tick + 1;
    recorder->bundle = fact_bundle_create(recorder->world_id);
    return given;
}

fact_bundle *recorder_flush(recorder *recorder) {
    scribe_show_open(recorder->scribe, recorder->bundle);
    EACH (chunk, recorder->chunks)
        show_chunk(recorder, chunk);
    free_encoder(recorder);
    recorder->bundle->recorded_tick = recorder->flushed_tick = recorder->tick;
    return recorder_spill(recorder);
}

fact_bundle *recorder_checkpoint(recorder *recorder, const world *world) {
    scribe_end_epoch(recorder->scribe, recorder->bundle);
    scribe_destroy(recorder->scribe);
    recorder->scribe = scribe_create();
    seal_all(recorder);

    buffer snapshot = {0};
    world_snapshot(world, &snapshot);
    blob_pack(&recorder->packer, buffer_bytes(&snapshot), &recorder->encoded);
    recorder->bundle->state_hash = hash_bytes(snapshot.items, snapshot.count, 0);
    recorder->bundle->checkpoint = keep_encoded(recorder);
    array_free(snapshot);

    fact_bundle *given = recorder_flush(recorder);
    recorder->checkpoint_tick = recorder->tick;
    recorder->weight = 0;
    return given;
}
