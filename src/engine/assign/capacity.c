#include "engine/assign/capacity.h"

static const char *const limit_words[] = {"blocked", "unlimited", NULL};
const shape limit_shape = {SHAPE_NUMBER, .words = limit_words, .scale = 1, .min = 1,
                           .max = INT32_MAX};

static const field rule_fields[] = {
    {FIELD(capacity_rule, match, match_shape), .required = true, .help = "Holds for the target."},
    {FIELD(capacity_rule, limit, limit_shape), .required = true, .help = "How many it takes."},
    {0},
};
static const shape rule_shape = {OBJECT("capacity rule", capacity_rule, rule_fields),
                                 .help = "A limit for some targets."};
static const shape rules_shape = {LIST_OF(rule_shape), .name = "rules", .max = 256};

static const field capacity_fields[] = {
    {"default", &limit_shape, offsetof(capacity, fallback), .fallback = 1,
     .help = "The limit where no rule holds."},
    {FIELD(capacity, rules, rules_shape), .help = "The first that holds gives the limit."},
    {FIELD(capacity, per_team, flag_shape),
     .help = "An actor has a bucket for each team, so attackers don't crowd out its healer."},
    {0},
};
const shape capacity_shape = {OBJECT("capacity", capacity, capacity_fields),
                              .help = "How many units a target takes, across all sessions."};

int32_t capacity_limit(const capacity *capacity, subject target) {
    if (!capacity)
        return 1;
    EACH (rule, capacity->rules)
        if (match_holds(&rule->match, target))
            return (int32_t)rule->limit;
    return (int32_t)capacity->fallback;
}
