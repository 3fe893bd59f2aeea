#include "report/spots.h"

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
        spots_copy(row, json_is_integer(position)
                            ? json_array_get(targets, (size_t)json_integer_value(position))
                            : NULL);
    }
}

static const json_t *spot_at(const json_t *evaluation, const json_t *location) {
    json_t *target;
    size_t i;
    json_array_foreach (json_object_get(evaluation, "targets"), i, target) {
        bool is_spot =
            json_text_at(target, "object") || json_is_integer(json_object_get(target, "cover"));
        if (is_spot && json_equal(json_object_get(target, "location"), location))
            return target;
    }
    return NULL;
}

void spots_name_by_location(json_t *items, const json_t *evaluation) {
    json_t *row;
    size_t i;
    json_array_foreach (items, i, row) {
        spots_copy(row, spot_at(evaluation, json_object_get(row, "location")));
    }
}
