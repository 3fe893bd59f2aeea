/* All series share one axis, which is linear in ticks and labelled in simulated time. A series is
 * drawn in a box whose units are ticks and its own values, which the browser stretches to fit; text
 * and marks are placed by percentages, so they keep their size at any width. */
#include "report/plot.h"

#include <math.h>

enum {
    AXIS_STEPS_MAX = 8,
    MARK_PLACES = 80, /* across the plots; marks that share a place are drawn as one */
};

typedef struct {
    const json_t *buckets;
    int64_t from, ticks;
} plot_frame;

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static json_t *percent(const plot_frame *frame, double ticks) {
    return json_scaled((int64_t)(ticks * 100000 / (double)frame->ticks + 0.5), 1000);
}

/* The least round number that is at least `value`, and whose half is whole. */
static int64_t round_top(double value) {
    static const int64_t steps[] = {2, 4, 6, 8, 10};
    for (int64_t scale = 1;; scale *= 10)
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            if ((double)(steps[i] * scale) >= value)
                return steps[i] * scale;
}

/* A level is a mean in each bucket, so its peak is in a field of its own. */
static json_t *plot_series(const plot_frame *frame, const char *key, const char *peak_key) {
    json_t *steps = json_array();
    double peak = 0, sum = 0, weighted = 0;
    for (size_t i = 0; i < json_array_size(frame->buckets); i++) {
        const json_t *bucket = json_array_get(frame->buckets, i);
        int64_t ticks = json_integer_at(bucket, "to") + 1 - json_integer_at(bucket, "from");
        double value = number_at(bucket, key), most = number_at(bucket, peak_key ? peak_key : key);
        json_array_append_new(steps, json_pack("{sf sf sI}", "value", value, "most", most, "ticks",
                                               (json_int_t)ticks));
        peak = MAX(peak, most);
        sum += value;
        weighted += value * (double)ticks;
    }
    int64_t top = round_top(peak);
    return json_pack("{so sI sI sI so sI sb sb}", "steps", steps, "top", (json_int_t)top, "half",
                     (json_int_t)(top / 2), "total", (json_int_t)sum, "mean",
                     json_scaled((int64_t)(weighted * 10 / (double)frame->ticks + 0.5), 10), "peak",
                     (json_int_t)peak, "flat", peak == 0, "level", peak_key != NULL);
}

static json_t *plot_buckets(const plot_frame *frame) {
    json_t *columns = json_array();
    for (size_t i = 0; i < json_array_size(frame->buckets); i++) {
        json_t *column = json_copy(json_array_get(frame->buckets, i));
        int64_t from = json_integer_at(column, "from"), to = json_integer_at(column, "to");
        json_put(column, "x", percent(frame, (double)(from - frame->from)));
        json_put(column, "width", percent(frame, (double)(to + 1 - from)));
        json_array_append_new(columns, column);
    }
    return columns;
}

static double axis_step(double seconds) {
    static const double steps[] = {0.1, 0.2, 0.5, 1,   2,   5,   10,   15,
                                   30,  60,  120, 300, 600, 900, 1800, 3600};
    double step = 0;
    for (size_t i = 0; step * AXIS_STEPS_MAX < seconds || step == 0; i++)
        step = i < COUNT_OF(steps) ? steps[i] : step * 2;
    return step;
}

/* Round times, each at the tick that it falls on if the ticks of its bucket are alike. */
static json_t *plot_axis(const plot_frame *frame) {
    size_t count = json_array_size(frame->buckets), at = 0;
    const json_t *first = json_array_get(frame->buckets, 0);
    double start = number_at(first, "time"),
           end = number_at(json_array_get(frame->buckets, count - 1), "time"),
           step = axis_step(end - start);
    json_t *labels = json_array();
    for (int i = 0; i <= AXIS_STEPS_MAX; i++) {
        double time = (i - floor(-start / step)) * step;
        if (time > end + step / 1000)
            break;
        while (at + 2 < count && number_at(json_array_get(frame->buckets, at + 1), "time") <= time)
            at++;
        const json_t *bucket = json_array_get(frame->buckets, at),
                     *next = json_array_get(frame->buckets, at + 1);
        double span = number_at(next, "time") - number_at(bucket, "time"),
               share = span > 0 ? (time - number_at(bucket, "time")) / span : 0,
               ticks = number_at(bucket, "to") + 1 - number_at(bucket, "from");
        int64_t tick =
            json_integer_at(bucket, "from") + (int64_t)(MIN(MAX(share, 0), 1) * ticks + 0.5);
        json_array_append_new(labels, json_pack("{so sf sI sb}", "x",
                                                percent(frame, (double)(tick - frame->from)),
                                                "time", time, "tick", (json_int_t)tick, "at_edge",
                                                (tick - frame->from) * 100 > frame->ticks * 95));
    }
    return labels;
}

/* The first row in each place, with how many `more` are there. The first of all is drawn on top. */
static json_t *plot_marks(const plot_frame *frame, const json_t *rows, const char *tick_key) {
    json_t *marks = json_array(), *places[MARK_PLACES] = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        int64_t offset =
            MIN(MAX(json_integer_at(row, tick_key) - frame->from, 0), frame->ticks - 1);
        json_t **mark = &places[offset * MARK_PLACES / frame->ticks];
        if (*mark) {
            json_put(*mark, "more", json_integer(json_integer_at(*mark, "more") + 1));
            continue;
        }
        *mark = json_copy(row);
        json_put(*mark, "x", percent(frame, (double)offset + 0.5));
        json_array_insert_new(marks, 0, *mark);
    }
    return marks;
}

json_t *plot_digest(const json_t *digest) {
    static const char *const keys[][2] = {{"assignments", "peak_assignments"},
                                          {"idle_units", "peak_idle_units"},
                                          {"switches"},
                                          {"succeeded"},
                                          {"failed"},
                                          {"canceled"}};
    const json_t *trends = json_object_get(digest, "trends");
    plot_frame frame = {json_object_get(trends, "items"), json_integer_at(trends, "from")};
    frame.ticks = json_integer_at(trends, "to") + 1 - frame.from;
    if (json_array_size(frame.buckets) < 2 || frame.ticks < 2)
        return NULL;
    json_t *series = json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_put(series, keys[i][0], plot_series(&frame, keys[i][0], keys[i][1]));
    const json_t *findings = json_object_get(json_object_get(digest, "findings"), "worst"),
                 *bookmarks = json_object_get(json_object_get(digest, "bookmarks"), "items");
    return json_pack("{sI so so so so so}", "ticks", (json_int_t)frame.ticks, "series", series,
                     "buckets", plot_buckets(&frame), "axis", plot_axis(&frame), "findings",
                     plot_marks(&frame, findings, "worst_tick"), "bookmarks",
                     plot_marks(&frame, bookmarks, "tick"));
}
