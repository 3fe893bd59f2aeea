/* Reads one recorded run of a position query as JSON: its tests, and each point with what was
 * measured, its score, and why it won or lost. */
#include "format/shape_json.h"
#include "history/common/columns.h"
#include "history/common/history.h"
#include "history/common/tactics.h"
#include "store/codecs/run_detail.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

/* Null for no bound, for what wasn't measured, and for the length of no path. */
static json_t *json_value(int64_t value) {
    return value == INT64_MIN || value == INT64_MAX ? json_null()
                                                    : json_scaled(value, AMOUNT_SCALE);
}

static json_t *json_integer_if(bool present, int64_t value) {
    return present ? json_integer(value) : json_null();
}

static json_t *describe_test(const query_run *run, uint32_t number) {
    const test_fact *test = &run->tests.items[number];
    bool filters = test->use != TEST_SCORE;
    int removed = 0;
    EACH (it, run->points)
        removed += it->outcome == POINT_REMOVED && it->removed_by == number;
    return json_pack("{si so ss so so so so si}", "number", (int)number, "type",
                     json_text(test->type), "use", test_use_words[test->use], "context",
                     json_text(test->has_context ? query_context_words[test->context] : NULL),
                     "weight", test->use == TEST_FILTER ? json_null() : json_value(test->weight),
                     "min", filters ? json_value(test->low) : json_null(), "max",
                     filters ? json_value(test->high) : json_null(), "removed", removed);
}

static void put_place(json_t *into, const query_point *it) {
    const spot *spot = &it->spot;
    json_put(into, "location", json_point(it->position));
    json_put(into, "target", json_text(name_text(it->actor)));
    json_put(into, "cover", json_integer_if(spot->has_cover, spot->cover));
    json_put(into, "generation", json_integer_if(spot->has_cover, spot->generation));
    json_put(into, "object", json_text(name_text(spot->object)));
    json_put(into, "slot", json_integer_if(spot->object, spot->slot));
    json_put(into, "holder", json_text(name_text(it->holder)));
    json_put(into, "quality", json_text(spot->has_cover ? cover_quality_words[it->quality] : NULL));
    json_put(into, "facing", it->facing.x || it->facing.y ? json_heading(it->facing) : json_null());
}

static json_t *describe_point(const query_run *run, const query_point *it) {
    json_t *described = json_object(), *raw = json_array(), *scores = json_array();
    bool passed = run_point_passed(it), removed = it->outcome == POINT_REMOVED;
    for (uint32_t i = 0; i < run->tests.count; i++) {
        bool scored = it->raw[i] != NOT_MEASURED && run->tests.items[i].use != TEST_FILTER;
        json_array_append_new(raw, json_value(it->raw[i]));
        json_array_append_new(scores, scored ? json_value(it->scores[i]) : json_null());
    }
    put_place(described, it);
    json_put(described, "raw", raw);
    json_put(described, "scores", scores);
    json_put(described, "outcome", json_string(point_outcome_words[it->outcome]));
    json_put(described, "rank", json_integer_if(passed, it->rank));
    json_put(described, "score", passed ? json_value(it->score) : json_null());
    json_put(described, "removed_by", json_integer_if(removed, it->removed_by));
    json_put(described, "removed_by_type",
             json_text(removed ? run->tests.items[it->removed_by].type : NULL));
    json_put(described, "why", tactics_explain_point(run, it));
    return described;
}

status tactics_describe_detail(const char *codec, bytes data, json_t **out, error *error) {
    document decoded = {0};
    query_run run = {0};
    status status = run_detail_decode(codec, data, document_home(&decoded), &run, error);
    if (!status) {
        json_t *tests = json_array(), *points = json_array();
        for (uint32_t i = 0; i < run.tests.count; i++)
            json_array_append_new(tests, describe_test(&run, i));
        EACH (it, run.points)
            json_array_append_new(points, describe_point(&run, it));
        *out = json_pack("{so so}", "tests", tests, "points", points);
    }
    document_free(&decoded);
    return status;
}

static status put_detail(json_t *run, database *db, cells key, error *error) {
    json_t *detail = NULL;
    rows found = database_rows(db, "run_detail", key);
    status status =
        rows_next(&found)
            ? tactics_describe_detail(rows_text(&found, "codec"),
                                      cell_bytes(rows_cell(&found, "data")), &detail, error)
            : FAIL(error, STATUS_DAMAGED, "damaged",
                   "a query run is damaged: its points are missing");
    json_object_update_new(run, detail);
    TRY(rows_end(&found, error));
    return status;
}

/* Runs are numbered in order, so one before the first that is kept was on an earlier tick. */
static status refuse_missing(database *db, int64_t world, const world_entry *known, int64_t number,
                             error *error) {
    int64_t first = 0;
    TRY(database_integer(db, "first_run", CELLS(int_cell(world)), &first, error));
    if (known->first_tick && number < first)
        return FAIL(error, STATUS_GONE, "pruned",
                    "query run %" PRId64 " was before tick %" PRId64
                    ", the first that world %" PRId64 " has",
                    number, known->first_tick, world);
    return FAIL(error, STATUS_NOT_FOUND, "unknown_query_run",
                "world %" PRId64 " has no query run %" PRId64, world, number);
}

status history_query_run(database *db, int64_t world, int64_t number, json_t **out, error *error) {
    world_entry known;
    json_t *run;
    cells key = CELLS(int_cell(world), int_cell(number));
    TRY(catalogue_get(db, world, &known, error));
    TRY(columns_first(db, "run_row", key, &query_run_reply, &run, error));
    if (run && json_integer_at(run, "tick") <= known.recorded_tick)
        return history_give(put_detail(run, db, key, error), run, out);
    json_decref(run);
    return refuse_missing(db, world, &known, number, error);
}
