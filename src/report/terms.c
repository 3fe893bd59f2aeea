#include "report/terms.h"

#include "base/point.h"

/* Scores are exact in ten-thousandths, and so their differences are. */
static int64_t amount_at(const json_t *object, const char *key) {
    double value = json_number_value(json_object_get(object, key)) * AMOUNT_SCALE;
    return (int64_t)(value + (value < 0 ? -0.5 : 0.5));
}

/* A bar from 0, on an axis that begins at `low`. */
static json_t *describe_bar(int64_t value, int64_t low) {
    return json_pack("{so sI sI}", "value", json_scaled(value, AMOUNT_SCALE), "x",
                     (json_int_t)(MIN(value, 0) - low), "width", (json_int_t)MAX(value, -value));
}

static bool lists(const json_t *terms, const char *term) {
    for (size_t i = 0; i < json_array_size(terms); i++)
        if (text_equal(json_string_value(json_array_get(terms, i)), term))
            return true;
    return false;
}

json_t *terms_compare(json_t *pair, json_t *chosen, const json_t *deciding) {
    json_t *own = json_object_get(pair, "terms"), *other = json_object_get(chosen, "terms");
    if (!json_is_object(own))
        return json_null();
    bool compared = json_is_object(other);
    int64_t low = 0, high = 1, lead = amount_at(chosen, "score") - amount_at(pair, "score");
    const char *term;
    json_t *items = json_array(), *value;
    json_object_foreach (own, term, value) {
        low = MIN(low, MIN(amount_at(own, term), amount_at(other, term)));
        high = MAX(high, MAX(amount_at(own, term), amount_at(other, term)));
    }
    json_object_foreach (own, term, value) {
        int64_t its = amount_at(own, term), others = amount_at(other, term);
        if (its || others)
            json_array_append_new(items, json_pack("{ss so so? so sb}", "term", term, "own",
                                                   describe_bar(its, low), "other",
                                                   compared ? describe_bar(others, low) : NULL,
                                                   "lead", json_scaled(others - its, AMOUNT_SCALE),
                                                   "deciding", lists(deciding, term)));
    }
    return json_pack("{sb sO sO? so sI so}", "omits",
                     json_array_size(items) < json_object_size(own), "pair", pair, "chosen",
                     compared ? chosen : NULL, "lead", json_scaled(lead, AMOUNT_SCALE), "axis",
                     (json_int_t)(high - low), "rows", items);
}
