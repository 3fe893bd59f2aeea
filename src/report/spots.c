#include "report/spots.h"
#include "format/json_packed.h"

void spots_copy(json_t *row, const json_t *target) {
    static const char *const keys[] = {"cover", "generation", "object", "slot", "run"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *value = json_object_get(target, keys[i]);
        json_object_set(row, keys[i], value ? value : json_null());
    }
}

void spots_name_by_position(json_t *items, const char *key, const json_t *evaluation) {
    const json_t *targets = json_object_get(evaluation, "targets");
    json_t *row;
    size_t i;
    json_array_foreach (items, i, row) {
        const json_t *position = json_object_get(row, key);
        json_t *target = json_is_integer(position)
                             ? json_row(targets, (size_t)json_integer_value(position))
                             : NULL;
        spots_copy(row, target);
        json_decref(target);
    }
}

static bool is_spot(const json_t *item) {
    return json_text_at(item, "object") || json_is_integer(json_object_get(item, "cover"));
}

void spots_name_by_location(json_t *items, const json_t *evaluation) {
    json_t *row;
    size_t i;
    json_array_foreach (items, i, row)
        spots_copy(row, NULL);
    JSON_EACH_ROW (target, json_object_get(evaluation, "targets")) {
        if (!is_spot(target))
            continue;
        json_array_foreach (items, i, row)
            if (!is_spot(row) &&
                json_equal(json_object_get(target, "location"), json_object_get(row, "location")))
                spots_copy(row, target);
    }
}
