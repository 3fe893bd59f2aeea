/* It works on a copy of the text, which ends in a NUL that no rule accepts. Each string's closing
 * quote becomes its NUL. */
#include "format/json_scan.h"

#include "base/hash.h"
#include "base/index.h"

#include <errno.h>

enum {
    TEXT_MAX_BYTES = 64 << 10,
    DEPTH_MAX = 64,
    EXACT_DIGITS = 15,   /* that a double always holds */
    INTEGER_DIGITS = 18, /* that an int64_t does */
};

typedef struct node {
    datum value;
    struct node *next; /* in its container */
} node;

typedef struct {
    arena *home;
    char *at;
    int depth;
    ARRAY(const char *) keys; /* of the object that is being checked */
    hash_index key_index;
} scanner;

static bool scan_value(scanner *in, datum *out);

static void skip_space(scanner *in) {
    while (*in->at == ' ' || *in->at == '\n' || *in->at == '\r' || *in->at == '\t')
        in->at++;
}

static bool take(scanner *in, char wanted) {
    skip_space(in);
    bool found = *in->at == wanted;
    in->at += found;
    return found;
}

static bool take_word(scanner *in, const char *word) {
    bool found = strncmp(in->at, word, strlen(word)) == 0;
    in->at += found ? strlen(word) : 0;
    return found;
}

/* Of the UTF-8 sequence that starts with a byte over 0x7f; or 0 if it isn't one. */
static size_t sequence_length(const uint8_t *at) {
    size_t length = *at < 0xc2 || *at > 0xf4 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint8_t least = *at == 0xe0 ? 0xa0 : *at == 0xf0 ? 0x90 : 0x80;
    uint8_t most = *at == 0xed ? 0x9f : *at == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++, least = 0x80, most = 0xbf)
        if (at[i] < least || at[i] > most)
            return 0;
    return length;
}

/* After its opening quote. */
static bool scan_text(scanner *in, const char **text, size_t *size) {
    uint8_t *start = (uint8_t *)in->at, *at = start;
    while (*at != '"') {
        size_t length = *at > 0x7f ? sequence_length(at) : *at >= ' ' && *at != '\\';
        if (!length)
            return false;
        at += length;
    }
    *at = '\0';
    *text = in->at;
    *size = (size_t)(at - start);
    in->at += *size + 1;
    return true;
}

/* Gives how many there were. `*digits` may wrap. */
static int take_digits(scanner *in, uint64_t *digits) {
    int count = 0;
    for (; *in->at >= '0' && *in->at <= '9'; count++)
        *digits = *digits * 10 + (uint64_t)(*in->at++ - '0');
    return count;
}

static bool scan_number(scanner *in, datum *out) {
    static const double tens[EXACT_DIGITS] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    const char *start = in->at;
    bool negative = take_word(in, "-");
    uint64_t digits = 0;
    int whole = take_digits(in, &digits), decimals = 0;
    if (!whole || (whole > 1 && start[negative] == '0') ||
        (take_word(in, ".") && !(decimals = take_digits(in, &digits))))
        return false;
    bool scaled = *in->at == 'e' || *in->at == 'E';
    if (scaled) {
        in->at += in->at[1] == '+' || in->at[1] == '-' ? 2 : 1;
        if (!take_digits(in, &(uint64_t){0}))
            return false;
    }
    out->kind = DATUM_NUMBER;
    if ((out->exact = !decimals && !scaled)) {
        out->integer = (int64_t)(negative ? 0 - digits : digits);
        out->number = (double)out->integer;
        return whole <= INTEGER_DIGITS;
    }
    if (scaled || whole + decimals > EXACT_DIGITS) {
        errno = 0;
        out->number = strtod(start, NULL);
        return !errno;
    }
    /* Both are exact, so their quotient is rounded as strtod would round it. */
    out->number = (negative ? -(double)digits : (double)digits) / tens[decimals];
    return true;
}

static status each_member(const datum *container, datum_visitor *visit, void *context) {
    for (const node *member = container->members; member; member = member->next)
        TRY(visit(&member->value, context));
    return STATUS_OK;
}

static bool repeats_a_key(scanner *in, const datum *object) {
    in->keys.count = 0;
    index_clear(&in->key_index);
    for (const node *member = object->members; member; member = member->next) {
        const char *key = member->value.key;
        uint64_t hash = hash_bytes(key, strlen(key), 0);
        index_probe probe = index_find(&in->key_index, hash);
        for (uint32_t at; (at = index_next(&probe)) < in->keys.count;)
            if (strcmp(in->keys.items[at], key) == 0)
                return true;
        index_add(&in->key_index, hash, in->keys.count);
        array_push(in->keys, key);
    }
    return false;
}

/* After its opening bracket. */
static bool scan_members(scanner *in, datum_kind kind, datum *out) {
    char closing = kind == DATUM_OBJECT ? '}' : ']';
    out->kind = kind;
    out->each = each_member;
    if (take(in, closing))
        return true;
    if (++in->depth > DEPTH_MAX)
        return false;
    node *last = NULL;
    do {
        node *member = TAKE(in->home, node, 1);
        member->value.index = out->count++;
        if (last)
            last->next = member;
        else
            out->members = member;
        last = member;
        if ((kind == DATUM_OBJECT &&
             !(take(in, '"') && scan_text(in, &member->value.key, &(size_t){0}) &&
               take(in, ':'))) ||
            !scan_value(in, &member->value))
            return false;
    } while (take(in, ','));
    in->depth--;
    return take(in, closing) && !(kind == DATUM_OBJECT && repeats_a_key(in, out));
}

static bool scan_value(scanner *in, datum *out) {
    if (take(in, '{'))
        return scan_members(in, DATUM_OBJECT, out);
    if (take(in, '['))
        return scan_members(in, DATUM_LIST, out);
    if (take(in, '"')) {
        out->kind = DATUM_TEXT;
        return scan_text(in, &out->text, &out->count);
    }
    if (*in->at <= '9')
        return scan_number(in, out);
    if (take_word(in, "null"))
        return true;
    out->kind = DATUM_FLAG;
    return (out->flag = take_word(in, "true")) || take_word(in, "false");
}

const datum *json_scan(arena *home, bytes text) {
    if (!text.size || text.size > TEXT_MAX_BYTES)
        return NULL;
    char *copy = arena_text(home, (const char *)text.data, text.size);
    scanner in = {home, copy};
    datum *document = TAKE(home, datum, 1);
    bool scanned = scan_value(&in, document);
    skip_space(&in);
    array_free(in.keys);
    index_free(&in.key_index);
    return scanned && in.at == copy + text.size ? document : NULL;
}
