/* Tapes of random worlds: read in any pieces, cut or damaged anywhere, and imported from mid-fight.
 */
#include "random_battle.h"

#include "base/random.h"
#include "history/state/state.h"
#include "host/imports.h"
#include "replay/replay.h"
#include "tape/tape_reader.h"
#include "tape/tape_writer.h"

typedef struct {
    game game;
    bool battle;
    buffer tape;
    ARRAY(buffer) inputs; /* by tick, from the tape's first */
    ARRAY(uint32_t) ends; /* of each tick's record */
    int64_t first;
} recording;

/* Its ticks are also posted to `host`, if there is one, as world 1. */
static recording record(uint64_t seed, int64_t first, int64_t last, host *host) {
    recording made = {(seed % 2 ? battle_start : game_start)(seed), seed % 2, .first = first};
    game *game = &made.game;
    tape_writer *writer =
        tape_writer_create(&(tape_header){buffer_bytes(&game->encoded), RULES_VERSION}, 0);
    if (host)
        ASSERT_FINE(host_create_world(host, game->scenario, &(int64_t){0}, &cause));
    for (int64_t tick = 1; tick <= last; tick++) {
        if (tick >= first && (tick - first) % 17 == 0)
            assert_true(tape_writer_snapshot(writer, game->world, 1000 * tick));
        json_t *posted = (made.battle ? battle_step : game_step)(game);
        host ? post_tick(host, 1, posted) : json_decref(posted);
        if (tick < first)
            continue;
        assert_true(tape_writer_tick(writer, (tape_entry){tick, 1000 * tick, game->world->hash,
                                                          buffer_bytes(&game->input)}));
        array_push(made.inputs, (buffer){0});
        put_raw(array_last(made.inputs), game->input.items, game->input.count);
        array_push(made.ends, tape_writer_output(writer)->count);
    }
    tape_writer_end(writer, false);
    put_raw(&made.tape, tape_writer_output(writer)->items, tape_writer_output(writer)->count);
    tape_writer_destroy(writer);
    return made;
}

static void recording_free(recording *made) {
    EACH (input, made->inputs)
        array_free(*input);
    array_free(made->inputs);
    array_free(made->ends);
    array_free(made->tape);
    game_end(&made->game);
}

/* Gives how many ticks it read, each of which must be as it was written. */
static uint32_t read_all(const recording *made, tape_reader *reader, bytes *rest, error *error) {
    uint32_t ticks = 0;
    tape_record_kind kind;
    tape_entry entry;
    error->status = STATUS_OK;
    while (!tape_read(reader, rest, &kind, &entry, error) && kind) {
        if (kind != TAPE_TICK)
            continue;
        assert_in_range(entry.tick - made->first, 0, made->inputs.count - 1);
        assert_true(bytes_equal(entry.content,
                                buffer_bytes(&made->inputs.items[entry.tick - made->first])));
        assert_int_equal(entry.wall_ms, 1000 * entry.tick);
        ticks++;
    }
    return ticks;
}

static void any_pieces_give_every_input_though_the_reader_is_saved_between(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        recording made = record(seed, 1 + (int64_t)seed % 5, 60, NULL);
        tape_reader reader = {0};
        buffer saved = {0};
        uint64_t random = seed;
        uint32_t ticks = 0;
        for (size_t end = 0; end < made.tape.count;) {
            size_t more = 1 + random_next(&random) % 400;
            end = MIN(end + more, made.tape.count);
            bytes rest = {made.tape.items + reader.offset, end - (size_t)reader.offset};
            error error;
            ticks += read_all(&made, &reader, &rest, &error);
            assert_int_equal(error.status, STATUS_OK);
            saved.count = 0;
            if (reader.last >= TAPE_STRETCH) {
                tape_reader_save(&reader, &saved);
                assert_true(tape_reader_load(&reader, buffer_bytes(&saved)));
            }
        }
        assert_int_equal(ticks, made.inputs.count);
        assert_int_equal(reader.last, TAPE_END);
        array_free(saved);
        tape_reader_free(&reader);
        recording_free(&made);
    }
}

static void a_cut_gives_the_whole_ticks_and_a_changed_byte_is_never_believed(void **state) {
    (void)state;
    recording made = record(2, 1, 20, NULL);
    uint32_t whole = 0, taken_for_cuts = 0;
    for (uint32_t at = 0; at < made.tape.count; at++) {
        tape_reader reader = {0};
        error error;
        whole += whole < made.ends.count && made.ends.items[whole] == at;
        assert_int_equal(read_all(&made, &reader, &(bytes){made.tape.items, at}, &error), whole);
        assert_int_equal(error.status, STATUS_OK);
        assert_int_not_equal(reader.last, TAPE_END);
        tape_reader_free(&reader);

        made.tape.items[at] ^= 1 << at % 8;
        bytes rest = buffer_bytes(&made.tape);
        assert_int_equal(read_all(&made, &reader, &rest, &error), whole);
        assert_int_not_equal(reader.last, TAPE_END);
        taken_for_cuts += !error.status;
        made.tape.items[at] ^= 1 << at % 8;
        tape_reader_free(&reader);
    }
    assert_int_equal(whole, made.ends.count);
    assert_int_equal(taken_for_cuts, 0);
    recording_free(&made);
}

static void a_tag_that_is_too_long_is_refused_before_its_parents_are_kept(void **state) {
    (void)state;
    char text[NAME_MAX_BYTES + 2] = "";
    for (size_t length = 1; length < sizeof text; length++) {
        text[length - 1] = length % 2 ? 'a' : '.';
        names known = {0};
        buffer encoded = {0};
        put_text(&encoded, text);
        decoder in = {.rest = buffer_bytes(&encoded), .names = &known};
        bool too_long = length > NAME_MAX_BYTES;
        assert_int_equal(!get_tag(&in), too_long);
        assert_int_equal(in.failed, too_long);
        assert_int_equal(!known.all.count, too_long);
        names_free(&known);
        array_free(encoded);
    }
}

/* Reads a tape whose one tick has so many bare `define` ops, each of a few bits. */
static status read_defines(size_t count, error *error) {
    buffer input = {0};
    const field *ops = shape_field(&tick_input_shape, "ops");
    put_unsigned(&input, 2 * (uint64_t)(ops - tick_input_shape.fields + 1));
    put_unsigned(&input, count);
    for (size_t i = 0; i < count; i++) {
        put_text(&input, "define");
        put_unsigned(&input, 0);
    }
    put_unsigned(&input, 0);
    tape_writer *writer = tape_writer_create(&(tape_header){.rules = RULES_VERSION}, 0);
    tape_writer_stretch(writer, (tape_entry){-1});
    assert_true(tape_writer_tick(writer, (tape_entry){.content = buffer_bytes(&input)}));
    tape_reader reader = {0};
    bytes rest = buffer_bytes(tape_writer_output(writer));
    status status = STATUS_OK;
    while (!status && rest.size)
        status = tape_read(&reader, &rest, &(tape_record_kind){0}, &(tape_entry){0}, error);
    tape_reader_free(&reader);
    tape_writer_destroy(writer);
    array_free(input);
    return status;
}

static void a_tick_that_would_decode_into_too_much_is_refused(void **state) {
    (void)state;
    size_t most =
        TAPE_DECODED_MAX_BYTES / (sizeof(choice) + shape_find_choice(&op_shape, "define")->size);
    error error;
    assert_int_equal(read_defines(most, &error), STATUS_OK);
    assert_int_equal(read_defines(most + 1, &error), STATUS_TOO_LARGE);
    assert_non_null(strstr(error.message, "tick 0"));
}

static json_t *state_of(database *db, int64_t world, int64_t tick) {
    json_t *found, *plain;
    buffer text = {0};
    ASSERT_FINE(history_state(db, (state_request){world, tick}, &found, &cause));
    json_print(&text, found, false);
    ASSERT_FINE(json_parse(buffer_bytes(&text), &plain, &cause));
    json_decref(found);
    array_free(text);
    return plain;
}

/* What numbers a store gives, and not a world. */
static void drop_ids(json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    json_object_del(value, "world_id");
    json_object_del(value, "session_id");
    if (json_object_get(value, "replan_count"))
        json_object_del(value, "id");
    json_object_foreach (value, key, member)
        drop_ids(member);
    json_array_foreach (value, index, member)
        drop_ids(member);
}

/* A tape knows nothing of the sessions that ended before it. */
static void assert_same_state(database *db, int64_t first, int64_t tick) {
    json_t *direct = state_of(db, 1, tick), *imported = state_of(db, 2, tick), *part;
    const char *key;
    json_t *sessions = json_object_get(direct, "sessions");
    for (size_t i = json_array_size(sessions); i--;) {
        const json_t *end = json_given(json_array_get(sessions, i), "end_tick");
        if (end && json_integer_value(end) < first)
            json_array_remove(sessions, i);
    }
    drop_ids(direct);
    drop_ids(imported);
    json_object_foreach (direct, key, part)
        if (!json_equal(part, json_object_get(imported, key)) && !text_equal(key, "played_at"))
            fail_msg("tick %d, %s:\n%s\n%s", (int)tick, key, json_dumps(part, JSON_ENCODE_ANY),
                     json_dumps(json_object_get(imported, key), JSON_ENCODE_ANY));
    assert_true(json_object_size(direct) > 5);
    json_decref(direct);
    json_decref(imported);
}

static void a_tape_from_mid_fight_has_the_state_of_a_direct_recording(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 24; seed++) {
        scratch_store store = scratch_store_create();
        host *host;
        database *db;
        import_file opened;
        json_t *verdict;
        ASSERT_FINE(host_open((host_options){store.path, .sync_normal = true}, &host, &cause));
        int64_t first = 5 + (int64_t)seed, last = first + 25, id;
        recording made = record(seed, first, last, host);
        FILE *file = fmemopen(made.tape.items, made.tape.count, "rb");
        ASSERT_FINE(import_open(file, &opened, &cause));
        ASSERT_FINE(import_add(host, &opened, NULL, NULL, &id, &cause));
        ASSERT_FINE(host_await_facts(host, 1, &cause));
        ASSERT_FINE(store_borrow_reader(host_store(host), &db, &cause));
        ASSERT_FINE(replay_run(db, &(replay_request){id, 0, -1, -1}, &verdict, &cause));
        if (!text_equal(json_text_at(verdict, "verdict"), "identical"))
            fail_msg("seed %d: %s", (int)seed, json_dumps(verdict, 0));
        for (int64_t tick = first; tick <= last; tick += 5)
            assert_same_state(db, first, tick);
        json_decref(verdict);
        store_return_reader(host_store(host), db);
        import_close(&opened);
        fclose(file);
        ASSERT_FINE(host_close(host, &cause));
        scratch_store_remove(&store);
        recording_free(&made);
    }
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_pieces_give_every_input_though_the_reader_is_saved_between),
        cmocka_unit_test(a_cut_gives_the_whole_ticks_and_a_changed_byte_is_never_believed),
        cmocka_unit_test(a_tag_that_is_too_long_is_refused_before_its_parents_are_kept),
        cmocka_unit_test(a_tick_that_would_decode_into_too_much_is_refused),
        cmocka_unit_test(a_tape_from_mid_fight_has_the_state_of_a_direct_recording),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
