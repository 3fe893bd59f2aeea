#include "report/model_replay.h"

#include "history/common/columns.h"
#include "history/common/history.h"

enum {
    FINDING_ROWS = 50,
};

status model_last_replay(const page *page) {
    json_t *kept;
    TRY(page_put_world(page, page->id));
    const json_t *world = json_object_get(page->model, "world");
    int64_t from = -1, to = -1;
    TRY(page_number(page, "from", &from));
    TRY(page_number(page, "to", &to));
    json_put(page->model, "range",
             json_pack("{so? so?}", "from", from < 0 ? NULL : json_integer(from), "to",
                       to < 0 ? NULL : json_integer(to)));
    TRY(columns_first(page->db, "last_verdict", CELLS(int_cell(page->id)), NULL, &kept,
                      page->error));
    json_t *verdict = kept ? json_loads(json_text_at(kept, "note"), 0, NULL) : NULL;
    if (verdict) {
        json_put(verdict, "at", json_incref(json_object_get(kept, "at")));
        json_put(verdict, "outgrown",
                 json_boolean(json_integer_at(verdict, "to") < json_integer_at(world, "tick") &&
                              text_equal(json_text_at(verdict, "verdict"), "identical")));
        json_put(page->model, "replay", verdict);
    }
    json_decref(kept);
    return STATUS_OK;
}

status model_of_job(const page *page) {
    json_t *model = page->model, *job = json_object_get(model, "job");
    json_t *request = json_object_get(job, "request"), *session;
    if (text_equal(json_text_at(job, "kind"), "fork")) {
        json_object_set(model, "view_tick", json_object_get(request, "tick"));
        json_object_set(model, "edited_from", json_object_get(request, "edited_from"));
        json_object_set(model, "ops", json_object_get(request, "ops"));
    } else {
        json_object_set(model, "replay", json_object_get(job, "result"));
        json_object_set(model, "range", request);
    }
    json_object_set(model, "refusal", json_object_get(job, "error"));
    if (json_integer_at(job, "session_id")) {
        TRY(history_session(page->db, json_integer_at(job, "session_id"), shape_write_whole_thrifty,
                            &session, page->error));
        json_put(model, "session", session);
    }
    return page_put_world(page, json_integer_at(model, "world_id"));
}

static void add_figure(json_t *figures, const json_t *comparison, const char *group,
                       const char *key, const char *label) {
    json_t *sides[2];
    for (int side = 0; side < 2; side++) {
        json_t *all = json_object_get(comparison, side ? "b" : "a");
        sides[side] = json_object_get(group ? json_object_get(all, group) : all, key);
    }
    double a = json_number_value(sides[0]), b = json_number_value(sides[1]);
    json_t *row =
        text_equal(key, "idle_share")
            ? json_pack("{so so so}", "a", json_sprintf("%.1f%%", a * 100), "b",
                        json_sprintf("%.1f%%", b * 100), "change",
                        json_sprintf("%+.1f points", (b - a) * 100))
            : json_pack("{sb sO sO so}", "counted", true, "a", sides[0], "b", sides[1], "change",
                        a > 0 ? json_sprintf("%+.0f (%+.1f%%)", b - a, (b - a) / a * 100)
                              : json_sprintf("%+.0f", b - a));
    json_put(row, "label", json_string(label));
    json_put(row, "same", json_boolean(json_equal(sides[0], sides[1])));
    json_array_append_new(figures, row);
}

static json_t *figures_of(const json_t *comparison) {
    static const char *const shown[][3] = {
        {NULL, "evaluations", "Evaluations"},
        {NULL, "deferred", "Deferred evaluations"},
        {NULL, "idle_share", "Units that no batch selected"},
        {NULL, "switches", "Switches"},
        {"end_reasons", "stale", "Assignments that went stale"},
        {NULL, "claims", "Claims on cover and slots"},
        {NULL, "intent_changes", "Changes of squads’ intents"},
        {"outcomes", "succeeded", "Commands that succeeded"},
        {"outcomes", "failed", "Commands that failed"},
        {"outcomes", "canceled", "Commands that were canceled"},
    };
    json_t *figures = json_array();
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        add_figure(figures, comparison, shown[i][0], shown[i][1], shown[i][2]);
    return figures;
}

/* A row for each field that either side's event has. */
static json_t *side_by_side(const json_t *difference) {
    json_t *a = json_object_get(difference, "a"), *b = json_object_get(difference, "b");
    json_t *fields = json_array(), *value;
    const char *key;
    json_object_foreach (json_is_object(a) ? a : b, key, value) {
        json_t *one = json_object_get(a, key), *other = json_object_get(b, key);
        if ((one && !json_is_null(one)) || (other && !json_is_null(other)))
            json_array_append_new(fields, json_pack("{ss sO? sO? sb}", "field", key, "a", one, "b",
                                                    other, "differs", !json_equal(one, other)));
    }
    return fields;
}

static void put_findings(json_t *comparison, const char *key) {
    json_t *findings = json_object_get(comparison, "findings"),
           *all = json_object_get(findings, key);
    size_t total = json_array_size(all);
    while (json_array_size(all) > FINDING_ROWS)
        json_array_remove(all, json_array_size(all) - 1);
    json_put(findings, key,
             json_pack("{sO sI sb}", "items", all, "total", (json_int_t)total, "cut",
                       total > FINDING_ROWS));
}

status model_comparison(const page *page) {
    json_t *job = json_object_get(page->model, "job"), *comparison = json_object_get(job, "result"),
           *other;
    TRY(page_put_world(page, json_integer_at(job, "world_id")));
    TRY(history_world(page->db, json_integer_at(json_object_get(job, "request"), "b"), &other,
                      page->error));
    json_put(page->model, "other", other);
    json_object_set(page->model, "refusal", json_object_get(job, "error"));
    if (!json_is_object(comparison))
        return STATUS_OK;
    const json_t *world = json_object_get(page->model, "world");
    json_put(comparison, "outgrown",
             json_boolean(json_integer_at(json_object_get(comparison, "a"), "to") <
                              json_integer_at(world, "tick") ||
                          json_integer_at(json_object_get(comparison, "b"), "to") <
                              json_integer_at(other, "tick")));
    json_put(comparison, "figures", figures_of(comparison));
    json_put(comparison, "fields", side_by_side(json_object_get(comparison, "first_difference")));
    put_findings(comparison, "new");
    put_findings(comparison, "gone");
    put_findings(comparison, "unknown");
    json_object_set(page->model, "comparison", comparison);
    return STATUS_OK;
}
