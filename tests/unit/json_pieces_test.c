/* A long document, read in pieces, is held to jansson reading it whole: the same value, or the same
 * refusal in the same words. */
#include "base/random.h"
#include "engine/state/op.h"
#include "engine/tick/ops.h"
#include "engine/tick/scenario.h"
#include "format/json_packed.h"
#include "support.h"

#include <stdio.h>

enum {
    LONG_BYTES = 129 << 10, /* a container is read in pieces from 128 KiB */
    DAMAGES = 400,
};

static void put(buffer *out, const char *text) {
    put_raw(out, text, strlen(text));
}

/* `~` stands for enough white space to make long whatever it is in. */
static buffer lengthen(bytes text) {
    buffer out = {0};
    for (size_t i = 0; i < text.size; i++) {
        size_t count = text.data[i] == '~' ? LONG_BYTES : 1;
        array_reserve(out, out.count + count);
        memset(out.items + out.count, text.data[i] == '~' ? ' ' : text.data[i], count);
        out.count += (uint32_t)count;
    }
    return out;
}

static void assert_same_outcome(status whole, const error *expected, status pieces,
                                const error *found) {
    assert_string_equal(pieces ? found->message : "", whole ? expected->message : "");
    assert_int_equal(pieces, whole);
    if (whole) {
        assert_string_equal(found->code, expected->code);
        assert_string_equal(found->pointer, expected->pointer);
    }
}

static status encode_tick(const json_t *json, buffer *out, error *error) {
    document read = {0};
    tick_input tick;
    status status = shape_read(json, document_home(&read), &posted_tick_shape, &tick, error);
    if (!status)
        shape_encode(out, &posted_tick_shape, &tick);
    document_free(&read);
    return status;
}

typedef enum {
    NOT_JSON,
    NOT_A_TICK,
    A_TICK
} verdict_on_text;

static verdict_on_text compare_as_ticks(const json_t *whole, const json_t *pieces) {
    buffer a = {0}, b = {0};
    error expected, found;
    status status = encode_tick(whole, &a, &expected);
    assert_same_outcome(status, &expected, encode_tick(pieces, &b, &found), &found);
    assert_true(bytes_equal(buffer_bytes(&a), buffer_bytes(&b)));
    array_free(a);
    array_free(b);
    return status ? NOT_A_TICK : A_TICK;
}

static verdict_on_text compare(bytes sample) {
    buffer text = lengthen(sample);
    arena home = {0};
    json_t *whole = NULL, *pieces = NULL;
    error expected, found;
    status status = json_parse(buffer_bytes(&text), &whole, &expected);
    assert_same_outcome(status, &expected,
                        json_parse_in_pieces(&home, buffer_bytes(&text), &pieces, &found), &found);
    verdict_on_text given = status ? NOT_JSON : compare_as_ticks(whole, pieces);
    json_decref(whole);
    json_decref(pieces);
    arena_free(&home);
    array_free(text);
    return given;
}

static verdict_on_text compare_text(const char *text) {
    return compare((bytes){(const uint8_t *)text, strlen(text)});
}

static void damage_anywhere_is_told_as_jansson_tells_it(void **state) {
    (void)state;
    static const char sample[] =
        "\xef\xbb\xbf{\"dt\": 0.5, \"comment\": [\"a\\\"]\", {\"\xc3\xa9\": null}, true],\n"
        " \"ops\": [{\"id\": 7, \"tags\": [\"A\", \"B\"], \"op\": \"spawn\"},\n"
        "  {\"positions\": {\"a\": [1, 2], \"b\": {\"x\": 1, \"y\": 2e1},\n"
        "   \"c\": [3,~4], \"d\": [0, 0]}, \"op\": \"move\"}], \"tick\": 12}\n";
    static const char marks[] = "{}[],:\"\\ \n0a\xff\xc3";
    assert_int_equal(compare(TEXT_BYTES(sample)), A_TICK);
    int seen[A_TICK + 1] = {0};
    uint64_t seed = 1;
    for (int round = 0; round < DAMAGES; round++) {
        char damaged[sizeof sample];
        size_t size = sizeof sample - 1;
        memcpy(damaged, sample, sizeof sample);
        for (int count = 1 + round % 4 / 3; count--;)
            damaged[random_next(&seed) % size] = marks[random_next(&seed) % (sizeof marks - 1)];
        size -= round % 8 ? 0 : random_next(&seed) % 50;
        seen[compare((bytes){(const uint8_t *)damaged, size})]++;
    }
    assert_true(seen[NOT_JSON] && seen[NOT_A_TICK] && seen[A_TICK]);
}

static void faults_between_members(void **state) {
    (void)state;
    static const char *const broken[] = {"[1,~2,]",
                                         "[,~]",
                                         "[~1 2]",
                                         "[~}",
                                         "{~]",
                                         "[~",
                                         "[~]]",
                                         "[~] 5",
                                         "[1\xff~]",
                                         "[~1.]",
                                         "{\"a\":1,~\"b\":2,\"\\u0061\":3}",
                                         "{\"a\":1,~\"a\":nan}",
                                         "[0,{\"k\":{\"a\":[~],\"a\":1}}]",
                                         "{\"a\\u0000\":~1}",
                                         "{~\"a\" 1}",
                                         "{~\"a\":}",
                                         "{~1:2}",
                                         "[~// no\n]",
                                         "[[~][]]"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_int_equal(compare_text(broken[i]), NOT_JSON);
    static const char *const wrong[] = {
        "~7",
        "{\"dt\":[~1]}",
        "{\"ops\":{~\"a\":1}}",
        "{\"ops\":[{~\"op\":[1]}]}",
        "{\"ops\":[{\"op\":\"move\",\"positions\":{\"a\":[1,2,3,~4]}}]}",
        "{\"ops\":[{\"op\":\"move\",\"positions\":{\"a\":[{\"b\":1},~4]}}]}"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_int_equal(compare_text(wrong[i]), NOT_A_TICK);
    static const char *const empty[] = {"{~}", "[~]", "{\"ops\":{~}}", "{\"ops\":[],~\"dt\":null}"};
    for (size_t i = 0; i < COUNT_OF(empty); i++)
        assert_int_equal(compare_text(empty[i]), A_TICK);
}

static void depth_counts_across_pieces(void **state) {
    (void)state;
    for (int depth = JSON_PARSER_MAX_DEPTH - 1; depth <= JSON_PARSER_MAX_DEPTH + 1; depth++) {
        for (int filled = 0; filled < 2; filled++) {
            buffer text = {0};
            for (int i = 0; i < depth; i++)
                put(&text, i == 5 ? "[~" : "[");
            put(&text, filled ? "1" : "");
            for (int i = 0; i < depth; i++)
                put(&text, "]");
            assert_int_equal(compare(buffer_bytes(&text)),
                             depth + filled > JSON_PARSER_MAX_DEPTH ? NOT_JSON : NOT_A_TICK);
            array_free(text);
        }
    }
}

static void an_op_is_named_after_thousands_of_other_keys(void **state) {
    (void)state;
    buffer text = {0};
    put(&text, "{\"ops\":[{~");
    for (int i = 0; i < 5000; i++) {
        char member[32];
        snprintf(member, sizeof member, "\"k%d\":[1],", i);
        put(&text, member);
    }
    put(&text, "\"op\":\"move\"}]}");
    assert_int_equal(compare(buffer_bytes(&text)), NOT_A_TICK);
    array_free(text);
}

static void a_packed_scenario_prints_as_its_tree(void **state) {
    (void)state;
    static const char *const fixtures[] = {"squad", "ambush", "soak"};
    for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
        json_t *given = fixture_json(fixtures[i]), *written[2];
        buffer encoded = {0}, texts[2] = {{0}};
        encode_json(given, &scenario_shape, &encoded);
        for (int packed = 0; packed < 2; packed++) {
            ASSERT_FINE(shape_write_encoded(buffer_bytes(&encoded), &scenario_shape,
                                            packed ? shape_write_packed : shape_write,
                                            &written[packed], &cause));
            assert_int_equal(json_holds_text(written[packed]), packed);
            json_print(&texts[packed], written[packed], false);
            json_decref(written[packed]);
        }
        assert_true(bytes_equal(buffer_bytes(&texts[0]), buffer_bytes(&texts[1])));
        array_free(texts[0]);
        array_free(texts[1]);
        array_free(encoded);
        json_decref(given);
    }
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_anywhere_is_told_as_jansson_tells_it),
        cmocka_unit_test(faults_between_members),
        cmocka_unit_test(depth_counts_across_pieces),
        cmocka_unit_test(an_op_is_named_after_thousands_of_other_keys),
        cmocka_unit_test(a_packed_scenario_prints_as_its_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
