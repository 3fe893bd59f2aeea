/* Tapes. Checksums would stop nearly every mutation, so an input is a list of records without them,
 * and they are added here. Its first byte may ask for it to be taken as it is instead. */
#include "fuzz.h"

#include "host/imports.h"
#include "host/tapes.h"
#include "replay/replay_tape.h"
#include "tape/tape_writer.h"

static void add_checksums(decoder in, buffer *out) {
    uint64_t header_chain = 0, chain = 0;
    put_raw(out, TAPE_MAGIC, TAPE_MAGIC_BYTES);
    array_push(*out, TAPE_FORMAT);
    while (in.rest.size) {
        tape_record_kind kind = (tape_record_kind)(get_unsigned(&in) % TAPE_KINDS);
        bytes payload = get_bytes(&in);
        uint64_t head = payload.size * TAPE_KINDS + kind;
        chain = tape_chain(kind == TAPE_STRETCH ? header_chain : chain, kind, payload);
        header_chain = kind == TAPE_HEADER ? chain : header_chain;
        put_unsigned(out, head);
        array_push(*out, tape_head_check(head));
        put_raw(out, payload.data, payload.size);
        put_raw(out, &chain, TAPE_CHECK_BYTES);
    }
}

/* Whatever replays by itself must import, and whatever imports must replay from its rows. */
static void replay_and_import(const import_file *opened) {
    host *host = fuzz_sample()->host;
    json_t *verdict = NULL;
    database *db;
    int64_t id;
    replay_tape(opened->tape, opened->survey, &(replay_request){.from = -1, .to = -1}, &verdict,
                &(error){0});
    bool identical = text_equal(json_text_at(verdict, "verdict"), "identical");
    json_decref(verdict);
    rewind(opened->tape);
    if (!identical)
        return;
    error cause;
    if (import_add(host, opened, NULL, NULL, &id, &cause)) {
        REQUIRE(text_equal(cause.code, "diverged")); /* at a snapshot after its last tick */
        return;
    }
    ASSERT_FINE(store_borrow_reader(host_store(host), &db, &cause));
    if (!replay_run(db, &(replay_request){id, 0, -1, -1}, &verdict, &(error){0}))
        json_decref(verdict);
    store_return_reader(host_store(host), db);
    ASSERT_FINE(host_delete_world(host, id, &cause));
}

/* As a game would: its first half, and then all that the store hasn't taken. */
static void send_in_pieces(buffer tape) {
    host *host = fuzz_sample()->host;
    tape_receipt has = {0};
    int64_t world = 0;
    const size_t ends[] = {tape.count / 2, tape.count};
    for (size_t i = 0; i < COUNT_OF(ends) && (size_t)has.offset < ends[i]; i++) {
        FILE *piece = fmemopen(tape.items + has.offset, ends[i] - (size_t)has.offset, "rb");
        tapes_add_piece(host, "00000000-0000-0000-0000-000000000007", has.offset, piece, &has,
                        &(error){0});
        fclose(piece);
        REQUIRE((size_t)has.offset <= ends[i]);
        world = MAX(world, has.world);
    }
    if (world)
        ASSERT_FINE(host_delete_world(host, world, &cause));
}

static void run_tape(bytes input) {
    if (input.size < 2)
        return;
    buffer whole = {0};
    bytes rest = {input.data + 1, input.size - 1};
    if (input.data[0] == 'R')
        put_raw(&whole, rest.data, rest.size);
    else
        add_checksums((decoder){rest}, &whole);
    FILE *file = fmemopen(whole.items, whole.count, "rb");
    import_file opened;
    if (tape_is_likely(buffer_bytes(&whole))) {
        if (!import_open(file, &opened, &(error){0}))
            replay_and_import(&opened);
        import_close(&opened);
    }
    fclose(file);
    send_in_pieces(whole);
    array_free(whole);
}

static void seed_both_ways(bytes tape) {
    buffer seed = {0};
    array_push(seed, 'R');
    put_raw(&seed, tape.data, tape.size);
    fuzz_seed(buffer_bytes(&seed));
    seed.count = 0;
    array_push(seed, 'C');
    decoder in = {tape};
    for (get_raw(&in, TAPE_MAGIC_BYTES + 1); in.rest.size; get_raw(&in, TAPE_CHECK_BYTES)) {
        uint64_t head = get_unsigned(&in);
        get_raw(&in, 1);
        put_unsigned(&seed, head % TAPE_KINDS);
        put_bytes(&seed, get_raw(&in, head / TAPE_KINDS));
    }
    fuzz_seed(buffer_bytes(&seed));
    array_free(seed);
}

static void seed_tapes(void) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        game played = (seed % 2 ? game_start : battle_start)(seed);
        tape_writer *writer =
            tape_writer_create(&(tape_header){buffer_bytes(&played.encoded), RULES_VERSION}, 0);
        for (int tick = 1; tick <= SAMPLE_TICKS; tick++) {
            if (tick % 8 == 3)
                tape_writer_snapshot(writer, played.world, tick);
            json_decref((seed % 2 ? game_step : battle_step)(&played));
            if (tick >= 3)
                tape_writer_tick(writer, (tape_entry){tick, tick, played.world->hash,
                                                      buffer_bytes(&played.input)});
        }
        tape_writer_end(writer, false);
        seed_both_ways(buffer_bytes(tape_writer_output(writer)));
        tape_writer_destroy(writer);
        game_end(&played);
    }
}

const fuzz_target tape_target = {"tape", run_tape, seed_tapes};
