/* The formatters. To add one, give it a row in the table at the end. */
#include "report/formatter.h"

#include "engine/assign/pair_table.h"
#include <stdio.h>

enum {
    BRIEF_BYTES = 240,
    FEW_ITEMS = 8,
};

static void put_string(buffer *out, const char *text) {
    put_raw(out, text, strlen(text));
}

void formatter_print(buffer *out, const json_t *value) {
    if (json_is_string(value)) {
        put_raw(out, json_string_value(value), json_string_length(value));
    } else if (json_is_real(value)) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.15g", json_real_value(value));
        put_string(out, digits);
    } else if (value && !json_is_null(value)) {
        json_print(out, value, false);
    }
}

void formatter_put_url(buffer *out, bytes text) {
    static const char unreserved[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    for (size_t i = 0; i < text.size; i++) {
        char piece[4] = {(char)text.data[i]};
        if (!memchr(unreserved, text.data[i], sizeof unreserved - 1))
            snprintf(piece, sizeof piece, "%%%02X", text.data[i]);
        put_string(out, piece);
    }
}

json_t *formatter_finish(buffer *text) {
    json_t *value = json_stringn_nocheck(text->count ? (const char *)text->items : "", text->count);
    array_free(*text);
    return value;
}

static json_t *format_url(json_t *value) {
    buffer plain = {0}, encoded = {0};
    formatter_print(&plain, value);
    formatter_put_url(&encoded, buffer_bytes(&plain));
    array_free(plain);
    return formatter_finish(&encoded);
}

static json_t *format_json(json_t *value) {
    buffer text = {0};
    json_print(&text, value, true);
    return formatter_finish(&text);
}

static json_t *format_point(json_t *value) {
    return json_sprintf("(%.15g, %.15g, %.15g)", json_number_value(json_array_get(value, 0)),
                        json_number_value(json_array_get(value, 1)),
                        json_number_value(json_array_get(value, 2)));
}

static json_t *format_score(json_t *value) {
    return json_sprintf("%.4f", json_number_value(value));
}

static json_t *format_count(json_t *value) {
    char digits[24];
    int length =
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    buffer text = {0};
    for (int i = 0; i < length; i++) {
        if (i && digits[i - 1] != '-' && (length - i) % 3 == 0)
            array_push(text, ',');
        array_push(text, (uint8_t)digits[i]);
    }
    return formatter_finish(&text);
}

static json_t *format_date(json_t *value) {
    const char *text = json_string_value(value);
    if (json_string_length(value) < sizeof "2000-01-01T00:00:00")
        return json_incref(value);
    return json_sprintf("%.10s %.8s UTC", text, text + sizeof "2000-01-01");
}

static json_t *format_elapsed(json_t *value) {
    double seconds = json_number_value(value);
    if (!(seconds >= 59.95 && seconds < 1e15))
        return json_sprintf("%.3g s", seconds);
    long long whole = (long long)(seconds + 0.5), large = whole < 3600 ? 60 : 3600,
              rest = whole % large / (large / 60);
    if (!rest)
        return json_sprintf(large == 60 ? "%lld min" : "%lld h", whole / large);
    return json_sprintf(large == 60 ? "%lld min %lld s" : "%lld h %lld min", whole / large, rest);
}

static json_t *format_storage(json_t *value) {
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    double size = json_number_value(value) / 1000;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        size /= 1000;
    return json_sprintf("%.*f %s", unit && size < 99.95, size, units[unit]);
}

static bool says_nothing(const json_t *value) {
    return json_is_null(value) || (json_is_array(value) && !json_array_size(value)) ||
           (json_is_object(value) && !json_object_size(value));
}

static void put_brief(buffer *out, json_t *value);

static void put_members(buffer *out, json_t *object, const char *left_out) {
    const char *key, *separator = "";
    json_t *member;
    json_object_foreach (object, key, member) {
        if (says_nothing(member) || text_equal(key, left_out))
            continue;
        put_string(out, separator);
        put_string(out, key);
        put_string(out, ": ");
        put_brief(out, member);
        separator = ", ";
    }
}

static void put_brief(buffer *out, json_t *value) {
    if (json_is_object(value)) {
        put_string(out, "{");
        put_members(out, value, "comment");
        put_string(out, "}");
    } else if (json_is_array(value)) {
        put_string(out, "[");
        for (size_t i = 0; i < json_array_size(value) && out->count <= BRIEF_BYTES; i++) {
            put_string(out, i ? ", " : "");
            put_brief(out, json_array_get(value, i));
        }
        put_string(out, "]");
    } else {
        formatter_print(out, value);
    }
}

static json_t *format_settings(json_t *value) {
    buffer text = {0};
    put_members(&text, value, "type");
    if (text.count > BRIEF_BYTES) {
        text.count = BRIEF_BYTES;
        while ((text.items[text.count] & 0xc0) == 0x80) /* not within a character */
            text.count--;
        put_string(&text, "…");
    }
    return formatter_finish(&text);
}

static json_t *format_entries(json_t *value) {
    json_t *entries = json_array(), *member;
    const char *key;
    json_object_foreach (value, key, member) {
        json_array_append_new(entries, json_pack("{ss sO}", "key", key, "value", member));
    }
    return entries;
}

/* The entries of a pair's terms, from one place up to another. */
static json_t *terms_between(json_t *value, size_t first, size_t end) {
    json_t *all = format_entries(value), *some = json_array();
    for (size_t i = first; i < MIN(end, json_array_size(all)); i++)
        json_array_append(some, json_array_get(all, i));
    json_decref(all);
    return some;
}

static json_t *format_usual_terms(json_t *value) {
    return terms_between(value, 0, USUAL_TERMS);
}

static json_t *format_other_terms(json_t *value) {
    return terms_between(value, USUAL_TERMS, TERMS_MAX);
}

static json_t *format_length(json_t *value) {
    return json_integer((json_int_t)json_array_size(value));
}

static json_t *format_few(json_t *value) {
    json_t *few = json_array();
    for (size_t i = 0; i < MIN(json_array_size(value), FEW_ITEMS); i++)
        json_array_append(few, json_array_get(value, i));
    return few;
}

static json_t *format_rest(json_t *value) {
    size_t size = json_array_size(value);
    return size > FEW_ITEMS ? json_integer((json_int_t)(size - FEW_ITEMS)) : NULL;
}

static const struct {
    const char *name;
    formatter *format;
} formatters[] = {
    {"url", format_url},           /* one component of a URL */
    {"json", format_json},         /* indented JSON */
    {"point", format_point},       /* (1.5, -2, 0) */
    {"score", format_score},       /* 0.2000 */
    {"count", format_count},       /* 65,536 */
    {"date", format_date},         /* an RFC 3339 time, to the second */
    {"elapsed", format_elapsed},   /* seconds, as 2.5 s, 4 min 10 s or 8 h */
    {"storage", format_storage},   /* bytes, as 12.5 MB */
    {"settings", format_settings}, /* an object's members but `type`, on one line, cut short */
    {"entries", format_entries},   /* an object as an array of {key, value} */
    {"usual_terms", format_usual_terms}, /* the entries of the score terms that every pair has */
    {"other_terms", format_other_terms}, /* and of the rest */
    {"length", format_length},           /* of an array */
    {"few", format_few},                 /* an array's first few items */
    {"rest", format_rest},               /* how many `few` leaves out, if any */
};

formatter *formatter_find(bytes name) {
    for (size_t i = 0; i < COUNT_OF(formatters); i++)
        if (bytes_equal(name,
                        (bytes){(const uint8_t *)formatters[i].name, strlen(formatters[i].name)}))
            return formatters[i].format;
    return NULL;
}
