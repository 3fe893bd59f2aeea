/* A match is a test of an actor's or a target's tags and attributes (rule N5). It is charged to the
 * tick's budget, and once that is out, match_holds is false for every match but NULL. */
#pragma once

#include "base/budget.h"
#include "schema/shape.h"

typedef struct muster_actor actor;
typedef struct target target;

typedef struct {
    int64_t min, max;
    presence has_min, has_max;
} bounds;

typedef struct {
    const name *key;
    bounds value;
} attribute_bounds;

typedef struct {
    name_list all, any, none, source_tag;
    LIST(attribute_bounds) attributes;
    bool exact;
} match;

/* What a match or a filter looks at: an actor alone, or a pool target with its actor, if any. */
typedef struct {
    const actor *actor;
    const target *target;
} subject;

/* A `match`, and a pointer to one. */
extern const shape match_shape, match_box_shape;

/* A NULL match holds. */
bool match_holds(budget *budget, const match *match, subject subject);

static inline bool match_holds_for(budget *budget, const match *match, const actor *actor) {
    return !match || match_holds(budget, match, (subject){actor, NULL});
}

/* tag_satisfies, with a charge for each part of `had`. */
static inline bool tag_satisfies_charged(budget *budget, const name *had, const name *asked) {
    for (had = had ? had->folded : NULL; had && had != asked->folded; had = had->parent)
        budget_charge(budget, 1);
    return had != NULL;
}

/* Whether having that tag (or NULL) satisfies one of those asked. */
bool tag_satisfies_any(budget *budget, const name *had, const name_list *asked);
