#include "history/compare.h"

#include "history/columns.h"
#include "history/list.h"
#include "store/catalogue.h"

enum {
    SLICE_TICKS = 600
};

typedef struct {
    database *db;
    int64_t ids[2];
    world_entry entries[2];
    int64_t from, to; /* the ticks that both have */
} pairing;

static status pair_up(pairing *worlds, error *error) {
    for (int side = 0; side < 2; side++)
        TRY(catalogue_get(worlds->db, worlds->ids[side], &worlds->entries[side], error));
    worlds->from = MAX(worlds->entries[0].first_tick, worlds->entries[1].first_tick);
    worlds->to = MIN(worlds->entries[0].recorded_tick, worlds->entries[1].recorded_tick);
    return worlds->from <= worlds->to
               ? STATUS_OK
               : REFUSE(error, "no_common_ticks", "the two worlds have no tick in common");
}

/* Each hash covers the ticks before it, so nothing differs until the hashes do. */
static status skip_equal_ticks(const pairing *worlds, int64_t *tick, error *error) {
    for (int64_t high = worlds->to + 1; *tick < high;) {
        int64_t middle = (*tick + high) / 2, hashes[2] = {0, 1};
        for (int side = 0; side < 2; side++) {
            rows found = database_rows(worlds->db, "get_tick",
                                       CELLS(int_cell(worlds->ids[side]), int_cell(middle)));
            if (rows_next(&found))
                hashes[side] = rows_integer(&found, 1);
            TRY(rows_end(&found, error));
        }
        *(hashes[0] == hashes[1] ? tick : &high) = middle + (hashes[0] == hashes[1]);
    }
    return STATUS_OK;
}

/* A side that has nothing more on the earlier tick is shown as null. */
static json_t *describe_difference(const rows sides[2], const bool found[2], int column) {
    int64_t ticks[2] = {found[0] ? rows_integer(&sides[0], 0) : INT64_MAX,
                        found[1] ? rows_integer(&sides[1], 0) : INT64_MAX};
    json_t *events[2];
    for (int side = 0; side < 2; side++)
        events[side] = ticks[side] <= ticks[!side] ? columns_object(&sides[side], 0) : NULL;
    const json_t *known = events[1] ? events[1] : events[0];
    return json_pack("{sI sO sO ss so? so?}", "tick", (json_int_t)MIN(ticks[0], ticks[1]),
                     "session", json_object_get(known, "session"), "unit",
                     json_object_get(known, "unit"), "field",
                     column ? sqlite3_column_name(sides[0].statement, column) : "event", "a",
                     events[0], "b", events[1]);
}

static status compare_slice(const pairing *worlds, int64_t first, json_t **out, error *error) {
    rows sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = database_rows_of_text(worlds->db, database_query_text("compare_decisions"));
        rows_bind(&sides[side], 1, int_cell(worlds->ids[side]));
        rows_bind(&sides[side], 2, int_cell(first));
        rows_bind(&sides[side], 3, int_cell(MIN(first + SLICE_TICKS - 1, worlds->to)));
    }
    while (!*out) {
        bool found[2] = {rows_next(&sides[0]), rows_next(&sides[1])};
        if (!found[0] && !found[1])
            break;
        int count = sqlite3_column_count(sides[0].statement), column = 0;
        while (found[0] && found[1] && column < count &&
               cell_equal(rows_cell(&sides[0], column), rows_cell(&sides[1], column)))
            column++;
        if (column < count)
            *out = describe_difference(sides, found, column);
    }
    status status = rows_end(&sides[0], error);
    TRY(rows_end(&sides[1], error));
    return status;
}

status history_first_difference(database *db, int64_t a, int64_t b, json_t **out, error *error) {
    pairing worlds = {db, {a, b}};
    TRY(pair_up(&worlds, error));
    int64_t tick = worlds.from;
    json_t *found = NULL;
    status status = skip_equal_ticks(&worlds, &tick, error);
    for (; !status && !found && tick <= worlds.to; tick += SLICE_TICKS)
        status = compare_slice(&worlds, tick, &found, error);
    return history_give(status, found ? found : json_null(), out);
}

static void add_to(json_t *counts, const char *key, int64_t more) {
    json_object_set_new(counts, key,
                        json_integer(json_integer_value(json_object_get(counts, key)) + more));
}

static status add_slice(database *db, cells slice, json_t *figures, int64_t offered[2],
                        error *error) {
    rows found = database_rows(db, "compare_evaluations", slice);
    if (rows_next(&found)) {
        add_to(figures, "evaluations", rows_integer(&found, 0));
        add_to(figures, "deferred", rows_integer(&found, 1));
        offered[0] += rows_integer(&found, 2);
        offered[1] += rows_integer(&found, 3);
    }
    TRY(rows_end(&found, error));
    found = database_rows(db, "compare_outcomes", slice);
    while (rows_next(&found))
        add_to(json_object_get(figures, rows_integer(&found, 0) ? "outcomes" : "end_reasons"),
               rows_text(&found, 1), rows_integer(&found, 2));
    return rows_end(&found, error);
}

static status put_figures(const pairing *worlds, int side, json_t *into, error *error) {
    int64_t last = worlds->entries[side].recorded_tick,
            offered[2] = {0}; /* units in pools, and those selected */
    json_t *figures = json_pack("{sI sI si si s{si si si} s{si si si si si si}}", "world_id",
                                (json_int_t)worlds->ids[side], "to", (json_int_t)last,
                                "evaluations", 0, "deferred", 0, "outcomes", "succeeded", 0,
                                "failed", 0, "canceled", 0, "end_reasons", "succeeded", 0, "failed",
                                0, "canceled", 0, "reassigned", 0, "stale", 0, "session_ended", 0);
    json_put(into, side ? "b" : "a", figures);
    for (int64_t tick = worlds->from; tick <= last; tick += SLICE_TICKS)
        TRY(add_slice(worlds->db,
                      CELLS(int_cell(worlds->ids[side]), int_cell(tick),
                            int_cell(MIN(tick + SLICE_TICKS - 1, last))),
                      figures, offered, error));
    json_put(figures, "idle_share",
             offered[0] ? json_scaled(round_whole((double)(offered[0] - offered[1]) * AMOUNT_SCALE /
                                                  (double)offered[0]),
                                      AMOUNT_SCALE)
                        : json_null());
    json_object_set(figures, "switches",
                    json_object_get(json_object_get(figures, "end_reasons"), "reassigned"));
    return STATUS_OK;
}

/* By what each is about, which is what two runs can have in common. */
static status index_findings(const pairing *worlds, int side, json_t *index, error *error) {
    list_query query;
    json_t *found = json_array();
    list_query_start(&query, list_find("findings"));
    query.world = worlds->ids[side];
    query.judge_from = worlds->from;
    query.compared_with = worlds->ids[!side];
    status status = STATUS_OK;
    while (!status && !query.ended)
        status = list_read(worlds->db, &query, PAGE_MAX, found, error);
    for (size_t i = 0; i < json_array_size(found); i++) {
        json_t *finding = json_array_get(found, i);
        json_t *about = json_pack(
            "[OOOO]", json_object_get(finding, "kind"), json_object_get(finding, "session"),
            json_object_get(finding, "unit"), json_object_get(finding, "target"));
        char *key = json_dumps(about, JSON_COMPACT);
        json_object_set(index, key, finding);
        free(key);
        json_decref(about);
    }
    json_decref(found);
    list_query_free(&query);
    return status;
}

static json_t *only_in(json_t *one, const json_t *other) {
    json_t *only = json_array(), *finding;
    const char *key;
    json_object_foreach (one, key, finding) {
        if (!json_object_get(other, key))
            json_array_append(only, finding);
    }
    return only;
}

static status fill(const pairing *worlds, json_t *whole, json_t *findings[2], error *error) {
    json_t *difference;
    TRY(history_first_difference(worlds->db, worlds->ids[0], worlds->ids[1], &difference, error));
    json_put(whole, "first_difference", difference);
    for (int side = 0; side < 2; side++) {
        TRY(put_figures(worlds, side, whole, error));
        TRY(index_findings(worlds, side, findings[side], error));
    }
    json_put(whole, "findings",
             json_pack("{so so}", "new", only_in(findings[1], findings[0]), "gone",
                       only_in(findings[0], findings[1])));
    return STATUS_OK;
}

status history_compare(database *db, int64_t a, int64_t b, json_t **out, error *error) {
    pairing worlds = {db, {a, b}};
    TRY(pair_up(&worlds, error));
    json_t *whole = json_pack("{sI}", "from", (json_int_t)worlds.from),
           *findings[2] = {json_object(), json_object()};
    status status = fill(&worlds, whole, findings, error);
    /* It may have been read outside any transaction. */
    for (int side = 0; side < 2 && (!status || status == STATUS_DAMAGED); side++)
        if (catalogue_check_still_kept(db, worlds.ids[side], worlds.from, error))
            status = error->status;
    json_decref(findings[0]);
    json_decref(findings[1]);
    return history_give(status, whole, out);
}
