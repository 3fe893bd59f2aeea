#include "engine/state/match.h"

#include "engine/state/actor.h"
#include "engine/state/target.h"

static const field bounds_fields[] = {
    {NOTED_FIELD(bounds, min, amount_shape), .help = "Lowest that passes."},
    {NOTED_FIELD(bounds, max, amount_shape), .help = "Highest that passes."},
    {0},
};
static const shape bounds_shape = {OBJECT("bounds", bounds, bounds_fields),
                                   .help = "Limits on an attribute. A missing attribute is 0."};
static const shape attribute_bounds_shape = {MAP_OF(name_shape, bounds_shape), .max = 256};

static const field match_fields[] = {
    {FIELD(match, all, tags_shape), .help = "It has every one of these."},
    {FIELD(match, any, tags_shape), .help = "It has at least one of these."},
    {FIELD(match, none, tags_shape), .help = "It has none of these."},
    {FIELD(match, exact, flag_shape), .help = "Having `A.B` no longer counts as having `A`."},
    {FIELD(match, attributes, attribute_bounds_shape), .help = "Its attributes lie within these."},
    {FIELD(match, source_tag, tags_shape), .help = "Its source tag satisfies one of these."},
    {0},
};
const shape match_shape = {
    OBJECT("match", match, match_fields),
    .help = "A question about an actor or a target. Every part that isn't empty must hold."};
const shape match_box_shape = {BOX_OF(match_shape)};

bool tag_satisfies_any(budget *budget, const name *had, const name_list *asked) {
    if (budget_is_out(budget))
        return false;
    budget_charge(budget, asked->count);
    EACH (question, *asked)
        if (tag_satisfies_charged(budget, had, *question))
            return true;
    return false;
}

static bool among(budget *budget, const name *const *had, uint32_t count, const name *asked,
                  bool exact) {
    budget_charge(budget, 1 + count);
    for (uint32_t i = 0; i < count; i++)
        if (exact ? tag_equal(had[i], asked) : tag_satisfies_charged(budget, had[i], asked))
            return true;
    return false;
}

static bool has_tag(budget *budget, subject it, const name *asked, bool exact) {
    return (it.actor && among(budget, it.actor->tags.items, it.actor->tags.count, asked, exact)) ||
           (it.target && among(budget, it.target->tags.items, it.target->tags.count, asked, exact));
}

static bool has_any(budget *budget, subject it, const name_list *asked, bool exact) {
    EACH (tag, *asked)
        if (has_tag(budget, it, *tag, exact))
            return true;
    return false;
}

bool match_holds(budget *budget, const match *match, subject it) {
    if (!match)
        return true;
    if (budget_is_out(budget))
        return false;

    EACH (tag, match->all)
        if (!has_tag(budget, it, *tag, match->exact))
            return false;
    if ((match->any.count && !has_any(budget, it, &match->any, match->exact)) ||
        has_any(budget, it, &match->none, match->exact))
        return false;
    EACH (limit, match->attributes) {
        int64_t value = actor_attribute(it.actor, limit->key);
        budget_charge(budget, 1 + (it.actor ? it.actor->attributes.count / 2 : 0));
        if ((limit->value.has_min && value < limit->value.min) ||
            (limit->value.has_max && value > limit->value.max))
            return false;
    }
    return !match->source_tag.count ||
           (it.target && tag_satisfies_any(budget, it.target->source_tag, &match->source_tag));
}
