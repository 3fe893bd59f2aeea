#include "format/json_text.h"

#include "format/compressed.h"
#include "format/json_size.h"

#include <inttypes.h>
#include <stdio.h>

static void *take(size_t size) {
    return memory_resize(NULL, size, 1);
}

void json_setup(void) {
    json_set_alloc_funcs(take, free);
    json_object_seed(0);
}

/* An object or array that is open at some place in a text, and its latest member. */
typedef struct {
    bool array;
    size_t index;
    bytes key; /* with its quotes */
} level;

/* jansson reports a repeated key by its place in the text, which is valid up to there. */
static void point_at(error *error, bytes text, size_t end) {
    ARRAY(level) open = {0};
    bytes string = {0};
    for (size_t at = 0; at < end; at++) {
        uint8_t c = text.data[at];
        if (c == '"') {
            size_t start = at++;
            while (at < end && text.data[at] != '"')
                at += text.data[at] == '\\' ? 2 : 1;
            string = (bytes){text.data + start, MIN(at + 1, end) - start};
        } else if (c == '{' || c == '[') {
            array_push(open, (level){.array = c == '['});
        } else if (open.count && (c == '}' || c == ']')) {
            open.count--;
        } else if (open.count && (c == ',' || c == ':')) {
            array_last(open)->index += c == ',';
            array_last(open)->key = string;
        }
    }
    if (open.count)
        array_last(open)->key = string;
    while (open.count--) {
        level within = open.items[open.count];
        json_t *key = within.array ? NULL
                                   : json_loadb((const char *)within.key.data, within.key.size,
                                                JSON_DECODE_ANY, NULL);
        if (json_is_string(key))
            error_within(error, error->status, json_string_value(key));
        else
            error_within_item(error, error->status, within.index);
        json_decref(key);
    }
    array_free(open);
}

/* What people most often did, as told by where the parser stopped, which is just after the token
 * that it didn't expect. */
static const char *likely_cause(bytes text, const json_error_t *fault) {
    size_t at = MIN((size_t)MAX(fault->position, 0), text.size);
    int last = at ? text.data[--at] : 0;
    while (at && text.data[at - 1] && strchr(" \t\r\n", text.data[at - 1]))
        at--;
    if (text.size >= 4 && memcmp(text.data, "\x89MTP", 4) == 0)
        return "; it is a compiled scenario, a saved game or a tape, and JSON is wanted here";
    if (text.size >= 2 && (!text.data[0] || !text.data[1] || text.data[0] >= 0xfe))
        return "; it seems to be UTF-16, and JSON must be saved as UTF-8";
    if (json_error_code(fault) == json_error_invalid_utf8)
        return "; JSON must be saved as UTF-8";
    if (json_error_code(fault) != json_error_invalid_syntax &&
        json_error_code(fault) != json_error_end_of_input_expected)
        return "";
    if (strstr(fault->text, "near 'nan'") || strstr(fault->text, "near 'NaN'") ||
        strstr(fault->text, "near 'inf'") || strstr(fault->text, "near 'Infinity'"))
        return "; JSON has no NaN or infinity, so leave the value out";
    if (last == '/' || last == '#')
        return "; JSON has no comments, but an object may have the key \"comment\"";
    if ((last == '}' || last == ']') && at && text.data[at - 1] == ',')
        return "; JSON allows no trailing comma";
    return last == '\'' || strstr(fault->text, "near '“'") ? "; JSON needs straight double quotes"
                                                           : "";
}

status json_screen(bytes *text, error *error) {
    TRY(compressed_refuse(*text, error));
    if (text->size > JSON_MAX_BYTES)
        return FAIL(error, STATUS_TOO_LARGE, "too_large", "the limit is 16 MiB of JSON");
    TRY(json_check_size(*text, error));
    if (text->size >= 3 && memcmp(text->data, "\xef\xbb\xbf", 3) == 0)
        *text = (bytes){text->data + 3, text->size - 3};
    return STATUS_OK;
}

status json_refuse(bytes text, const json_error_t *fault, error *error) {
    enum json_error_code code = json_error_code(fault);
    bool repeated = code == json_error_duplicate_key;
    error_set(error, STATUS_BAD_INPUT, repeated ? "repeated_key" : "bad_json",
              "line %d, column %d: %s%s", fault->line, fault->column,
              code == json_error_null_character ? "text can't hold \\u0000" : fault->text,
              likely_cause(text, fault));
    if (repeated)
        point_at(error, text, MIN((size_t)fault->position, text.size));
    return STATUS_BAD_INPUT;
}

status json_parse(bytes text, json_t **out, error *error) {
    TRY(json_screen(&text, error));
    json_error_t fault;
    *out = json_loadb(text.size ? (const char *)text.data : "", text.size,
                      JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    return *out ? STATUS_OK : json_refuse(text, &fault, error);
}

json_t *json_text(const char *text) {
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    if (value)
        return value;
    char *ascii = memory_checked(strdup(text));
    for (char *at = ascii; *at; at++)
        if ((unsigned char)*at >= 0x80)
            *at = '?';
    value = json_string(ascii);
    free(ascii);
    return value;
}

json_t *json_hash(uint64_t hash) {
    return json_sprintf("%016" PRIx64, hash);
}

json_t *json_scaled(int64_t value, int64_t scale) {
    return scale == 1 ? json_integer(value) : json_real((double)value / (double)scale);
}
