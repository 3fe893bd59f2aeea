#include "history/cohorts/cohorts.h"

#include "history/cohorts/distributions.h"
#include "history/cohorts/figures.h"
#include "history/cohorts/gate.h"

enum {
    FEW_VALUES = 8,
    FIGURES_MAX = 1000,
};

typedef struct {
    figure figure;
    const char *name;    /* for `higher` and `lower` */
    const char *path[3]; /* to its place in a cohort's item */
    bool is_outcome, is_empty;
} listed_figure;

typedef struct {
    cohort_set set;
    figure_maker maker;
    ARRAY(listed_figure) figures;
    gate gate;
} comparison;

static void observe_outcome(const figure *figure, const cohort *of, observation *out) {
    const series *found = records_find(&of->outcomes, figure->key);
    for (uint32_t i = 0; found && i < found->readings.count; i++) {
        const reading *read = &found->readings.items[i];
        out[read->member->place] = (observation){read->value / read->count, 1};
    }
}

static void observe_label(const figure *figure, const cohort *of, observation *out) {
    EACH_RECORD (const cohort_member, member, of->members) {
        double some = 0, all = 0;
        EACH (labels, member->labels) {
            some += text_equal(json_text_at(*labels, figure->label), figure->value);
            all += json_object_get(*labels, figure->label) != NULL;
        }
        out[member->place] = (observation){all ? some / all : 0, all > 0};
    }
}

static void observe_unfinished(const figure *figure, const cohort *of, observation *out) {
    (void)figure;
    EACH_RECORD (const cohort_member, member, of->members)
        out[member->place] = (observation){(double)member->unfinished / member->labels.count, 1};
}

static void observe_activity(const figure *figure, const cohort *of, observation *out) {
    EACH_RECORD (const cohort_member, member, of->members) {
        const int64_t *counts = member->activity.counts;
        int64_t ended =
            counts[ACTIVITY_SUCCEEDED] + counts[ACTIVITY_FAILED] + counts[ACTIVITY_CANCELED];
        out[member->place] = (observation){
            (double)counts[figure->key],
            figure->key == ACTIVITY_SWITCHES
                ? (double)counts[ACTIVITY_TIME_US] / HOUR_US
                : (double)(figure->key == ACTIVITY_UNSELECTED ? counts[ACTIVITY_OFFERED] : ended)};
    }
}

static const listed_figure activity_figures[] = {
    {{observe_unfinished, SCALE_YES_OR_NO, .better = BETTER_LOWER},
     "unfinished_share",
     {"unfinished_share"}},
    {{observe_activity, SCALE_SHARE, ACTIVITY_UNSELECTED}, "idle_share", {"idle_share"}},
    {{observe_activity, SCALE_RATE, ACTIVITY_SWITCHES}, "switches_per_hour", {"switches_per_hour"}},
    {{observe_activity, SCALE_SHARE, ACTIVITY_SUCCEEDED},
     "commands.succeeded",
     {"commands", "succeeded"}},
    {{observe_activity, SCALE_SHARE, ACTIVITY_FAILED}, "commands.failed", {"commands", "failed"}},
    {{observe_activity, SCALE_SHARE, ACTIVITY_CANCELED},
     "commands.canceled",
     {"commands", "canceled"}},
};

static void count_world(json_t *all, json_t *labels) {
    const char *key;
    json_t *value;
    json_object_foreach (labels, key, value) {
        json_t *values = json_object_get(all, key);
        if (!values)
            json_put(all, key, values = json_object());
        json_t *count = json_object_get(values, json_string_value(value));
        if (count)
            json_integer_set(count, json_integer_value(count) + 1);
        else if (json_object_size(values) <= FEW_VALUES)
            json_put(values, json_string_value(value), json_integer(1));
    }
}

/* For each label, how many worlds have each value; but past a few values, no more are noted. */
static json_t *count_labels(const cohort_set *set) {
    json_t *all = json_object();
    EACH_RECORD (cohort, each, set->cohorts)
        EACH_RECORD (cohort_member, member, each->members)
            EACH (labels, member->labels)
                count_world(all, *labels);
    EACH (label, set->query->by)
        json_object_del(all, *label);
    json_object_del(all, SWEEP_LABEL);
    return all;
}

static const char *kept(comparison *all, const char *text) {
    return arena_text(&all->set.home, text, strlen(text));
}

static bool is_named(text_list names, const char *name) {
    EACH (each, names)
        if (text_equal(*each, name))
            return true;
    return false;
}

/* A label that no two worlds share is a name, and one that all share says nothing, unless it was
 * asked about. */
static void list_shares(comparison *all) {
    json_t *labels = count_labels(&all->set), *values, *count;
    const cohort_query *query = all->set.query;
    const char *label, *value;
    json_object_foreach (labels, label, values) {
        bool shared = false;
        json_object_foreach (values, value, count)
            shared |= json_integer_value(count) > 1;
        if (json_object_size(values) > FEW_VALUES)
            continue;
        json_object_foreach (values, value, count) {
            json_t *joined = json_sprintf("%s=%s", label, value);
            const char *name = kept(all, json_string_value(joined));
            figure share = {observe_label, SCALE_YES_OR_NO, 0, kept(all, label), kept(all, value)};
            json_decref(joined);
            if ((shared && json_object_size(values) > 1) || is_named(query->higher, name) ||
                is_named(query->lower, name))
                array_push(all->figures,
                           (listed_figure){share, name, {"shares", share.label, share.value}});
        }
    }
    json_decref(labels);
}

/* BETTER_UNSAID is for `ignore`. */
static status direct(comparison *all, text_list names, better_way better, error *error) {
    EACH (name, names) {
        nearest near = {.given = *name};
        bool known = false;
        if (better == BETTER_LOWER && is_named(all->set.query->higher, *name))
            return REFUSE(error, "bad_parameter", "\"%.128s\" can't be better both ways", *name);
        EACH (each, all->figures) {
            nearest_offer(&near, each->name);
            if (text_equal(each->name, *name)) {
                each->figure.better = better ? better : each->figure.better;
                each->figure.family = better ? &all->maker.gated : &all->maker.others;
                known = true;
            }
        }
        if (!known)
            return REFUSE(error, "bad_parameter", "%s: these worlds have no figure \"%.128s\"%s",
                          better ? better_words[better] : "ignore", *name, nearest_hint(&near));
    }
    return STATUS_OK;
}

static status list_figures(comparison *all, error *error) {
    EACH_RECORD (outcome_kind, kind, all->set.outcomes)
        array_push(all->figures, (listed_figure){{observe_outcome,
                                                  kind->is_number ? SCALE_NUMBER : SCALE_YES_OR_NO,
                                                  kind->key, .better = kind->better},
                                                 kind->name,
                                                 {"outcomes", kind->name},
                                                 true,
                                                 !kind->has_value});
    list_shares(all);
    for (size_t i = 0; i < COUNT_OF(activity_figures); i++)
        array_push(all->figures, activity_figures[i]);
    if (all->figures.count > FIGURES_MAX)
        return REFUSE(error, "too_many_groups",
                      "these worlds have %u outcomes and shares between them, and the limit is %d",
                      all->figures.count, FIGURES_MAX);
    EACH (each, all->figures)
        each->figure.family =
            each->is_outcome || each->figure.better ? &all->maker.gated : &all->maker.others;
    TRY(direct(all, all->set.query->higher, BETTER_HIGHER, error));
    TRY(direct(all, all->set.query->lower, BETTER_LOWER, error));
    return direct(all, all->set.query->ignore, BETTER_UNSAID, error);
}

/* Puts the value at a path, or without one, gives what is there. */
static json_t *at_path(json_t *item, const char *const path[3], json_t *value) {
    int depth = 0;
    for (; depth < 2 && path[depth + 1]; depth++) {
        if (!json_object_get(item, path[depth]))
            json_put(item, path[depth], json_object());
        item = json_object_get(item, path[depth]);
    }
    if (value)
        json_put(item, path[depth], value);
    return json_object_get(item, path[depth]);
}

/* A build whose lost matches crash before they report would else seem to win them all. */
static void claim_missing(comparison *all, json_t *own, const cohort *of, const json_t *baseline) {
    int64_t size = cohort_size(of), before = cohort_size(all->set.baseline);
    tally a = {size - json_integer_at(own, "matches"), size},
          b = {before - json_integer_at(baseline, "matches"), before};
    int64_t most = MIN(a.some + b.some, a.all);
    if (a.some + b.some)
        array_push(all->maker.gated,
                   (claim){a.some * b.all > b.some * a.all ? fisher_p(a, b) : 1,
                           fisher_p((tally){most, a.all}, (tally){a.some + b.some - most, b.all}),
                           0, own, "missing", .prevails = true});
}

static json_t *begin_cohort(const cohort_set *set, const cohort *of) {
    const cohort_member *first = of->members.all.items[0];
    json_t *labels = json_object();
    double hours = 0;
    json_int_t unfinished = 0;
    EACH (key, set->query->by)
        json_object_set(labels, *key, json_object_get(first->labels.items[0], *key));
    EACH_RECORD (const cohort_member, member, of->members) {
        hours += member->hours;
        unfinished += member->unfinished;
    }
    return json_pack("{ss so sb sI si sI sI sf sb s{} s{}}", "value", of->value, "labels", labels,
                     "baseline", of == set->baseline, "worlds", (json_int_t)of->worlds, "matches",
                     (int)cohort_size(of), "unfinished", unfinished, "begun_late",
                     (json_int_t)(cohort_size(of) - of->whole_members), "hours", hours, "paired",
                     cohort_is_paired(set, of), "outcomes", "shares");
}

static json_t *describe_cohort(comparison *all, const cohort *of, json_t *baseline) {
    json_t *item = begin_cohort(&all->set, of);
    EACH (each, all->figures) {
        json_t *made = at_path(item, each->path, figure_describe(&all->maker, &each->figure, of));
        const series *outcome =
            each->is_outcome ? records_find(&of->outcomes, each->figure.key) : NULL;
        if (outcome && outcome->missing)
            json_put(made, "missing", json_text(outcome->missing));
        if (!baseline || each->figure.family != &all->maker.gated)
            continue;
        const json_t *before = at_path(baseline, each->path, NULL);
        claim_missing(all, made, of, before);
        /* One that only other cohorts have is nothing to these two. One that none has is broken. */
        if (json_integer_at(made, "matches") || json_integer_at(before, "matches") ||
            each->is_empty)
            gate_watch(&all->gate, item, each->name, made, before);
    }
    json_object_update_new(item, cohort_problems(&all->maker, of));
    return item;
}

static json_t *describe(comparison *all) {
    const cohort_set *set = &all->set;
    json_t *items = json_array(), *by = json_array(),
           *baseline = describe_cohort(all, set->baseline, NULL);
    EACH (key, set->query->by)
        json_array_append_new(by, json_text(*key));
    EACH_RECORD (cohort, each, set->cohorts)
        json_array_append_new(items, each == set->baseline ? baseline
                                                           : describe_cohort(all, each, baseline));
    claims_settle(&all->maker.others);
    double needed_p = claims_settle(&all->maker.gated);
    json_t *whole = json_pack("{so so ss sI so}", "items", items, "by", by, "baseline",
                              set->baseline->value, "unlabelled", (json_int_t)set->unlabelled,
                              "unread", set->unread ? json_incref(set->unread) : json_array());
    json_put(whole, "gate", gate_judge(&all->gate, whole, baseline, needed_p));
    return whole;
}

status cohorts_read(database *db, const cohort_query *query, json_t **out, error *error) {
    comparison all = {.maker.set = &all.set};
    status status = cohort_set_read(db, query, &all.set, error);
    if (!status && !(status = list_figures(&all, error)))
        *out = describe(&all);
    figure_maker_free(&all.maker);
    array_free(all.figures);
    array_free(all.gate);
    cohort_set_free(&all.set);
    return status;
}

status cohorts_get(database *db, parameter_list parameters, int64_t deadline_us, json_t **out,
                   error *error) {
    cohort_query query;
    status status = cohort_query_parse(db, parameters, &query, error);
    query.deadline_us = deadline_us;
    if (!status)
        status = cohorts_read(db, &query, out, error);
    arena_free(&query.home);
    return status;
}
