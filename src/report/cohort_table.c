#include "report/cohort_table.h"

#include "base/names.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    char text[48];
} printed;

static double number_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* To three significant digits, but with all of a large number's. */
static printed print_number(double value, bool percent, bool with_sign) {
    printed out = {"?"};
    value *= percent ? 100 : 1;
    if (!isnan(value))
        snprintf(out.text, sizeof out.text,
                 fabs(value) >= 999.5 && fabs(value) < 1e15 ? "%s%.0f" : "%s%.3g",
                 with_sign && value > 0 ? "+" : "", value + 0.0);
    return out;
}

static json_t *print_interval(const json_t *figure, bool percent, bool with_sign) {
    double low = number_at(figure, "low"), high = number_at(figure, "high");
    if (isnan(low) || isnan(high))
        return json_string("");
    return json_sprintf("%s to %s%s", print_number(low, percent, with_sign).text,
                        print_number(high, percent, with_sign).text,
                        percent && !with_sign ? "%" : "");
}

static json_t *print_change(const json_t *difference, bool percent) {
    if (!difference)
        return json_string("");
    json_t *interval = print_interval(difference, percent, true);
    bool has = json_string_length(interval);
    json_t *text = json_sprintf(
        "%s%s%s%s%s", print_number(number_at(difference, "value"), percent, true).text,
        percent ? " points" : "", has ? " (" : "", json_string_value(interval), has ? ")" : "");
    json_decref(interval);
    return text;
}

/* `judged` has the verdict. */
static json_t *make_row(const json_t *cohort, const json_t *figure, const json_t *judged,
                        bool percent) {
    const char *verdict = json_text_at(judged, "verdict"),
               *leaning = json_text_at(judged, "leaning");
    double value = number_at(figure, "value");
    int64_t worlds = json_integer_at(figure, "matches"), all = json_integer_at(cohort, "matches");
    return json_pack(
        "{sO so so so so sb ss? so? sO?}", "cohort", json_object_get(cohort, "value"), "value",
        isnan(value)
            ? json_string("none")
            : json_sprintf("%s%s", print_number(value, percent, false).text, percent ? "%" : ""),
        "interval", print_interval(figure, percent, false), "change",
        print_change(json_given(figure, "difference"), percent), "mark",
        verdict ? json_string(verdict)
        : leaning
            ? json_sprintf("%s? not settled", leaning)
            : json_string(json_is_true(json_object_get(cohort, "baseline")) ? "baseline" : ""),
        "settled", verdict != NULL, "word", verdict ? verdict : leaning, "seen",
        figure && worlds < all ? json_sprintf("in %" PRId64 " of %" PRId64, worlds, all) : NULL,
        "figure", figure);
}

/* Replaces each row's `figure` with its place among them all. */
static void place_rows(json_t *rows) {
    static const char *const ends[] = {"low", "high", "value"};
    double least = INFINITY, most = -INFINITY;
    json_t *row;
    size_t i;
    json_array_foreach (rows, i, row) {
        for (size_t k = 0; k < COUNT_OF(ends); k++) {
            least = fmin(least, number_at(json_object_get(row, "figure"), ends[k]));
            most = fmax(most, number_at(json_object_get(row, "figure"), ends[k]));
        }
    }
    json_array_foreach (rows, i, row) {
        double at[COUNT_OF(ends)];
        for (size_t k = 0; k < COUNT_OF(ends); k++) {
            double end = number_at(json_object_get(row, "figure"), ends[k]);
            at[k] = most > least ? round(3 + 94 * (end - least) / (most - least)) : 50 + 0 * end;
        }
        if (!isnan(at[2]))
            json_put(row, "at", json_integer((json_int_t)at[2]));
        if (!isnan(at[1] - at[0]))
            json_object_update_new(
                row, json_pack("{si si}", "from", (int)at[0], "width", (int)(at[1] - at[0])));
        json_object_del(row, "figure");
    }
}

static const json_t *figure_at(const json_t *cohort, const char *const path[3]) {
    for (int i = 0; i < 3 && path[i]; i++)
        cohort = json_object_get(cohort, path[i]);
    return cohort;
}

/* Takes `title`. A share that is alike in every cohort, such as that of each map, is left out. */
static void add_figure(json_t *figures, const json_t *items, json_t *title, bool percent,
                       const char *const path[3]) {
    json_t *rows = json_array(), *cohort;
    const json_t *first = figure_at(json_array_get(items, 0), path);
    bool telling = !path[2] || json_array_size(items) == 1 || json_given(first, "better");
    const json_t *missing = NULL;
    size_t i;
    json_array_foreach (items, i, cohort) {
        const json_t *figure = figure_at(cohort, path);
        if (!missing && !json_given(figure, "value"))
            missing = json_object_get(figure, "missing");
        telling |= !json_equal(json_object_get(figure, "value"), json_object_get(first, "value"));
        json_array_append_new(rows, make_row(cohort, figure, figure, percent));
    }
    place_rows(rows);
    json_t *made = json_pack("{so sO? sO? so}", "title", title, "missing", missing, "better",
                             json_object_get(first, "better"), "rows", rows);
    if (telling)
        json_array_append(figures, made);
    json_decref(made);
}

static json_t *list_figures(const json_t *items) {
    json_t *figures = json_array(), *first = json_array_get(items, 0), *values, *figure;
    const char *name, *value;
    json_object_foreach (json_object_get(first, "outcomes"), name, figure)
        add_figure(figures, items, json_string(name), false, (const char *[3]){"outcomes", name});
    json_object_foreach (json_object_get(first, "shares"), name, values)
        json_object_foreach (values, value, figure)
            add_figure(figures, items, json_sprintf("%s=%s", name, value), true,
                       (const char *[3]){"shares", name, value});
    add_figure(figures, items, json_string("unfinished"), true,
               (const char *[3]){"unfinished_share"});
    add_figure(figures, items, json_string("idle share"), true, (const char *[3]){"idle_share"});
    add_figure(figures, items, json_string("switches per hour"), false,
               (const char *[3]){"switches_per_hour"});
    json_object_foreach (json_object_get(first, "commands"), name, figure)
        add_figure(figures, items, json_sprintf("commands %s", name), true,
                   (const char *[3]){"commands", name});
    return figures;
}

static int rank_of(const json_t *problem) {
    static const char *const order[] = {"new", "worse", "gone", "better"};
    for (int i = 0; i < 4; i++) {
        if (text_equal(json_text_at(problem, "verdict"), order[i]))
            return i;
        if (text_equal(json_text_at(problem, "leaning"), order[i]))
            return 4 + i;
    }
    return 8;
}

/* A problem is told as it is in the cohort where it changed most, or else where it was worst. */
static void add_sighting(json_t *by_key, const json_t *cohort, const json_t *problem) {
    const char *key = json_text_at(problem, "key");
    json_t *known = json_object_get(by_key, key), *row;
    if (!known)
        json_put(by_key, key, known = json_pack("{s[] si}", "rows", "rank", 9));
    double harm = number_at(json_object_get(problem, "worst"), "harm");
    int rank = rank_of(problem);
    if (rank < json_integer_at(known, "rank") ||
        (rank == json_integer_at(known, "rank") &&
         harm > number_at(json_object_get(known, "worst"), "harm"))) {
        json_object_update(known, (json_t *)problem);
        json_put(known, "rank", json_integer(rank));
    }
    row = make_row(cohort, json_object_get(problem, "harm_per_hour"), problem, false);
    json_put(row, "seen",
             json_sprintf("in %" PRId64 " of %" PRId64, json_integer_at(problem, "matches"),
                          json_integer_at(cohort, "matches")));
    json_array_append_new(json_object_get(known, "rows"), row);
}

static json_t *list_problems(const json_t *items) {
    json_t *by_key = json_object(), *problems = json_array(), *cohort, *problem;
    const char *key;
    size_t i, k;
    json_array_foreach (items, i, cohort)
        json_array_foreach (json_object_get(cohort, "problems"), k, problem)
            add_sighting(by_key, cohort, problem);
    for (int rank = 0; rank <= 8; rank++) {
        json_object_foreach (by_key, key, problem) {
            if (json_integer_at(problem, "rank") != rank)
                continue;
            place_rows(json_object_get(problem, "rows"));
            json_array_append(problems, problem);
        }
    }
    json_decref(by_key);
    return problems;
}

json_t *cohort_table(const json_t *cohorts) {
    const json_t *items = json_object_get(cohorts, "items");
    return json_pack("{so so}", "figures", list_figures(items), "problems", list_problems(items));
}
