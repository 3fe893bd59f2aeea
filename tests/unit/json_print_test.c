/* Values are printed byte for byte as jansson prints them, whole or a piece at a time. */
#include "base/random.h"
#include "format/json_packed.h"
#include "support.h"

#include <math.h>

enum {
    REALS = 100000,
    LONG_TEXT_BYTES = 10000,
};

static int append(const char *text, size_t size, void *out) {
    put_raw(out, text, size);
    return 0;
}

static void assert_printed(const json_t *value, const char *expected) {
    buffer texts[2] = {0};
    json_print(&texts[0], value, false);
    json_print_to(append, &texts[1], value);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        array_push(texts[i], 0);
        assert_string_equal((const char *)texts[i].items, expected);
        array_free(texts[i]);
    }
}

/* Takes the value. */
static void assert_as_jansson(json_t *value) {
    char *expected = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    assert_printed(value, expected);
    free(expected);
    json_decref(value);
}

static void numbers(void **state) {
    (void)state;
    static const double edges[] = {0,    1,    0.0001, 0.00009,   0.1 + 0.2, 99999999999.9999,
                                   1e11, 1e15, 1e308,  1.0 / 3.0, 5e-324,    100000000000.0001};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        assert_as_jansson(json_pack("[ff]", edges[i], -edges[i]));
    assert_as_jansson(json_pack("[IIi]", (json_int_t)INT64_MIN, (json_int_t)INT64_MAX, 0));
    uint64_t dice = 1;
    for (int i = 0; i < REALS; i++) {
        int64_t most = INT64_C(1) << random_between(&dice, 1, 60),
                parts = random_between(&dice, -most, most);
        assert_as_jansson(json_real((double)parts / pow(10, i % 7)));
    }
}

static void texts_and_keys(void **state) {
    (void)state;
    for (int character = 1; character < 0x80; character++) {
        const char text[] = {'a', (char)character, 'z', 0};
        assert_as_jansson(json_pack("{ss}", text, text));
    }
    assert_as_jansson(json_pack("{ss s[] s{} s[nbb]}", "é", "☃", "", "a", "b", true, false));
}

static void long_values_packed_or_not(void **state) {
    (void)state;
    char text[LONG_TEXT_BYTES + 1] = "";
    memset(text, 'x', LONG_TEXT_BYTES);
    json_t *tree = json_array(), *mixed = json_array();
    for (int i = 0; i < 3000; i++) {
        json_t *row =
            json_pack("{si ss}", "id", i, "text", i % 500 > 1 ? i % 9 ? "a" : "\n" : text);
        json_array_append(tree, row);
        json_array_append_new(mixed, i % 2 ? json_packed(row) : row);
    }
    char *expected = json_dumps(tree, JSON_COMPACT);
    assert_printed(mixed, expected);
    free(expected);
    json_decref(mixed);
    assert_as_jansson(tree);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers),
        cmocka_unit_test(texts_and_keys),
        cmocka_unit_test(long_values_packed_or_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
