#include "engine/assign/plan.h"

#include "engine/assign/allocator.h"
#include "engine/assign/capacity.h"
#include "engine/assign/filter.h"

const char *const side_words[] = {"unit", "target", NULL};

static const field budget_fields[] = {
    {FIELD(batch_budget, need, need_shape), .required = true,
     .help = "What a target needs in all."},
    {FIELD(batch_budget, share, expression_shape), .required = true,
     .help = "How much of that one unit brings."},
    {0},
};
static const shape budget_shape = {
    OBJECT("budget", batch_budget, budget_fields),
    .help = "A target takes more units only while its holders' shares, in all sessions, come to "
            "less than its need."};
static const shape budget_box_shape = {BOX_OF(budget_shape)};

static const field batch_fields[] = {
    {FIELD(batch, name, name_shape), .required = true, .help = "Unique in its plan."},
    {FIELD(batch, intent, tag_shape), .required = true,
     .help = "What each unit resolves to a command."},
    {FIELD(batch, unit_filters, unit_filters_shape), .help = "A unit must pass them all."},
    {FIELD(batch, target_filters, target_filters_shape), .help = "A target must pass them all."},
    {FIELD(batch, score_adjustment, score_adjustment_shape),
     .help = "The batch's own score terms."},
    {NOTED_FIELD(batch, min_score, score_shape), .help = "Lowest score that is a candidate."},
    {FIELD(batch, retry_after, time_shape), .fallback = INT64_C(2) * TIME_SCALE,
     .help = "How long a failed assignment isn't made again."},
    {FIELD(batch, allocator, allocator_shape),
     .help = "Picks among candidates. `greedy` by default."},
    {FIELD(batch, where, conditions_shape), .help = "Conditions, by name, that a pair must meet."},
    {FIELD(batch, terms, terms_shape), .help = "Added to a pair's score, each by its name."},
    {FIELD(batch, budget, budget_box_shape), .help = "Limits each target by what it needs."},
    {NOTED_FIELD(batch, limit, limit_shape),
     .help =
         "How many units a target takes, in place of what `capacity` says. What is blocked stays "
         "so, and cover and slots still take one."},
    {0},
};

static status check_batch(const void *value, error *error) {
    const batch *checked = value;
    if (!checked->budget || checked->allocator.shape != &optimal_allocator)
        return STATUS_OK;
    return error_within(error,
                        REFUSE(error, "conflicting_keys",
                               "the optimal allocator can't honour a budget; use greedy, spread or "
                               "quota"),
                        "budget");
}

static const shape batch_shape = {
    OBJECT("batch", batch, batch_fields), .check = check_batch,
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

static const field plan_fields[] = {
    {FIELD(plan, interval, interval_shape), .fallback = TIME_SCALE / 2,
     .help = "Time between evaluations."},
    {FIELD(plan, batches, batches_shape), .required = true, .help = "Run in order."},
    {0},
};
const shape plan_shape = {OBJECT("plan", plan, plan_fields), .check = check_plan,
                          .help = "How a session assigns its units."};
const shape plan_box_shape = {BOX_OF(plan_shape)};
