/* A unit's timeline. Places along it are percentages, so that the picture fills any width without
 * stretching its text. A tick is drawn from its own number to the next. */
#include "history/state/timeline.h"
#include "report/models.h"

#include <inttypes.h>

enum {
    DEFAULT_TICKS = 400,
    FEWEST_TICKS = 10,
    SPANS_A_LANE = 450,
    SPAN_ROWS = 50,
    ACTOR_ROWS = 240,
    AXIS_MARKS = 8, /* at most */
};
static const double thinnest_percent = 0.15, labelled_percent = 3.5;

static int64_t width_of(tick_range range) {
    return range.to - range.from + 1;
}

/* That many ticks from `from`, moved and then cut to lie within `whole`. */
static tick_range fit(int64_t from, int64_t width, tick_range whole) {
    from = MAX(MIN(from, whole.to - width + 1), whole.from);
    return (tick_range){from, MIN(from + width - 1, whole.to)};
}

static double percent_at(tick_range view, int64_t tick) {
    int64_t within = MAX(MIN(tick, view.to + 1), view.from);
    return 100.0 * (double)(within - view.from) / (double)width_of(view);
}

static json_t *json_percent(double percent) {
    return json_sprintf("%.3f%%", percent);
}

static void place_span(json_t *span, tick_range view) {
    const json_t *ended = json_object_get(span, "end_tick");
    int64_t start = json_integer_at(span, "start_tick"),
            end = json_is_null(ended) ? view.to + 1 : json_integer_value(ended);
    double left = percent_at(view, start), width = percent_at(view, end) - left;
    json_put(span, "x", json_percent(left));
    json_put(span, "width", json_percent(MAX(width, thinnest_percent)));
    json_put(span, "labelled", json_boolean(width >= labelled_percent));
    json_put(span, "ticks", json_is_null(ended) ? json_null() : json_integer(end - start));
}

/* Links go to the first tick of a span that the world has. But at the start of an idle span, why
 * would tell of the assignment that had just ended, so that is asked of its last. */
static void put_link_ticks(json_t *span, tick_range view, tick_range whole) {
    const json_t *ended = json_object_get(span, "end_tick");
    int64_t first = MAX(json_integer_at(span, "start_tick"), whole.from),
            last = json_is_null(ended) ? view.to : json_integer_value(ended) - 1;
    json_put(span, "seen_tick", json_integer(first));
    json_put(span, "why_tick",
             json_integer(text_equal(json_text_at(span, "kind"), "idle") ? last : first));
}

/* The least of 1, 2, 5, 10, 20 and so on that gives few enough marks. */
static int64_t axis_step(int64_t width) {
    static const int multiples[] = {1, 2, 5};
    for (int64_t power = 1;; power *= 10)
        for (size_t i = 0; i < COUNT_OF(multiples); i++)
            if (power * multiples[i] * AXIS_MARKS >= width)
                return power * multiples[i];
}

static json_t *json_clock(int64_t time_us) {
    int64_t tenths = time_us / 100000, seconds = tenths / 10;
    if (seconds >= 3600)
        return json_sprintf("%" PRId64 ":%02d:%02d.%d", seconds / 3600, (int)(seconds / 60 % 60),
                            (int)(seconds % 60), (int)(tenths % 10));
    return json_sprintf("%d:%02d.%d", (int)(seconds / 60), (int)(seconds % 60), (int)(tenths % 10));
}

static status put_axis(const page *page, tick_range view) {
    json_t *marks = json_array();
    json_put(page->model, "axis", marks);
    int64_t step = axis_step(width_of(view));
    for (int64_t tick = (view.from + step - 1) / step * step; tick <= view.to; tick += step) {
        int64_t time_us = 0;
        TRY(database_integer(page->db, "get_tick", CELLS(int_cell(page->id), int_cell(tick)),
                             &time_us, page->error));
        double x = percent_at(view, tick);
        json_array_append_new(marks, json_pack("{sI so so sb}", "tick", (json_int_t)tick, "clock",
                                               json_clock(time_us), "x", json_percent(x),
                                               "labelled", x < 100 - 2 * labelled_percent));
    }
    return STATUS_OK;
}

/* A link to another range, unless it is the one in view. */
static void put_move(const page *page, const char *key, tick_range view, tick_range moved) {
    if (moved.from != view.from || moved.to != view.to)
        json_put(page->model, key,
                 json_pack("{sI sI}", "from", (json_int_t)moved.from, "to", (json_int_t)moved.to));
}

static void put_moves(const page *page, tick_range view, tick_range whole, int64_t centre) {
    int64_t width = width_of(view), narrow = MIN(MAX(width / 2, FEWEST_TICKS), width),
            wide = MIN(width * 2, TIMELINE_TICKS_MAX);
    put_move(page, "earlier", view, fit(view.from - width, width, whole));
    put_move(page, "later", view, fit(view.to + 1, width, whole));
    put_move(page, "zoom_in", view, fit(centre - narrow / 2, narrow, view));
    put_move(page, "zoom_out", view, fit(view.from - (wide - width) / 2, wide, whole));
    put_move(page, "latest", view, fit(whole.to, width, whole));
}

static status read_range(const page *page, int64_t tick, tick_range whole, tick_range *out) {
    int64_t from = -1, to = -1;
    TRY(page_number(page, "from", &from));
    TRY(page_number(page, "to", &to));
    if (from < 0 && to < 0)
        *out = fit(tick - DEFAULT_TICKS / 2, DEFAULT_TICKS, whole);
    else
        *out = (tick_range){from < 0 ? to - DEFAULT_TICKS + 1 : from,
                            to < 0 ? from + DEFAULT_TICKS - 1 : to};
    return STATUS_OK;
}

static status put_timeline(const page *page, const char *unit, int64_t tick, bool marked) {
    const json_t *world = json_object_get(page->model, "world");
    tick_range view,
        whole = {json_integer_at(world, "first_tick"), json_integer_at(world, "recorded_tick")};
    json_t *timeline, *span;
    TRY(read_range(page, tick, whole, &view));
    TRY(history_timeline(page->db,
                         (timeline_question){page->id, unit, view.from, view.to, SPANS_A_LANE},
                         &timeline, page->error));
    json_put(page->model, "timeline", timeline);
    view = (tick_range){json_integer_at(timeline, "from"), json_integer_at(timeline, "to")};
    size_t i;
    json_array_foreach (json_object_get(timeline, "items"), i, span) {
        place_span(span, view);
        put_link_ticks(span, view, whole);
    }
    bool in_view = tick >= view.from && tick <= view.to;
    if (marked && in_view)
        json_put(page->model, "marker", json_percent(percent_at(view, tick)));
    int64_t centre = marked && in_view ? tick : view.from + width_of(view) / 2;
    json_put(page->model, "view_tick", json_integer(in_view ? tick : centre));
    put_moves(page, view, whole, centre);
    TRY(put_axis(page, view));
    return page_put_slice(page, "spans", json_object_get(timeline, "items"), SPAN_ROWS);
}

static status put_choices(const page *page, int64_t tick) {
    json_t *state;
    state_request request = {page->id, tick, .only = "actors", .page_rows = ACTOR_ROWS};
    TRY(page_read_state(page, request, (const char *const[]){"actors", NULL}, &state));
    json_put(page->model, "view_tick", json_integer(tick));
    status status = page_put_slice(page, "actors", json_object_get(state, "actors"), ACTOR_ROWS);
    json_decref(state);
    return status;
}

status model_timeline(const page *page) {
    const char *unit;
    int64_t tick;
    TRY(page_name(page, "unit", &unit));
    TRY(page_asked_tick(page, &tick));
    TRY(page_put_world(page, page->id));
    bool marked = page_parameter(page, "tick") || page_parameter(page, "at");
    json_put(page->model, "wanted_unit", json_text(unit));
    json_put(page->model, "marked_tick", marked ? json_integer(tick) : json_null());
    return unit ? put_timeline(page, unit, tick, marked) : put_choices(page, tick);
}
