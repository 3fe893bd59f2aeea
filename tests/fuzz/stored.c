/* What Muster stores, and may get back damaged: journals, snapshots, chunks and clips. */
#include "fuzz.h"
#include "history/state/state.h"

#include "format/reply_text.h"
#include "history/common/history.h"
#include "host/clips.h"
#include "host/imports.h"
#include "replay/replay.h"
#include "store/codecs/pair_reader.h"
#include "store/worlds/journal.h"

#include <zstd.h>

static rows select_rows(database *db, const char *sql) {
    return database_rows_of_text(db, (bytes){(const uint8_t *)sql, strlen(sql)});
}

static void seed_blobs(const char *sql) {
    database *db;
    ASSERT_FINE(store_borrow_reader(host_store(fuzz_sample()->host), &db, &cause));
    rows found = select_rows(db, sql);
    while (rows_next(&found))
        fuzz_seed(cell_bytes(rows_cell_at(&found, 0)));
    ASSERT_FINE(rows_end(&found, &cause));
    store_return_reader(host_store(fuzz_sample()->host), db);
}

/* Reads the sample's store with the input in place of a blob, and then takes that back. */
static void read_with(const char *update, bytes input, void read(database *db)) {
    store *store = host_store(fuzz_sample()->host);
    database *db;
    ASSERT_FINE(store_begin(store, &db, &cause));
    ASSERT_FINE(database_run_text(db, (bytes){(const uint8_t *)update, strlen(update)},
                                  CELLS(blob_cell(input)), &cause));
    read(db);
    store_end(store, STATUS_FAILED, &(error){0});
}

/* The same, with the checksum that lets it reach its decoder. */
static void read_sealed(const char *update, bytes input, void read(database *db)) {
    buffer sealed = {0};
    put_raw(&sealed, input.data, input.size);
    blob_seal(&sealed);
    read_with(update, buffer_bytes(&sealed), read);
    array_free(sealed);
}

static void read_journal(database *db) {
    journal_reader journal = {db, 1};
    journal_entry entry;
    world *played = fuzz_sample_world();
    const tick_facts *facts;
    json_t *shown;
    for (int64_t tick = 0; tick < 3 && !journal_read(&journal, tick, &entry, &(error){0}); tick++) {
        world_tick(played, entry.input, &facts, &(error){0});
        if (!history_tick(db, 1, tick, &shown, &(error){0}))
            json_decref(shown);
    }
    fuzz_check_world(played);
    journal_reader_free(&journal);
}

static void run_journal(bytes input) {
    read_sealed("UPDATE journal_blobs SET data = ?", input, read_journal);
}

static void seed_journals(void) {
    buffer entry = {0}, reply = {0};
    for (uint64_t seed = 1; seed <= 2; seed++) {
        game made = seed % 2 ? game_start(seed) : battle_start(seed);
        for (int tick = 0; tick < 100; tick++) {
            json_decref(seed % 2 ? game_step(&made) : battle_step(&made));
            entry.count = reply.count = 0;
            shape_encode(&reply, &tick_reply_shape, &made.world->facts.reply);
            put_bytes(&entry, buffer_bytes(&made.input));
            put_bytes(&entry, buffer_bytes(&reply));
            fuzz_seed(buffer_bytes(&entry));
        }
        game_end(&made);
    }
    array_free(entry);
    array_free(reply);
}

const fuzz_target journal_target = {"journal", run_journal, seed_journals};

/* Its first byte chooses the scenario: with a level, or without. */
static game *snapshot_game(uint8_t choice) {
    static game plain;
    if (!plain.world)
        plain = game_start(7);
    return choice % 2 ? &fuzz_sample()->game : &plain;
}

static void run_snapshot(bytes input) {
    world *restored;
    if (!input.size ||
        world_restore(buffer_bytes(&snapshot_game(input.data[0])->encoded), RULES_VERSION,
                      (bytes){input.data + 1, input.size - 1}, NULL, &restored, &(error){0}))
        return;
    for (int tick = 0; tick < 3; tick++)
        play_input(restored, &snapshot_game(input.data[0])->input);
    world_destroy(restored);
}

static void seed_snapshots(void) {
    buffer snapshot = {0};
    for (uint8_t choice = 0; choice < 2; choice++) {
        game made = choice ? battle_start(3) : game_start(7);
        for (int tick = 1; tick <= 120; tick++) {
            json_decref(choice ? battle_step(&made) : game_step(&made));
            snapshot.count = 0;
            array_push(snapshot, choice);
            world_snapshot(made.world, &snapshot);
            if (tick % 30 == 0)
                fuzz_seed(buffer_bytes(&snapshot));
        }
        game_end(&made);
    }
    array_free(snapshot);
}

const fuzz_target snapshot_target = {"snapshot", run_snapshot, seed_snapshots};

static void read_pairs(database *db) {
    pair_reader reader = {db, 1};
    pair_tables tables;
    for (int64_t tick = 0; tick <= SAMPLE_TICKS; tick += 3)
        pair_reader_get(&reader, 1, tick, tick % 2 ? "a0" : NULL, &tables, &(error){0});
    pair_reader_free(&reader);
}

static void read_state(database *db) {
    json_t *state;
    if (!history_state(db, (state_request){1, SAMPLE_TICKS / 2, "cover"}, &state, &(error){0}))
        json_decref(state);
}

static void read_run(database *db) {
    json_t *run;
    if (!history_query_run(db, 1, 1, &run, &(error){0}))
        json_decref(run);
}

static void read_level(database *db) {
    json_t *state;
    if (!history_state(db, (state_request){1, 0, "actors"}, &state, &(error){0}))
        json_decref(state);
}

/* Its first byte chooses the kind. */
static void run_chunk(bytes input) {
    static const struct {
        const char *update;
        void (*read)(database *db);
        bool sealed;
    } kinds[] = {
        {"UPDATE pair_chunks SET data = ? WHERE session = 1", read_pairs},
        {"UPDATE track_chunks SET data = ?", read_state},
        {"UPDATE run_detail_rows SET data = ? WHERE tick = 0", read_run, true},
        {"UPDATE cover_rows SET data = ? WHERE tick = 0 AND seq = 0", read_level, true},
    };
    if (!input.size)
        return;
    size_t kind = input.data[0] % COUNT_OF(kinds);
    (kinds[kind].sealed ? read_sealed : read_with)(
        kinds[kind].update, (bytes){input.data + 1, input.size - 1}, kinds[kind].read);
}

static void seed_chunks(void) {
    seed_blobs("SELECT '0' || data FROM pair_chunks UNION ALL SELECT '1' || data FROM track_chunks "
               "UNION ALL SELECT '2' || substr(data, 1, length(data) - 4) FROM run_detail_rows "
               "UNION ALL SELECT '3' || substr(data, 1, length(data) - 4) FROM cover_rows");
}

const fuzz_target chunk_target = {"chunk", run_chunk, seed_chunks};

/* A clip's file is mostly the empty ends of SQLite's pages, so the input is a list of edits to a
 * good one: three bytes that choose one of its bytes in use, and a value for it. */
typedef struct {
    buffer file;
    ARRAY(uint32_t) used;
} good_clip;

static const good_clip *make_good_clip(void) {
    static good_clip made;
    if (made.file.count)
        return &made;
    database *db;
    clip *exported;
    buffer packed = {0};
    ASSERT_FINE(store_borrow_reader(host_store(fuzz_sample()->host), &db, &cause));
    ASSERT_FINE(clips_export(db, &(clip_request){1, 0, -1, -1}, &exported, &cause));
    store_return_reader(host_store(fuzz_sample()->host), db);
    for (bool ended = false; !ended;)
        ASSERT_FINE(clip_pack(exported, &packed, &ended, &cause));
    clip_close(exported);
    ZSTD_DCtx *context = ZSTD_createDCtx();
    array_resize(made.file, 4 << 20);
    size_t size =
        ZSTD_decompressDCtx(context, made.file.items, made.file.count, packed.items, packed.count);
    REQUIRE(!ZSTD_isError(size));
    made.file.count = (uint32_t)size;
    for (uint32_t i = 1; i < size; i++)
        if (made.file.items[i] || made.file.items[i - 1])
            array_push(made.used, i);
    ZSTD_freeDCtx(context);
    array_free(packed);
    return &made;
}

/* Whatever is let in must be safe to read and replay. */
static void import_and_read(const clip *checked) {
    host *host = fuzz_sample()->host;
    int64_t id;
    database *db;
    json_t *found;
    if (clips_add(host, checked, &id, &(error){0}))
        return;
    ASSERT_FINE(store_borrow_reader(host_store(host), &db, &cause));
    if (!history_state(db, (state_request){id, LATEST_TICK, "cover"}, &found, &(error){0}))
        json_decref(found);
    if (!replay_run(db, &(replay_request){id, 0, -1, -1}, &found, &(error){0}))
        json_decref(found);
    store_return_reader(host_store(host), db);
    ASSERT_FINE(host_delete_world(host, id, &cause));
}

static void run_clip(bytes input) {
    const good_clip *good = make_good_clip();
    buffer edited = {0}, packed = {0};
    put_raw(&edited, good->file.items, good->file.count);
    for (const uint8_t *edit = input.data; edit + 4 <= input.data + input.size; edit += 4)
        edited.items[good->used.items[(uint32_t)(edit[0] | edit[1] << 8 | edit[2] << 16) %
                                      good->used.count]] = edit[3];
    array_resize(packed, ZSTD_compressBound(edited.count));
    FILE *file =
        fmemopen(packed.items,
                 ZSTD_compress(packed.items, packed.count, edited.items, edited.count, -5), "rb");
    clip *opened = NULL;
    bool sound = !clip_open(file, &opened, &(error){0}) &&
                 !import_check(&(import_file){opened}, NULL, &(error){0});
    REQUIRE(sound || input.size >= 4);
    if (sound)
        import_and_read(opened);
    clip_close(opened);
    fclose(file);
    array_free(edited);
    array_free(packed);
}

static void seed_clips(void) {
    fuzz_seed(TEXT_BYTES("\1\1\1\1"));
}

const fuzz_target clip_target = {"clip", run_clip, seed_clips};
