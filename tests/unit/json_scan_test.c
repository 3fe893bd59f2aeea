/* Whatever the scanner takes, jansson takes too, as the same value to the last bit. */
#include "base/random.h"
#include "format/json_scan.h"
#include "support.h"

#include <stdio.h>

static status describe(const datum *value, void *out) {
    put_text(out, value->key);
    put_text(out, value->text);
    const uint64_t parts[] = {value->kind,  value->flag,  value->exact,
                              value->count, value->index, (uint64_t)value->integer};
    put_raw(out, parts, sizeof parts);
    put_raw(out, &value->number, sizeof value->number);
    return value->each ? value->each(value, describe, out) : STATUS_OK;
}

static bool scans(bytes text) {
    arena home = {0};
    const datum *scanned = json_scan(&home, text);
    if (scanned) {
        json_t *tree;
        buffer ours = {0}, theirs = {0};
        ASSERT_FINE(json_parse(text, &tree, &cause));
        datum parsed = json_datum(tree);
        describe(scanned, &ours);
        describe(&parsed, &theirs);
        if (!bytes_equal(buffer_bytes(&ours), buffer_bytes(&theirs)))
            fail_msg("%.*s", (int)text.size, text.data);
        array_free(ours);
        array_free(theirs);
        json_decref(tree);
    }
    arena_free(&home);
    return scanned;
}

static bool scans_text(const char *text) {
    return scans((bytes){(const uint8_t *)text, strlen(text)});
}

static void damage_is_declined_or_read_alike(void **state) {
    (void)state;
    static const char sample[] =
        " {\"a\": 0.5, \"b\": [\"\xc3\xa9\xe2\x82\xac\xf0\x9f\x8e\xb2\", {\"\": null}, true, "
        "false],\n"
        "\t\"c\": {\"a\": [-0, -0.0, 10], \"b\": {}, \"c\": [[], 2e1, -1.25E-3]}}\r\n";
    static const char marks[] =
        "{}[],:\"\\ \n\f019abe+-.\x7f\x80\x90\xa0\xbf\xc0\xe0\xed\xf0\xf4\xff";
    assert_true(scans(TEXT_BYTES(sample)));
    uint64_t seed = 1;
    int taken = 0;
    for (int round = 0; round < 50000; round++) {
        char damaged[sizeof sample];
        size_t size = sizeof sample - 1;
        memcpy(damaged, sample, sizeof sample);
        for (int count = 1 + round % 2; count--;) /* the marks' NUL is one of them */
            damaged[random_next(&seed) % size] = marks[random_next(&seed) % sizeof marks];
        size -= round % 8 ? 0 : random_next(&seed) % size;
        taken += scans((bytes){(const uint8_t *)damaged, size});
    }
    assert_in_range(taken, 1000, 25000);
}

static void numbers_are_rounded_alike(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 100000; round++) {
        char text[64];
        double value = (double)(int64_t)random_next(&seed) / pow(10, 2 + round % 23);
        snprintf(text, sizeof text, round % 5 ? "%.*f" : "%.*e", round % 19, value);
        assert_true(scans_text(text));
    }
}

static void the_unusual_is_left_to_jansson(void **state) {
    (void)state;
    static const char *const declined[] = {
        "",      "\"a\\n\"", "9223372036854775808", "1e999", "{\"a\":1,\"b\":{},\"a\":2}",
        "[1] 2", "01",       "\xef\xbb\xbf{}",      "0x1p3", "-"};
    for (size_t i = 0; i < COUNT_OF(declined); i++)
        assert_false(scans_text(declined[i]));
    char deep[8192];
    memset(deep, '[', sizeof deep / 2);
    memset(deep + sizeof deep / 2, ']', sizeof deep / 2);
    assert_false(scans((bytes){(const uint8_t *)deep, sizeof deep}));
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_declined_or_read_alike),
        cmocka_unit_test(numbers_are_rounded_alike),
        cmocka_unit_test(the_unusual_is_left_to_jansson),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
