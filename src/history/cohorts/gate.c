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

static int64_t matches_of(const json_t *figure) {
    return json_integer_at(figure, "matches");
}

static void check_figure(json_t *checks, const watched_figure *watched, const json_t *baseline) {
    const char *verdict = json_text_at(watched->figure, "verdict"),
               *leaning = json_text_at(watched->figure, "leaning"),
               *missing = json_text_at(watched->figure, "missing");
    int64_t own = matches_of(watched->figure), before = matches_of(watched->baseline);
    if (text_equal(verdict, "missing")) {
        add_check(checks, watched->cohort, watched->name, false,
                  json_sprintf("only %" PRId64 " of %" PRId64 " matches have it, against %" PRId64
                               " of %" PRId64 "%s%s",
                               own, matches_of(watched->cohort), before, matches_of(baseline),
                               missing ? ": " : "", missing ? missing : ""));
    } else if (own && !before) {
        add_check(
            checks, watched->cohort, watched->name, true,
            json_sprintf("%.7g, and the baseline has none to compare", value_of(watched->figure)));
    } else if (own) {
        bool undirected = verdict && !json_given(watched->figure, "better");
        add_check(checks, watched->cohort, watched->name,
                  !undirected && !text_equal(verdict, "worse"),
                  json_sprintf("%.7g against %.7g: %s%s%s", value_of(watched->figure),
                               value_of(watched->baseline),
                               verdict   ? verdict
                               : leaning ? leaning
                                         : "no difference is shown",
                               leaning && !verdict ? " perhaps, but that isn't settled" : "",
                               undirected ? ", and it isn't known which way is better" : ""));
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
        add_check(checks, cohort, json_string_value(name), false,
                  json_sprintf("in %" PRId64 " of %" PRId64 " matches, against none of %" PRId64
                               ". Worst in world %" PRId64 " at tick %" PRId64 ": %s",
                               json_integer_at(problem, "matches"), matches_of(cohort),
                               matches_of(baseline), json_integer_at(worst, "world_id"),
                               json_integer_at(worst, "worst_tick"),
                               json_text_at(worst, "summary")));
        json_decref(name);
    }
    if (json_array_size(checks) == before)
        add_check(checks, cohort, "new problems", true,
                  unsettled
                      ? json_sprintf("none is settled, but %zu that the baseline lacks %s seen",
                                     unsettled, unsettled == 1 ? "was" : "were")
                      : json_string("none that the baseline lacks was seen"));
}

/* Whether even samples that fell wholly apart could be chance. The smaller one is what counts. */
static bool are_too_few(int64_t own, int64_t before, double needed_p) {
    return apart_p(MIN(own, before), MIN(own, before)) > needed_p;
}

static json_t *doubt_cohort(const json_t *cohort, const json_t *baseline, double needed_p) {
    const char *value = json_text_at(cohort, "value");
    int64_t own = matches_of(cohort), before = matches_of(baseline),
            own_whole = own - json_integer_at(cohort, "begun_late"),
            before_whole = before - json_integer_at(baseline, "begun_late");
    if (!json_number_value(json_object_get(cohort, "hours")))
        return json_sprintf("no time was played in \"%s\"", value);
    if (cohort == baseline || !are_too_few(own_whole, before_whole, needed_p))
        return NULL;
    bool late = !are_too_few(own, before, needed_p);
    return json_sprintf("\"%s\" has %" PRId64 " and the baseline %" PRId64
                        " %s, which are too few to settle anything",
                        value, late ? own_whole : own, late ? before_whole : before,
                        late ? "matches that are recorded from their first ticks"
                             : "independent matches");
}

static json_t *doubt_figure(const watched_figure *watched, double needed_p) {
    int64_t own = matches_of(watched->figure), before = matches_of(watched->baseline);
    const char *missing =
        json_text_at(own < before ? watched->figure : watched->baseline, "missing");
    if ((own && !before) || !are_too_few(own, before, needed_p))
        return NULL;
    return json_sprintf("%" PRId64 " matches of \"%s\" and %" PRId64
                        " of the baseline have \"%s\"%s%s%s, "
                        "which are too few; `ignore` leaves it out",
                        own, json_text_at(watched->cohort, "value"), before, watched->name,
                        missing ? " (in others, " : "", missing ? missing : "", missing ? ")" : "");
}

/* Why a pass would mean nothing, or NULL. */
static json_t *find_doubt(const gate *gate, const json_t *answer, const json_t *baseline,
                          double needed_p) {
    const json_t *items = json_object_get(answer, "items"), *each;
    json_t *doubt = NULL;
    size_t i;
    if (json_array_size(items) < 2)
        return json_string("there is only one cohort");
    if (json_array_size(json_object_get(answer, "unread")))
        return json_string("some worlds haven't been read to their ends");
    json_array_foreach (items, i, each)
        doubt = doubt ? doubt : doubt_cohort(each, baseline, needed_p);
    EACH (watched, *gate)
        doubt = doubt ? doubt : doubt_figure(watched, needed_p);
    return doubt;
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
    json_t *doubt = failed ? NULL : find_doubt(gate, answer, baseline, needed_p);
    return json_pack("{ss so? so}", "result",
                     failed  ? "failed"
                     : doubt ? "undecided"
                             : "passed",
                     "reason", doubt, "checks", checks);
}
