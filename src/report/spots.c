#include "report/spots.h"

enum {
    RUNS_MAX = 128 /* one for each source that a session may have */
};

/* Each query source runs once in an evaluation, in the order of the sources. */
static void pair_sources_with_runs(json_t *evaluation, const json_t *runs) {
    json_t *source, *target;
    size_t i, j, next = 0;
    json_array_foreach (json_object_get(evaluation, "sources"), i, source) {
        if (!text_equal(json_text_at(source, "type"), "query"))
            continue;
        json_t *run = json_object_get(json_array_get(runs, next++), "id");
        json_object_set(source, "run", run);
        if (!text_equal(json_text_at(source, "kind"), "target"))
            continue;
        json_array_foreach (json_object_get(evaluation, "targets"), j, target) {
            if (json_integer_at(target, "source") == json_integer_at(source, "number"))
                json_object_set(target, "run", run);
        }
    }
}

status spots_find_runs(const page *page, json_t *evaluation) {
    json_t *found;
    TRY(list_get(page->db, "query_runs",
                 PARAMETERS({"session_id", page_digits(page, page->id)},
                            {"tick", page_digits(page, page->tick)}, {"origin", "session"},
                            {"limit", page_digits(page, RUNS_MAX)}),
                 &found, page->error));
    pair_sources_with_runs(evaluation, json_object_get(found, "items"));
    json_decref(found);
    return STATUS_OK;
}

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
