/* A cohort's problems, and the baseline's that it lacks. One that only a single side has is judged
 * by how many matches have it, and any other by its harm in an hour. */
#include "history/cohorts/distributions.h"
#include "history/cohorts/figures.h"
#include "history/findings/problem_tally.h"

#include <math.h>

enum {
    LISTED_MAX = 100
};

typedef struct {
    const series *own, *baseline; /* either may be NULL */
    claim presence;
} problem_pair;

static const series *either(const problem_pair *pair) {
    return pair->own ? pair->own : pair->baseline;
}

static void observe_problem(const figure *figure, const cohort *of, observation *out) {
    const series *found = records_find(&of->problems, figure->key);
    bool by_match = figure->scale == SCALE_YES_OR_NO;
    EACH_RECORD (const cohort_member, member, of->members)
        out[member->place].bottom = by_match ? 1 : member->hours;
    for (uint32_t i = 0; found && i < found->readings.count; i++) {
        const reading *read = &found->readings.items[i];
        out[read->member->place].top = by_match ? 1 : figure->better ? read->value : read->count;
    }
}

/* The p of a problem that so many matches have, all on one side. Only a whole one shows an absence.
 */
static double one_sided_p(int64_t some, const cohort *having, const cohort *lacking) {
    return some <= cohort_size(having)
               ? fisher_p((tally){some, cohort_size(having)}, (tally){0, lacking->whole_members})
               : 1;
}

/* One that both sides have claims nothing, but it might have fallen to one, so it takes its share.
 */
static claim claim_presence(const problem_pair *pair, const cohort *of, const cohort *baseline) {
    int64_t some = (pair->own ? pair->own->readings.count : 0) +
                   (pair->baseline ? pair->baseline->readings.count : 0);
    double as_new = one_sided_p(some, of, baseline), as_gone = one_sided_p(some, baseline, of);
    return (claim){!pair->baseline ? as_new
                   : !pair->own    ? as_gone
                                   : 1,
                   fmin(as_new, as_gone),
                   (pair->own ? pair->own->members : 0) +
                       (pair->baseline ? pair->baseline->members : 0),
                   .verdict = pair->own ? "new" : "gone", .always_leans = true};
}

/* Those that may be settled as new come first, so that none of them is left off. */
static int compare_pairs(const void *left, const void *right) {
    const problem_pair *a = left, *b = right;
    double ranks[2][3];
    for (int i = 0; i < 2; i++) {
        const problem_pair *pair = i ? b : a;
        ranks[i][0] = pair->own && pair->presence.p < 0.1 ? pair->presence.p : 1;
        ranks[i][1] = -either(pair)->total;
        ranks[i][2] = (double)either(pair)->key;
    }
    for (int i = 0; i < 3; i++)
        if (ranks[0][i] != ranks[1][i])
            return ranks[0][i] < ranks[1][i] ? -1 : 1;
    return 0;
}

static json_t *describe(figure_maker *maker, const cohort *of, problem_pair *pair) {
    static const char *const shared[] = {"kind",    "severity", "reason",  "session", "batch",
                                         "command", "setting",  "summary", "hint"};
    word key = either(pair)->key;
    json_t *worst = problem_moment_row(buffer_bytes(&either(pair)->worst));
    json_t *made = json_pack("{sO}", "key", json_object_get(worst, "problem"));
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        json_object_set(made, shared[i], json_object_get(worst, shared[i]));
    json_object_update_new(
        made,
        json_pack("{si so so so so sn sn}", "matches",
                  pair->own ? (int)pair->own->readings.count : 0, "share_of_matches",
                  figure_describe(maker, &(figure){observe_problem, SCALE_YES_OR_NO, key}, of),
                  "episodes_per_hour",
                  figure_describe(maker, &(figure){observe_problem, SCALE_RATE, key}, of),
                  "harm_per_hour",
                  figure_describe(
                      maker,
                      &(figure){observe_problem, SCALE_RATE, key, .better = BETTER_LOWER,
                                .family = pair->own && pair->baseline ? &maker->others : NULL},
                      of),
                  "worst", worst, "verdict", "leaning"));
    if (!pair->own || !pair->baseline)
        pair->presence.about = made;
    else if (json_given(json_object_get(made, "harm_per_hour"), "difference"))
        array_last(maker->others)->about = made;
    /* The verdict is the problem's. */
    json_object_del(json_object_get(made, "harm_per_hour"), "verdict");
    json_object_del(json_object_get(made, "harm_per_hour"), "leaning");
    return made;
}

json_t *cohort_problems(figure_maker *maker, const cohort *of) {
    const cohort *baseline = maker->set->baseline;
    ARRAY(problem_pair) pairs = {0};
    EACH_RECORD (series, each, of->problems)
        array_push(pairs, (problem_pair){each, records_find(&baseline->problems, each->key)});
    EACH_RECORD (series, each, baseline->problems)
        if (!records_find(&of->problems, each->key))
            array_push(pairs, (problem_pair){NULL, each});
    EACH (pair, pairs)
        pair->presence = of == baseline ? (claim){1} : claim_presence(pair, of, baseline);
    if (pairs.count)
        qsort(pairs.items, pairs.count, sizeof(problem_pair), compare_pairs);
    json_t *items = json_array();
    EACH (pair, pairs) {
        if (json_array_size(items) < LISTED_MAX)
            json_array_append_new(items, describe(maker, of, pair));
        pair->presence.test = key_of(of->key, pair->presence.test);
        if (of != baseline)
            array_push(maker->gated, pair->presence);
    }
    array_free(pairs);
    return json_pack("{so si}", "problems", items, "problem_count", (int)of->problems.all.count);
}
