/* Values as JSON text, spelled exactly as jansson spells them. The usual ones are written here, and
 * jansson is left the rest: text that needs escapes, long fractions, and indenting. */
#include "base/json_tokens.h"
#include "format/json_packed.h"
#include "format/json_pieces.h"

#include <math.h>

enum {
    DIGITS = 15,
    PRINT_FLAGS = JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS),
    SHORT_SCALE = 10000, /* a smaller fraction is printed with an exponent */
    PIECE_BYTES = 4096,
};

typedef struct {
    buffer *out;
    json_dump_callback_t put; /* takes what gathers in `out`; or NULL, to leave it there */
    void *context;
} printer;

bool json_needs_no_escapes(bytes text) {
    bool plain = true;
    for (const uint8_t *at = text.data; at < text.data + text.size; at++)
        plain &= *at >= ' ' && *at < 0x80 && *at != '"' && *at != '\\';
    return plain;
}

void json_print_scaled(buffer *out, int64_t value, int64_t scale) {
    int64_t whole = value / scale, part = llabs(value % scale);
    put_raw(out, "-", value < 0 && !whole);
    token_integer(out, whole);
    array_push(*out, '.');
    do {
        scale /= 10;
        array_push(*out, (uint8_t)('0' + part / scale));
    } while (part %= scale);
}

static int append(const char *text, size_t size, void *out) {
    put_raw(out, text, size);
    return 0;
}

static bytes text_held_by(const json_t *value) {
    return json_is_string(value) ? json_packed_text(value) : json_stand_in_text(value);
}

bool json_holds_text(const json_t *value) {
    if (text_held_by(value).data)
        return true;
    json_members members = json_members_begin(value);
    while (json_members_next(&members))
        if (json_holds_text(members.value))
            return true;
    return false;
}

static void flush(const printer *to) {
    if (to->out->count)
        to->put((const char *)to->out->items, to->out->count, to->context);
    to->out->count = 0;
}

static void print_raw(const printer *to, bytes text) {
    if (to->put && to->out->count + text.size > PIECE_BYTES) {
        flush(to);
        to->put((const char *)text.data, text.size, to->context);
    } else {
        put_raw(to->out, text.data, text.size);
    }
}

static void print_by_jansson(const printer *to, const json_t *value) {
    if (to->put)
        flush(to);
    json_dump_callback(value, to->put ? to->put : append, to->put ? to->context : to->out,
                       PRINT_FLAGS);
}

/* Here and in the next, false if it is for jansson. */
static bool print_plain_text(const printer *to, bytes text) {
    if (!json_needs_no_escapes(text))
        return false;
    array_push(*to->out, '"');
    print_raw(to, text);
    array_push(*to->out, '"');
    return true;
}

static bool print_short_real(buffer *out, double real) {
    double parts = round(real * SHORT_SCALE);
    if (fabs(parts) >= pow(10, DIGITS) || parts / SHORT_SCALE != real || (!real && signbit(real)))
        return false;
    json_print_scaled(out, (int64_t)parts, SHORT_SCALE);
    return true;
}

static void print_key(const printer *to, const char *key) {
    if (!print_plain_text(to, (bytes){(const uint8_t *)key, strlen(key)})) {
        json_t *text = json_text(key);
        print_by_jansson(to, text);
        json_decref(text);
    }
    array_push(*to->out, ':');
}

static void print_value(const printer *to, const json_t *value);

static void print_members(const printer *to, const json_t *value) {
    array_push(*to->out, json_is_array(value) ? '[' : '{');
    for (json_members members = json_members_begin(value); json_members_next(&members);) {
        if (members.index)
            array_push(*to->out, ',');
        if (members.key)
            print_key(to, members.key);
        print_value(to, members.value);
        if (to->put && to->out->count > PIECE_BYTES)
            flush(to);
    }
    array_push(*to->out, json_is_array(value) ? ']' : '}');
}

static bool print_usual_scalar(const printer *to, const json_t *value) {
    switch (json_typeof(value)) {
    case JSON_STRING:
        return print_plain_text(
            to, (bytes){(const uint8_t *)json_string_value(value), json_string_length(value)});
    case JSON_REAL:
        return print_short_real(to->out, json_real_value(value));
    case JSON_INTEGER:
        token_integer(to->out, json_integer_value(value));
        return true;
    default: {
        const char *word = json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false";
        put_raw(to->out, word, strlen(word));
        return true;
    }
    }
}

static void print_value(const printer *to, const json_t *value) {
    bytes held = text_held_by(value);
    if (held.data)
        print_raw(to, held);
    else if (json_is_array(value) || json_is_object(value))
        print_members(to, value);
    else if (value && !print_usual_scalar(to, value))
        print_by_jansson(to, value);
}

void json_print_to(json_dump_callback_t put, void *context, const json_t *value) {
    buffer piece = {0};
    printer to = {&piece, put, context};
    print_value(&to, value);
    flush(&to);
    array_free(piece);
}

void json_print(buffer *out, const json_t *value, bool indented) {
    if (indented && !json_holds_text(value))
        json_dump_callback(value, append, out, PRINT_FLAGS | JSON_INDENT(2));
    else
        print_value(&(printer){out}, value);
}
