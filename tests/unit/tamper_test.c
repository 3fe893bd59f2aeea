/* Alters one thing in a recording of fixtures/squad.json, through the store's own codecs so that
 * no checksum gives it away. Replay must name it. */
#include "engine/tick/ops.h"
#include "host/host.h"
#include "replay/replay.h"
#include "store/codecs/pair_reader.h"
#include "store/codecs/pair_writer.h"
#include "store/worlds/journal.h"
#include "support.h"

typedef struct {
    scratch_store store;
    database *db;
    packer packer;
} recording;

static int record(void **state) {
    recording *made = *state = NEW(recording);
    made->store = scratch_store_create();
    json_t *scenario = fixture_json("squad");
    host *hosting;
    int64_t world, tick = 0;
    ASSERT_FINE(host_open((host_options){made->store.path}, &hosting, &cause));
    ASSERT_FINE(host_create_world(hosting, scenario, &world, &cause));
    ASSERT_FINE(host_advance(hosting, world, 32, (tick_counter){0}, &cause));
    const char *moved = "{\"ops\": [{\"op\": \"move\", \"positions\": {\"imp\": [20, 3]}}]}";
    buffer reply = {0};
    ASSERT_FINE(host_post_ticks(hosting, world, (bytes){(const uint8_t *)moved, strlen(moved)},
                                &(spool){&reply}, &tick, &cause));
    array_free(reply);
    ASSERT_FINE(host_advance(hosting, world, 650, (tick_counter){0}, &cause));
    ASSERT_FINE(host_close(hosting, &cause));
    ASSERT_FINE(database_open(made->store.path, true, &made->db, &(int){0}, &cause));
    json_decref(scenario);
    return 0;
}

static int discard(void **state) {
    recording *made = *state;
    database_close(made->db);
    packer_free(&made->packer);
    scratch_store_remove(&made->store);
    free(made);
    return 0;
}

static void run_sql(recording *made, const char *sql, cells parameters) {
    ASSERT_FINE(database_run_text(made->db, (bytes){(const uint8_t *)sql, strlen(sql)}, parameters,
                                  &cause));
    assert_int_equal(sqlite3_changes(database_handle(made->db)), 1);
}

/* `expected` is the divergence's members that matter, or NULL if there must be none. */
static void assert_verdict(recording *made, json_t *expected) {
    json_t *reply, *value;
    const char *key;
    ASSERT_FINE(replay_run(made->db, &(replay_request){1, 0, -1, -1}, &reply, &cause));
    assert_string_equal(json_text_at(reply, "verdict"), expected ? "diverged" : "identical");
    json_object_foreach (expected, key, value) {
        if (!json_equal(json_object_get(json_object_get(reply, "divergence"), key), value))
            fail_msg("expected %s in %s", json_dumps(expected, 0),
                     json_dumps(reply, JSON_REAL_PRECISION(15)));
    }
    json_decref(reply);
    json_decref(expected);
}

static void an_altered_assignment_is_named(void **state) {
    assert_verdict(*state, NULL);
    run_sql(*state,
            "UPDATE assignment_rows SET target = 'imp' WHERE unit = 'medic' AND seq = "
            "(SELECT min(seq) FROM assignment_rows WHERE unit = 'medic')",
            NO_CELLS);
    rows first = database_rows_of_text(
        ((recording *)*state)->db,
        TEXT_BYTES("SELECT min(tick) AS tick FROM assignment_rows WHERE unit = 'medic'"));
    assert_true(rows_next(&first) && rows_integer(&first, "tick") > 0);
    assert_verdict(
        *state, json_of("{'tick': %d, 'session': 'alpha', 'stage': 'assignments', 'unit': 'medic',"
                        " 'field': 'target', 'recorded': 'imp', 'replayed': 'bo'}",
                        (int)rows_integer(&first, "tick")));
    ASSERT_FINE(rows_end(&first, &cause));
}

enum {
    THE_SCORE = -1,
    THE_MIN_SCORE = -2
};

/* Writes the first session's first chunk again, with a change on one tick to the first pair. */
static int32_t rewrite_chunk(recording *made, int64_t altered_tick, int term, int32_t change) {
    pair_reader reader = {made->db, 1};
    pair_writer *writer = pair_writer_create();
    names ids = {0}; /* since the reader's last only until its next call */
    int32_t was = 0;
    for (int64_t tick = 0; tick < 75 * 5; tick += 5) { /* it evaluates on every fifth */
        pair_tables tables;
        batch_facts batches[3] = {0};
        ASSERT_FINE(pair_reader_get(&reader, 1, tick, NULL, &tables, &cause));
        for (uint32_t i = 0; i < COUNT_OF(batches); i++) {
            batches[i].pairs = tables.items[i];
            EACH (row, tables.items[i].units)
                row->id = names_add_text(&ids, row->id->text);
            EACH (column, tables.items[i].targets)
                column->actor = names_add_text(&ids, name_text(column->actor));
        }
        if (tick == altered_tick) {
            int32_t *altered = term == THE_MIN_SCORE ? &batches[0].pairs.min_score
                               : term == THE_SCORE   ? tables.items[0].scores
                                                     : tables.items[0].terms.items[term].values;
            was = *altered;
            *altered += change;
        }
        pair_writer_add(writer, tick, &(evaluation){.batches = {batches, COUNT_OF(batches)}});
    }
    buffer chunk = {0};
    pair_writer_encode(writer, &made->packer, &chunk);
    run_sql(made, "UPDATE pair_chunks SET data = ? WHERE session = 1 AND tick = 0",
            CELLS(blob_cell(buffer_bytes(&chunk))));
    array_free(chunk);
    pair_writer_destroy(writer);
    pair_reader_free(&reader);
    names_free(&ids);
    return was;
}

static void an_altered_score_is_named(void **state) {
    rewrite_chunk(*state, 45, THE_SCORE, 0);
    assert_verdict(*state, NULL);
    int32_t was = rewrite_chunk(*state, 45, THE_SCORE, 1);
    assert_verdict(
        *state,
        json_of("{'tick': 45, 'session': 'alpha', 'stage': 'pairs', 'batch': 'AttackPriority',"
                " 'unit': 'ada', 'target': 'ogre', 'field': 'score', 'recorded': %.4f, 'replayed': "
                "%.4f}",
                (was + 1) / 1e4, was / 1e4));
}

static void an_altered_term_is_named_though_the_score_stands(void **state) {
    rewrite_chunk(*state, 20, TERM_PAIR, 2500);
    assert_verdict(*state,
                   json_of("{'tick': 20, 'stage': 'pairs', 'unit': 'ada', 'field': 'terms.pair',"
                           " 'recorded': 0.25, 'replayed': 0.0}"));
}

static void an_altered_min_score_is_named_though_no_verdict_changes(void **state) {
    rewrite_chunk(*state, 20, THE_MIN_SCORE, 1);
    assert_verdict(*state, json_of("{'tick': 20, 'stage': 'pairs', 'field': 'min_score'}"));
}

/* Writes the journal's first run again, with another input for tick 33. */
static void rewrite_journal(recording *made, json_t *input) {
    journal_reader reader = {made->db, 1};
    buffer run = {0}, packed = {0}, altered = {0};
    encode_json(input, &tick_input_shape, &altered);
    for (int64_t tick = 0; tick <= 600; tick++) {
        journal_entry entry;
        ASSERT_FINE(journal_read(&reader, tick, &entry, &cause));
        put_bytes(&run, tick == 33 ? buffer_bytes(&altered) : entry.input);
        put_bytes(&run, entry.reply);
    }
    blob_pack(&made->packer, buffer_bytes(&run), &packed);
    run_sql(made, "UPDATE journal_blobs SET data = ? WHERE tick = 0 AND last_tick = 600",
            CELLS(blob_cell(buffer_bytes(&packed))));
    journal_reader_free(&reader);
    array_free(run);
    array_free(packed);
    array_free(altered);
    json_decref(input);
}

static void an_altered_op_is_named(void **state) {
    rewrite_journal(*state,
                    json_of("{'dt': 0.1, 'ops': [{'op': 'move', 'positions': {'imp': [20, 3]}}]}"));
    assert_verdict(*state, NULL);
    rewrite_journal(*state,
                    json_of("{'dt': 0.1, 'ops': [{'op': 'move', 'positions': {'imp': [20, 4]}}]}"));
    assert_verdict(*state,
                   json_of("{'tick': 33, 'stage': 'actors', 'unit': 'imp', 'field': 'position'}"));
}

static void an_altered_op_with_no_effect_yet_is_named_on_its_own_tick(void **state) {
    rewrite_journal(*state,
                    json_of("{'dt': 0.1, 'ops': [{'op': 'move', 'positions': {'imp': [1, 1]}},"
                            " {'op': 'move', 'positions': {'imp': [20, 3]}}]}"));
    assert_verdict(*state, json_of("{'tick': 33, 'stage': 'reply'}"));
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(an_altered_assignment_is_named, record, discard),
        cmocka_unit_test_setup_teardown(an_altered_score_is_named, record, discard),
        cmocka_unit_test_setup_teardown(an_altered_term_is_named_though_the_score_stands, record,
                                        discard),
        cmocka_unit_test_setup_teardown(an_altered_min_score_is_named_though_no_verdict_changes,
                                        record, discard),
        cmocka_unit_test_setup_teardown(an_altered_op_is_named, record, discard),
        cmocka_unit_test_setup_teardown(an_altered_op_with_no_effect_yet_is_named_on_its_own_tick,
                                        record, discard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
