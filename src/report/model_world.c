/* A world's morning page, and its findings. */
#include "history/common/columns.h"
#include "history/common/history.h"
#include "history/lists/subjects.h"
#include "report/models.h"
#include "report/plot.h"

enum {
    PROBLEM_ROWS = 20,
    UNITS_SHOWN = 5,
    FINDING_ROWS = 50,
    SESSION_ROWS = 25,
    BOOKMARK_ROWS = 10,
    OFFLINE_ROWS = 200, /* of a table that can't be paged */
};

/* Adds `size` and `last_replay` to a world's row. */
static status put_notes(const page *page, json_t *world) {
    int64_t id = json_integer_at(world, "id"), size = 0;
    json_t *replay;
    TRY(database_integer(page->db, "overview_size", CELLS(int_cell(id)), &size, page->error));
    json_put(world, "size", json_integer(size));
    TRY(columns_first(page->db, "overview_replay", CELLS(int_cell(id)), NULL, &replay,
                      page->error));
    if (replay)
        json_put(replay, "partial",
                 json_boolean(json_integer_at(replay, "tick") < json_integer_at(world, "tick") ||
                              json_integer_at(replay, "from_tick") >
                                  json_integer_at(world, "first_tick")));
    json_put(world, "last_replay", replay ? replay : json_null());
    return STATUS_OK;
}

/* Adds `length` to a world's row: the ticks and the time that it has, after its first. */
static status put_length(const page *page, json_t *world) {
    int64_t first = json_integer_at(world, "first_tick");
    json_t *start;
    TRY(columns_first(page->db, "trend_moment",
                      CELLS(int_cell(json_integer_at(world, "id")), int_cell(first)), NULL, &start,
                      page->error));
    json_put(world, "length",
             json_pack("{sI sf}", "ticks", (json_int_t)(json_integer_at(world, "tick") - first),
                       "seconds",
                       json_number_value(json_object_get(world, "time")) -
                           json_number_value(json_object_get(start, "time"))));
    json_decref(start);
    return STATUS_OK;
}

status model_add_world_notes(const page *page, json_t *world) {
    int64_t first = 0;
    TRY(database_integer(page->db, "find_duplicated_world",
                         CELLS(int_cell(json_integer_at(world, "id"))), &first, page->error));
    json_put(world, "duplicate_of", first ? json_integer(first) : json_null());
    TRY(put_notes(page, world));
    return put_length(page, world);
}

static json_t *digest_member(const page *page, const char *part, const char *key) {
    return json_object_get(json_object_get(json_object_get(page->model, "digest"), part), key);
}

/* Puts in the model the world; `waiting` if a newer digest will end the wait for good; and
 * `changing` if the page may soon be out of date. */
static status put_digested_world(const page *page) {
    TRY(page_put_world(page, page->id));
    const json_t *digest = json_object_get(page->model, "digest");
    const char *status = json_text_at(digest, "status");
    bool live = text_equal(json_text_at(json_object_get(page->model, "world"), "status"), "live"),
         last = !live && json_is_true(json_object_get(digest, "stale")),
         waiting = text_equal(status, "pending") || (text_equal(status, "ready") && last);
    json_put(page->model, "waiting", json_boolean(waiting));
    json_put(page->model, "changing", json_boolean(live || waiting));
    return STATUS_OK;
}

static json_t *first_of(const json_t *all, size_t most) {
    json_t *first = json_array();
    for (size_t i = 0; i < MIN(json_array_size(all), most); i++)
        json_array_append(first, json_array_get(all, i));
    return first;
}

/* Each has its worst finding as `moment`, but with the ticks in which any of them was seen. */
static void put_problems(const page *page, size_t most) {
    const json_t *found = digest_member(page, "findings", "problems");
    json_t *shown = first_of(json_object_get(found, "items"), most), *each;
    size_t i;
    json_array_foreach (shown, i, each) {
        json_t *moment = json_copy(json_array_get(json_object_get(each, "worst"), 0));
        json_object_set(moment, "start_tick",
                        json_object_get(json_object_get(each, "first_seen"), "tick"));
        json_object_set(moment, "end_tick",
                        json_object_get(json_object_get(each, "last_seen"), "tick"));
        json_put(each, "moment", moment);
        json_put(each, "some_units", first_of(json_object_get(each, "units"), UNITS_SHOWN));
        int64_t more = json_integer_at(each, "unit_count") - UNITS_SHOWN;
        json_put(each, "more_units", more > 0 ? json_integer(more) : json_null());
    }
    int64_t more = json_integer_at(found, "count") - (int64_t)json_array_size(shown);
    json_put(page->model, "problems", shown);
    json_put(page->model, "more_problems", more > 0 ? json_integer(more) : json_null());
}

status model_world(const page *page) {
    bool offline = json_is_true(json_object_get(page->model, "offline"));
    json_t *origin;
    TRY(put_digested_world(page));
    TRY(model_add_world_notes(page, json_object_get(page->model, "world")));
    TRY(columns_first(page->db, "overview_origin", CELLS(int_cell(page->id)), NULL, &origin,
                      page->error));
    json_put(page->model, "source", origin ? origin : json_null());
    json_t *plot = plot_digest(json_object_get(page->model, "digest"));
    json_put(page->model, "plot", plot ? plot : json_null());
    put_problems(page, offline ? OFFLINE_ROWS : PROBLEM_ROWS);
    TRY(page_put_slice(page, "bookmarks", digest_member(page, "bookmarks", "items"),
                       offline ? OFFLINE_ROWS : BOOKMARK_ROWS));
    const json_t *bookmarks = digest_member(page, "bookmarks", "items");
    json_put(page->model, "bookmarks_cut",
             json_boolean(json_integer_value(digest_member(page, "bookmarks", "count")) >
                          (json_int_t)json_array_size(bookmarks)));
    return page_put_list(page,
                         (page_table){"sessions", "sessions",
                                      PARAMETERS({"world_id", page_digits(page, page->id)}),
                                      offline ? OFFLINE_ROWS : SESSION_ROWS, .patient = true},
                         page->model);
}

/* Takes from `rows` those that a filter rules out, and notes it in the model as `wanted.KEY`. */
static status filter_findings(const page *page, const char *key, const shape *shape, json_t *rows) {
    parameter given = {key, page_parameter(page, key)};
    cell value = NULL_CELL;
    if (given.value)
        TRY(parameter_read(given, shape, page->arena, &value, page->error));
    json_put(json_object_get(page->model, "wanted"), key, json_text(value.text));
    for (size_t i = json_array_size(rows); value.text && i--;)
        if (!text_equal(json_text_at(json_array_get(rows, i), key), value.text))
            json_array_remove(rows, i);
    return STATUS_OK;
}

/* Takes from `rows` those that weren't seen both at or before the time `at`, and at or after it. */
static status filter_by_time(const page *page, json_t *rows) {
    int64_t tick = LATEST_TICK;
    TRY(page_moment(page, page->id, "tick", &tick));
    if (tick == LATEST_TICK)
        return STATUS_OK;
    json_put(json_object_get(page->model, "wanted"), "tick", json_integer(tick));
    json_put(page->model, "wanted_time", json_text(page_parameter(page, "at")));
    for (size_t i = json_array_size(rows); i--;)
        if (json_integer_at(json_array_get(rows, i), "start_tick") > tick ||
            json_integer_at(json_array_get(rows, i), "end_tick") < tick)
            json_array_remove(rows, i);
    return STATUS_OK;
}

/* The words that the world's findings have, or that the page was asked for. */
static json_t *choices(const page *page, const char *key, const char *counted) {
    json_t *all = json_array(), *count;
    const char *word, *wanted = json_text_at(json_object_get(page->model, "wanted"), key);
    json_object_foreach (digest_member(page, "findings", counted), word, count) {
        bool chosen = text_equal(word, wanted);
        if (chosen || json_integer_value(count))
            json_array_append_new(
                all, json_pack("{ss sO sb}", "word", word, "count", count, "chosen", chosen));
    }
    return all;
}

static status put_findings(const page *page, json_t *rows) {
    json_put(page->model, "findings_cut",
             json_boolean(json_integer_value(digest_member(page, "findings", "count")) >
                          (json_int_t)json_array_size(rows)));
    json_put(page->model, "wanted", json_object());
    TRY(filter_findings(page, "unit", &name_shape, rows));
    if (page_parameter(page, "unit") && !json_array_size(rows))
        TRY(subjects_check_actor(page->db, page->id, page_parameter(page, "unit"), page->error));
    TRY(filter_findings(page, "problem", &name_shape, rows));
    TRY(filter_findings(page, "kind", &finding_kind_shape, rows));
    TRY(filter_findings(page, "severity", &finding_severity_shape, rows));
    TRY(filter_by_time(page, rows));
    json_put(page->model, "kinds", choices(page, "kind", "by_kind"));
    json_put(page->model, "severities", choices(page, "severity", "by_severity"));
    return page_put_slice(page, "findings", rows, FINDING_ROWS);
}

status model_findings(const page *page) {
    TRY(put_digested_world(page));
    json_t *rows = first_of(digest_member(page, "findings", "worst"), SIZE_MAX);
    status status = put_findings(page, rows);
    json_decref(rows);
    return status;
}
