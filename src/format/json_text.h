/* JSON text to values and back. */
#pragma once

#include "base/arena.h"
#include "base/codec.h"
#include "base/error.h"

#include <jansson.h>

enum {
    JSON_MAX_BYTES = 16 << 20
};

/* Call once, before any thread starts. After it, no jansson call fails for lack of memory. */
void json_setup(void);

/* Parses a document. A syntax error gives its line and column, and a repeated key its pointer. */
status json_parse(bytes text, json_t **out, error *error);
/* The steps of json_parse before jansson, which also drop a BOM; and after it has found a fault. */
status json_screen(bytes *text, error *error);
status json_refuse(bytes text, const json_error_t *fault, error *error);

/* Whether some part of a value is packed (json_packed.h) or a stand-in (json_pieces.h). */
bool json_holds_text(const json_t *value);
/* Appends a value, on one line or indented; one that holds text is never indented. Whole
 * thousandths and the like print exactly. */
void json_print(buffer *out, const json_t *value, bool indented);
/* The same, not indented, and given to `put` a piece at a time. */
void json_print_to(json_dump_callback_t put, void *context, const json_t *value);
/* Appends a whole number of 1/scale parts, with every digit. `scale` is a power of ten above 1. */
void json_print_scaled(buffer *out, int64_t value, int64_t scale);
/* Whether it is ASCII that prints as itself between quotes. */
bool json_needs_no_escapes(bytes text);

/* A string; or null for NULL. Bytes that aren't UTF-8 become '?'. */
json_t *json_text(const char *text);
json_t *json_hash(uint64_t hash);
/* A whole number of 1/scale parts, as the number that it stands for. */
json_t *json_scaled(int64_t value, int64_t scale);

/* A member, or NULL if it is missing or null. */
static inline json_t *json_given(const json_t *object, const char *key) {
    json_t *member = json_object_get(object, key);
    return json_is_null(member) ? NULL : member;
}

/* A member's text, or NULL; and its integer, or 0. */
static inline const char *json_text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static inline int64_t json_integer_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* Sets a member, taking the value's reference. */
static inline void json_put(json_t *object, const char *key, json_t *value) {
    json_object_set_new_nocheck(object, key, value);
}
