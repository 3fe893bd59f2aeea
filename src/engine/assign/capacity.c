#include "engine/assign/capacity.h"
#include "engine/assign/evaluation.h"
#include "engine/state/state.h"
#include "schema/extension.h"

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

const shape capacity_policy_shape = {SHAPE_CHOICE, "type", "capacity policy",
                                     .extension = MUSTER_CAPACITY_POLICY};

static const field capacity_fields[] = {
    {"default", &limit_shape, offsetof(capacity, fallback), .fallback = 1,
     .help = "The limit where no rule holds."},
    {FIELD(capacity, rules, rules_shape), .help = "The first that holds gives the limit."},
    {FIELD(capacity, per_team, flag_shape),
     .help = "An actor has a bucket for each team, so attackers don't crowd out its healer."},
    {FIELD(capacity, policy, capacity_policy_shape), .help = "Has the last word on each limit."},
    {FIELD(capacity, sticky, flag_shape),
     .help = "A target keeps its limit for as long as any unit holds it."},
    {0},
};
const shape capacity_shape = {OBJECT("capacity", capacity, capacity_fields),
                              .help = "How many units a target takes, across all sessions."};

static int32_t limit_by_rules(budget *budget, const capacity *capacity, const pool_member *target) {
    EACH (rule, capacity->rules)
        if (match_holds(budget, &rule->match, member_subject(target)))
            return (int32_t)rule->limit;
    return (int32_t)capacity->fallback;
}

int32_t capacity_limit(world *world, const actor *context, const pool_member *target) {
    const capacity *defined = definition_value(world->capacity);
    if (!defined)
        return 1;
    int32_t limit = limit_by_rules(world->budget, defined, target);
    if (defined->policy.shape)
        limit =
            ((const muster_capacity_policy *)choice_table(&defined->policy))
                ->limit(&(muster_call){world, context, defined->policy.settings}, target, limit);
    return limit < LIMIT_UNLIMITED ? LIMIT_BLOCKED : limit;
}

bool capacity_is_sticky(const world *world) {
    const capacity *defined = definition_value(world->capacity);
    return world->rules == RULES_1 || (defined && defined->sticky);
}
