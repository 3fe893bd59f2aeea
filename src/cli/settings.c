#include "cli/settings.h"

#include "format/json_pointer.h"
#include "history/cohorts/cohort_set.h"

#include <ctype.h>

enum {
    SEEDS_MAX = 100000
};

/* JSON values with commas; or failing that, words with commas, each of which is text unless it is
 * JSON.
 */
static json_t *read_values(const char *text) {
    json_t *bracketed = json_sprintf("[%s]", text);
    json_t *values = bracketed ? json_loads(json_string_value(bracketed), 0, NULL) : NULL;
    json_decref(bracketed);
    if (values || !bracketed || strchr("[{\"", *text))
        return values;
    values = json_array();
    for (const char *next = text; next;) {
        size_t size = strcspn(next, ",");
        json_t *value = json_loadb(next, size, JSON_DECODE_ANY, NULL);
        json_array_append_new(values, value ? value : json_stringn(next, size));
        next = next[size] ? next + size + 1 : NULL;
    }
    return values;
}

static json_t *as_label(const json_t *value) {
    if (json_is_string(value))
        return json_copy((json_t *)value);
    buffer text = {0};
    json_print(&text, value, false);
    json_t *label = json_stringn((const char *)text.items, text.count);
    array_free(text);
    return label;
}

static status check_values(const json_t *values, size_t so_far, error *error) {
    size_t count = json_array_size(values);
    if (!count)
        return REFUSE(error, "usage", "expected values with commas, such as 1,2,3 or any JSON");
    if (count * so_far > COHORTS_MAX)
        return REFUSE(error, "usage", "that makes %zu combinations, and the limit is %d",
                      count * so_far, COHORTS_MAX);
    json_t *seen = json_object();
    for (size_t i = 0; i < count; i++) {
        json_t *label = as_label(json_array_get(values, i));
        json_put(seen, json_string_value(label), label);
    }
    bool repeats = json_object_size(seen) < count;
    json_decref(seen);
    return repeats ? REFUSE(error, "usage", "a value is given twice") : STATUS_OK;
}

static status multiply(json_t **combinations, const char *text, error *error) {
    size_t length = strcspn(text, "="), i, k;
    json_t *first = json_array_get(*combinations, 0), *key = json_stringn(text, length);
    bool is_text = key;
    json_decref(key);
    if (*text != '/' || !text[length] || !is_text || length > NAME_MAX_BYTES)
        return REFUSE(error, "usage",
                      "expected a JSON pointer of at most %d bytes and its values, such as "
                      "/capacity/default=1,2",
                      NAME_MAX_BYTES);
    const char *earlier;
    json_object_foreach (first, earlier, key)
        if (strncmp(earlier, text, length) == 0 && (!earlier[length] || earlier[length] == '/'))
            return REFUSE(error, "usage", "that would set %s twice", earlier);
    if (json_object_size(first) == COHORT_KEYS_MAX)
        return REFUSE(error, "usage", "the limit is %d pointers", COHORT_KEYS_MAX);
    json_t *values = read_values(text + length + 1), *more = json_array(), *before, *value;
    status status = check_values(values, json_array_size(*combinations), error);
    json_array_foreach (status ? NULL : *combinations, i, before) {
        json_array_foreach (values, k, value) {
            json_t *combination = json_copy(before);
            json_object_setn(combination, text, length, value);
            json_array_append_new(more, combination);
        }
    }
    json_decref(values);
    json_decref(*combinations);
    *combinations = more;
    return status;
}

status settings_combine(const arguments *given, json_t **out, error *error) {
    *out = json_pack("[{}]");
    EACH (text, given->settings)
        if (multiply(out, *text, error))
            return REFUSE(error, "usage", "--set %.200s: %s", *text, error->message);
    return STATUS_OK;
}

status settings_apply(const json_t *settings, json_t **scenario, error *error) {
    const char *pointer;
    json_t *value;
    json_object_foreach ((json_t *)settings, pointer, value)
        TRY(json_pointer_set(scenario, pointer, value, error));
    return STATUS_OK;
}

void settings_label(const json_t *settings, json_t *labels) {
    const char *pointer;
    json_t *value;
    json_object_foreach ((json_t *)settings, pointer, value)
        json_put(labels, pointer, as_label(value));
}

json_t *settings_describe(const json_t *settings) {
    json_t *labels = json_object(), *text = json_string(""), *value;
    const char *pointer;
    settings_label(settings, labels);
    json_object_foreach (labels, pointer, value) {
        json_t *longer =
            json_sprintf("%s%s%s=%s", json_string_value(text), json_string_length(text) ? " " : "",
                         pointer, json_string_value(value));
        json_decref(text);
        text = longer;
    }
    json_decref(labels);
    return text;
}

status settings_read_labels(const arguments *given, json_t *labels, error *error) {
    EACH (text, given->labels) {
        size_t length = strcspn(*text, "=");
        if (json_object_getn(labels, *text, length))
            return REFUSE(error, "usage", "--label %.200s: that label is given twice", *text);
        if (!length || !(*text)[length] ||
            json_object_setn_new(labels, *text, length, json_string(*text + length + 1)))
            return REFUSE(error, "usage", "--label: expected KEY=VALUE, got \"%.200s\"", *text);
    }
    return STATUS_OK;
}

static bool take_seed(const char **text, int64_t *out) {
    if (!isdigit((unsigned char)**text))
        return false;
    *out = strtoll(*text, (char **)text, 10);
    return *out <= WHOLE_MAX;
}

static int compare_seeds(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

status settings_read_seeds(const char *text, seed_array *out, error *error) {
    for (const char *at = text; at; at = *at ? at + 1 : NULL) {
        int64_t first = 0, last;
        bool good = take_seed(&at, &first);
        last = first;
        if (good && strncmp(at, "..", 2) == 0) {
            at += 2;
            good = take_seed(&at, &last);
        }
        if (!good || last < first || (*at && *at != ','))
            return REFUSE(error, "usage", "--seeds: expected 1..50 or 3,7,9, got \"%.200s\"", text);
        if (last - first >= SEEDS_MAX - (int64_t)out->count)
            return REFUSE(error, "usage", "--seeds: the limit is %d", SEEDS_MAX);
        while (first <= last)
            array_push(*out, first++);
    }
    qsort(out->items, out->count, sizeof *out->items, compare_seeds);
    for (uint32_t i = 1; i < out->count; i++)
        if (out->items[i] == out->items[i - 1])
            return REFUSE(error, "usage", "--seeds: %lld is given twice", (long long)out->items[i]);
    return STATUS_OK;
}
