#include "history/cohorts/gate.h"

#include "base/names.h"
#include "format/json_text.h"
#include "history/cohorts/distributions.h"

#include <inttypes.h>

static double value_of(const json_t *figure) {
    return json_number_value(json_object_get(figure, "value"));
}

static void add_check(json_t *checks, const json_t *cohort, const char *name, bool passed,
                      json_t *summary) {
    json_array_append_new(checks,
                          json_pack("{so sb so}", "name",
                                    json_sprintf("%s: %s", json_text_at(cohort, "value"), name),
                                    "passed", passed, "summary", summary));
}

static void check_figure(json_t *checks, const watched_figure *watched, const json_t *baseline) {
    const char *verdict = json_text_at(watched->figure, "verdict"),
               *leaning = json_text_at(watched->figure, "leaning");
    int64_t own = json_integer_at(watched->figure, "worlds"),
            before = json_integer_at(watched->baseline, "worlds");
    if (!own || text_equal(verdict, "missing")) {
        add_check(checks, watched->cohort, watched->name, false,
                  json_sprintf("only %" PRId64 " of %" PRId64 " worlds have it, against %" PRId64
                               " of %" PRId64,
                               own, json_integer_at(watched->cohort, "worlds"), before,
                               json_integer_at(baseline, "worlds")));
    } else if (!before) {
        add_check(
            checks, watched->cohort, watched->name, true,
            json_sprintf("%.6g, and the baseline has none to compare", value_of(watched->figure)));
    } else {
        bool undirected = verdict && !json_given(watched->figure, "better");
        add_check(checks, watched->cohort, watched->name,
                  !undirected && !text_equal(verdict, "worse"),
                  json_sprintf("%.6g against %.6g: %s%s%s", value_of(watched->figure),
                               value_of(watched->baseline),
                               verdict   ? verdict
                               : leaning ? leaning
                                         : "no difference is shown",
                               leaning && !verdict ? " perhaps, but that isn't settled" : "",
                               undirected ? ", and nothing says which way is better" : ""));
    }
}

static void check_problems(json_t *checks, const json_t *cohort, const json_t *baseline) {
    size_t i, before = json_array_size(checks), unsettled = 0;
    const json_t *problem;
    json_array_foreach (json_object_get(cohort, "problems"), i, problem) {
        const json_t *worst = json_object_get(problem, "worst");
        unsettled += text_equal(json_text_at(problem, "leaning"), "new");
        if (!text_equal(json_text_at(problem, "verdict"), "new"))
            continue;
        json_t *name = json_sprintf("new problem %s (%s)", json_text_at(problem, "key"),
                                    json_text_at(problem, "kind"));
        add_check(
            checks, cohort, json_string_value(name), false,
            json_sprintf("in %" PRId64 " of %" PRId64 " worlds, against none of %" PRId64
                         ". Worst in world %" PRId64 " at tick %" PRId64 ": %s",
                         json_integer_at(problem, "world_count"), json_integer_at(cohort, "worlds"),
                         json_integer_at(baseline, "worlds"), json_integer_at(worst, "world_id"),
                         json_integer_at(worst, "worst_tick"), json_text_at(worst, "summary")));
        json_decref(name);
    }
    if (json_array_size(checks) == before)
        add_check(checks, cohort, "new problems", true,
                  unsettled
                      ? json_sprintf("none is settled, but %zu that the baseline lacks %s seen",
                                     unsettled, unsettled == 1 ? "was" : "were")
                      : json_string("none that the baseline lacks was seen"));
}

/* Why a pass would mean nothing, or NULL. */
static json_t *find_doubt(const json_t *answer, const json_t *baseline, double needed_p) {
    const json_t *items = json_object_get(answer, "items"), *each;
    int64_t before = json_integer_at(baseline, "worlds");
    size_t i;
    if (json_array_size(items) < 2)
        return json_string("there is only one cohort");
    if (json_array_size(json_object_get(answer, "unread")))
        return json_string("some worlds haven't been read to their ends");
    json_array_foreach (items, i, each) {
        int64_t own = json_integer_at(each, "worlds");
        if (!json_number_value(json_object_get(each, "hours")))
            return json_sprintf("no time was played in \"%s\"", json_text_at(each, "value"));
        if (each != baseline && fisher_p((tally){own, own}, (tally){0, before}) > needed_p)
            return json_sprintf("%" PRId64 " worlds of \"%s\" against %" PRId64
                                " are too few to settle even a problem that is new in every one",
                                own, json_text_at(each, "value"), before);
    }
    return NULL;
}

json_t *gate_judge(const gate *gate, const json_t *answer, const json_t *baseline,
                   double needed_p) {
    json_t *checks = json_array();
    const json_t *each;
    size_t i;
    EACH (watched, *gate)
        check_figure(checks, watched, baseline);
    json_array_foreach (json_object_get(answer, "items"), i, each)
        if (each != baseline)
            check_problems(checks, each, baseline);
    bool failed = false;
    json_array_foreach (checks, i, each)
        failed |= json_is_false(json_object_get(each, "passed"));
    json_t *doubt = failed ? NULL : find_doubt(answer, baseline, needed_p);
    return json_pack("{ss so? so}", "result",
                     failed  ? "failed"
                     : doubt ? "undecided"
                             : "passed",
                     "reason", doubt, "checks", checks);
}
