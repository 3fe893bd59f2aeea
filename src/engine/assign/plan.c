#include "engine/assign/plan.h"

#include "engine/assign/allocator.h"
#include "engine/assign/filter.h"
#include "engine/world/actor.h"

const char *const side_words[] = {"unit", "target", NULL};

static status check_rule(const void *value, error *error) {
    const score_rule *rule = value;
    bool adds = rule->match && rule->has_add && !rule->attribute && !rule->has_weight;
    bool weighs = rule->attribute && rule->has_weight && !rule->match && !rule->has_add;
    if (adds || weighs)
        return STATUS_OK;
    return REFUSE(error, "conflicting_keys",
                  "expected either \"match\" and \"add\", or \"attribute\" and \"weight\"");
}

static const field rule_fields[] = {
    {FIELD(score_rule, match, match_box_shape), .help = "Where this holds, `add` is added."},
    {NOTED_FIELD(score_rule, add, score_shape), .help = "Goes with `match`."},
    {FIELD(score_rule, attribute, name_shape), .help = "Its value times `weight` is added."},
    {NOTED_FIELD(score_rule, weight, score_shape), .help = "Goes with `attribute`."},
    {0},
};
static const shape rule_shape = {OBJECT("score rule", score_rule, rule_fields), .check = check_rule,
                                 .help = "Either `match` and `add`, or `attribute` and `weight`."};
static const shape rules_shape = {LIST_OF(rule_shape), .name = "rules", .max = 256};

static int64_t rule_term(budget *budget, const score_rule *rule, subject subject) {
    if (!rule->attribute)
        return match_holds(budget, rule->match, subject) ? rule->add : 0;
    int64_t value = actor_attribute(subject.actor, rule->attribute);
    budget_charge(budget, 4 + (subject.actor ? subject.actor->attributes.count / 2 : 0));
    return rule->weight * (value / AMOUNT_SCALE) +
           rule->weight * (value % AMOUNT_SCALE) / AMOUNT_SCALE;
}

/* Each term fits 64 bits, but their sum may not, and large ones may cancel. So it is kept exactly,
 * as a count of SCORE_MAX and a rest. */
int32_t score_rules_sum(budget *budget, const score_rule_list *rules, subject subject) {
    int64_t count = 0, rest = 0;
    if (!rules->count || budget_is_out(budget))
        return 0;
    EACH (rule, *rules) {
        int64_t term = rule_term(budget, rule, subject);
        count += term / SCORE_MAX;
        rest += term % SCORE_MAX;
    }
    return (int32_t)clamp_within(clamp_within(count, INT32_MAX) * SCORE_MAX + rest, SCORE_MAX);
}

static const field adjustment_fields[] = {
    {FIELD(score_adjustment, bias, score_shape), .help = "Added to every pair."},
    {FIELD(score_adjustment, keep_current, score_shape), .fallback = AMOUNT_SCALE / 5,
     .help = "Added to the pair that the unit is already assigned, so near ties don't flip."},
    {FIELD(score_adjustment, unit, rules_shape), .help = "Rules on the unit."},
    {FIELD(score_adjustment, target, rules_shape), .help = "Rules on the target."},
    {0},
};
static const shape adjustment_shape = {
    OBJECT("score adjustment", score_adjustment, adjustment_fields),
    .help = "A batch's own score terms."};

static const field batch_fields[] = {
    {FIELD(batch, name, name_shape), .required = true, .help = "Unique in its plan."},
    {FIELD(batch, intent, tag_shape), .required = true,
     .help = "What each unit resolves to a command."},
    {FIELD(batch, unit_filters, unit_filters_shape), .help = "A unit must pass them all."},
    {FIELD(batch, target_filters, target_filters_shape), .help = "A target must pass them all."},
    {FIELD(batch, score_adjustment, adjustment_shape), .help = "The batch's own score terms."},
    {NOTED_FIELD(batch, min_score, score_shape), .help = "Lowest score that is a candidate."},
    {FIELD(batch, retry_after, time_shape), .fallback = INT64_C(2) * TIME_SCALE,
     .help = "How long a failed assignment isn't made again."},
    {FIELD(batch, allocator, allocator_shape),
     .help = "Picks among candidates. `greedy` by default."},
    {0},
};
static const shape batch_shape = {
    OBJECT("batch", batch, batch_fields),
    .help = "One round of assignment. A unit that it selects is claimed for the later ones."};
static const shape batches_shape = {LIST_OF(batch_shape), .name = "batches", .min = 1,
                                    .max = BATCHES_MAX};

static status check_plan(const void *value, error *error) {
    const plan *checked = value;
    return error_within(error,
                        shape_check_names(checked->batches.items, checked->batches.count,
                                          sizeof(batch), "batch", error),
                        "batches");
}

const shape interval_shape = {SHAPE_NUMBER, "seconds", .scale = TIME_SCALE, .min = 1000,
                              .max = INT64_C(1000000) * TIME_SCALE};

static const field plan_fields[] = {
    {FIELD(plan, interval, interval_shape), .fallback = TIME_SCALE / 2,
     .help = "Time between evaluations."},
    {FIELD(plan, batches, batches_shape), .required = true, .help = "Run in order."},
    {0},
};
const shape plan_shape = {OBJECT("plan", plan, plan_fields), .check = check_plan,
                          .help = "How a session assigns its units."};
const shape plan_box_shape = {BOX_OF(plan_shape)};
