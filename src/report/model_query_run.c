/* The list of a world's query runs, and one run as a funnel, a plot and a table. */
#include "engine/tactics/claim.h"
#include "engine/tactics/query_run.h"
#include "history/common/history.h"
#include "report/models.h"

#include <math.h>

enum {
    RUN_ROWS = 50,
    PLOT_SIZE = 400, /* as in the template's viewBox */
    PLOT_MARGIN = 32,
    SCALE_BAR_MAX = 120,
};

static const char *const run_filters[] = {"unit",       "query", "origin", "result",
                                          "session_id", "tick",  "to"};

static json_t *describe_choices(const char *const *words, const char *chosen) {
    json_t *choices = json_array();
    for (; *words; words++)
        json_array_append_new(
            choices, json_pack("{ss sb}", "word", *words, "chosen", text_equal(chosen, *words)));
    return choices;
}

status model_query_runs(const page *page) {
    parameter filters[2 + COUNT_OF(run_filters)] = {{"world_id", page_digits(page, page->id)},
                                                    {"order", "desc"}};
    int64_t to = LATEST_TICK;
    TRY(page_moment(page, page->id, "to", &to));
    json_t *wanted = json_object();
    json_put(page->model, "wanted", wanted);
    for (size_t i = 0; i < COUNT_OF(run_filters); i++) {
        const char *value = text_equal(run_filters[i], "to") && to != LATEST_TICK
                                ? page_digits(page, to)
                                : page_parameter(page, run_filters[i]);
        filters[2 + i] = (parameter){run_filters[i], value};
        if (value)
            json_put(wanted, run_filters[i], json_text(value));
    }
    json_put(page->model, "origins", describe_choices(asker_words, json_text_at(wanted, "origin")));
    json_put(page->model, "results",
             describe_choices(run_result_words, json_text_at(wanted, "result")));
    TRY(page_put_world(page, page->id));
    return page_put_list(page,
                         (page_table){"runs",
                                      "query_runs",
                                      {filters, COUNT_OF(filters)},
                                      RUN_ROWS,
                                      .hurried = json_object_size(wanted) > 0},
                         page->model);
}

/* The record lists tests as written, not as run. But a point stops at the first that it fails, so
 * the earlier of two measured more points, or as many without removing any. */
static int64_t earliness(const json_t *test, const json_t *points) {
    if (text_equal(json_text_at(test, "use"), "score"))
        return 0;
    json_t *number = json_object_get(test, "number"), *it;
    int64_t measured = 0;
    size_t i;
    json_array_foreach (points, i, it) {
        measured += json_is_number(json_array_get(json_object_get(it, "raw"),
                                                  (size_t)json_integer_value(number))) ||
                    json_equal(json_object_get(it, "removed_by"), number);
    }
    return 1 + 2 * measured + !json_integer_at(test, "removed");
}

/* The tests in the order that they ran, each with how many points came to it and left it. */
static void put_funnel(json_t *run) {
    const json_t *points = json_object_get(run, "points");
    json_t *steps = json_array(), *test, *it;
    size_t i;
    json_array_foreach (json_object_get(run, "tests"), i, test) {
        int64_t early = earliness(test, points);
        size_t at = json_array_size(steps);
        while (at && json_integer_at(json_array_get(steps, at - 1), "earliness") < early)
            at--;
        json_put(test, "earliness", json_integer(early));
        json_array_insert(steps, at, test);
    }
    int64_t left = 0;
    json_array_foreach (points, i, it) {
        left += !text_equal(json_text_at(it, "outcome"), "off_navmesh");
    }
    if (left < (int64_t)json_array_size(points))
        json_put(run, "on_navmesh", json_integer(left));
    json_array_foreach (steps, i, test) {
        const json_t *least = json_object_get(test, "min");
        json_put(
            test, "exact",
            json_boolean(json_is_number(least) && json_equal(least, json_object_get(test, "max"))));
        json_put(test, "before", json_integer(left));
        left -= json_integer_at(test, "removed");
        json_put(test, "after", json_integer(left));
    }
    json_put(run, "steps", steps);
    json_put(
        run, "size",
        json_integer(MAX(json_integer_at(run, "generated"), (int64_t)json_array_size(points))));
}

typedef struct {
    double low[2], high[2], scale;
    bool begun;
} plot_frame;

static void frame_include(plot_frame *frame, const json_t *location) {
    if (!json_is_array(location))
        return;
    for (size_t axis = 0; axis < 2; axis++) {
        double value = json_number_value(json_array_get(location, axis));
        frame->low[axis] = frame->begun ? MIN(frame->low[axis], value) : value;
        frame->high[axis] = frame->begun ? MAX(frame->high[axis], value) : value;
    }
    frame->begun = true;
}

/* Seen from above, with y down the page, as a level is drawn. A place outside the frame is drawn at
 * its edge, in the right direction, and sets `*beyond`. */
static json_t *frame_place(const plot_frame *frame, const json_t *location, bool *beyond) {
    if (!json_is_array(location))
        return json_null();
    double offset[2];
    for (size_t axis = 0; axis < 2; axis++)
        offset[axis] = frame->scale * (json_number_value(json_array_get(location, axis)) -
                                       (frame->low[axis] + frame->high[axis]) / 2);
    double reach = MAX(fabs(offset[0]), fabs(offset[1])) / (PLOT_SIZE / 2.0 - PLOT_MARGIN / 2.0);
    *beyond = reach > 1;
    return json_sprintf("%.1f %.1f", PLOT_SIZE / 2.0 + offset[0] / MAX(reach, 1.0),
                        PLOT_SIZE / 2.0 + offset[1] / MAX(reach, 1.0));
}

/* The longest of 0.1, 0.2, 0.5, 1 and so on that fits. */
static json_t *describe_scale_bar(double scale) {
    static const int multiples[] = {1, 2, 5};
    int64_t tenths = 1;
    for (int64_t power = 1; (double)power * scale <= SCALE_BAR_MAX * 10; power *= 10)
        for (size_t i = 0; i < COUNT_OF(multiples); i++)
            if ((double)(power * multiples[i]) * scale <= SCALE_BAR_MAX * 10)
                tenths = power * multiples[i];
    return json_pack("{so so}", "length", json_scaled(tenths, 10), "width",
                     json_sprintf("%.1f", (double)tenths * scale / 10));
}

/* The frame leaves the threat out, since a far one would crowd the points into a corner. */
static void put_plot(json_t *run) {
    const json_t *points = json_object_get(run, "points"), *unit = json_object_get(run, "position"),
                 *threat = json_object_get(run, "threat_position");
    plot_frame frame = {0};
    json_t *it;
    size_t i;
    bool beyond = false;
    frame_include(&frame, unit);
    json_array_foreach (points, i, it)
        frame_include(&frame, json_object_get(it, "location"));
    double extent = MAX(frame.high[0] - frame.low[0], frame.high[1] - frame.low[1]);
    frame.scale = (PLOT_SIZE - 2 * PLOT_MARGIN) / MAX(extent, 1.0);
    json_array_foreach (points, i, it) {
        json_put(it, "plotted", frame_place(&frame, json_object_get(it, "location"), &beyond));
    }
    json_put(run, "unit_plotted", frame_place(&frame, unit, &beyond));
    json_put(run, "threat_plotted", frame_place(&frame, threat, &beyond));
    json_put(run, "threat_beyond", json_boolean(beyond));
    json_put(run, "scale_bar", describe_scale_bar(frame.scale));
}

static int64_t standing(const json_t *it) {
    const json_t *rank = json_object_get(it, "rank");
    return json_is_integer(rank) ? json_integer_value(rank) : INT64_MAX;
}

/* The points, best first and numbered from 1, each with its `measures` in the funnel's order. */
static void put_ranking(json_t *run) {
    json_t *ranked = json_array(), *it, *test;
    size_t i, j;
    json_array_foreach (json_object_get(run, "points"), i, it) {
        size_t at = json_array_size(ranked);
        while (at && standing(json_array_get(ranked, at - 1)) > standing(it))
            at--;
        json_array_insert(ranked, at, it);
    }
    json_array_foreach (ranked, i, it) {
        json_t *measures = json_array();
        json_array_foreach (json_object_get(run, "steps"), j, test) {
            json_t *number = json_object_get(test, "number");
            size_t index = (size_t)json_integer_value(number);
            json_array_append_new(
                measures,
                json_pack("{sO sO sb}", "raw", json_array_get(json_object_get(it, "raw"), index),
                          "score", json_array_get(json_object_get(it, "scores"), index), "failed",
                          json_equal(json_object_get(it, "removed_by"), number)));
        }
        json_put(it, "measures", measures);
        json_put(it, "ordinal", json_integer((json_int_t)i + 1));
    }
    json_put(run, "ranked", ranked);
}

status model_query_run(const page *page) {
    json_t *run;
    TRY(page_put_world(page, page->id));
    TRY(history_query_run(page->db, page->id, page->tick, &run, page->error));
    json_put(page->model, "query_run", run);
    json_object_set(page->model, "view_tick", json_object_get(run, "tick"));
    put_funnel(run);
    put_plot(run);
    put_ranking(run);
    return STATUS_OK;
}
