#include "format/junit.h"

#include "format/json_text.h"

#include <stdio.h>

static void put_markup(buffer *out, const char *markup) {
    put_raw(out, markup, strlen(markup));
}

/* XML can't hold control characters or U+FFFE and U+FFFF, even escaped. */
static void put_attribute(buffer *out, const char *key, const char *value) {
    json_t *valid = json_text(value);
    array_push(*out, ' ');
    put_markup(out, key);
    put_markup(out, "=\"");
    for (const char *at = json_string_value(valid); *at; at++) {
        bool unencodable =
            strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0;
        const char *escape = *at == '&'                                ? "&amp;"
                             : *at == '<'                              ? "&lt;"
                             : *at == '>'                              ? "&gt;"
                             : *at == '"'                              ? "&quot;"
                             : unencodable || (unsigned char)*at < ' ' ? "?"
                                                                       : NULL;
        put_raw(out, escape ? escape : at, escape ? strlen(escape) : 1);
        at += unencodable ? 2 : 0;
    }
    array_push(*out, '"');
    json_decref(valid);
}

static void put_count(buffer *out, const char *key, size_t count) {
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", count);
    put_attribute(out, key, digits);
}

void junit_write(buffer *out, const char *suite, const junit_case *cases, size_t count) {
    size_t failures = 0, errors = 0;
    for (size_t i = 0; i < count; i++)
        *(cases[i].broken ? &errors : &failures) += cases[i].failure != NULL;
    put_markup(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite");
    put_attribute(out, "name", suite);
    put_count(out, "tests", count);
    put_count(out, "failures", failures);
    put_count(out, "errors", errors);
    put_markup(out, ">\n");
    for (size_t i = 0; i < count; i++) {
        put_markup(out, "  <testcase");
        put_attribute(out, "classname", suite);
        put_attribute(out, "name", cases[i].name);
        if (cases[i].failure) {
            put_markup(out, cases[i].broken ? "><error" : "><failure");
            put_attribute(out, "message", cases[i].failure);
        }
        put_markup(out, cases[i].failure ? "/></testcase>\n" : "/>\n");
    }
    put_markup(out, "</testsuite>\n");
}
