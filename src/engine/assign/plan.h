/* A plan says how a session assigns its units, and how often. It is a list of batches, which run in
 * order. Each has an intent, such as `Attack`, with its own filters, scoring and allocator. A unit
 * that one batch selects isn't offered to the later ones. */
#pragma once

#include "engine/expression/expression.h"
#include "engine/state/match.h"

extern const char *const side_words[];

enum {
    BATCHES_MAX = 64
};

typedef struct {
    const match *match;
    const name *attribute;
    int64_t add, weight;
    presence has_add, has_weight;
} score_rule;
typedef LIST(score_rule) score_rule_list;

typedef struct {
    int64_t bias, keep_current;
    score_rule_list unit, target;
} score_adjustment;

typedef struct {
    expression need, share;
} batch_budget;

typedef struct {
    const name *name, *intent;
    choice_list unit_filters, target_filters;
    score_adjustment score_adjustment;
    int64_t min_score, retry_after;
    choice allocator; /* greedy if it has no shape */
    named_expressions where, terms;
    const batch_budget *budget;
    int64_t limit;
    presence has_min_score, has_limit;
} batch;

typedef struct {
    int64_t interval;
    LIST(batch) batches;
} plan;

extern const shape plan_shape, plan_box_shape, score_adjustment_shape;
