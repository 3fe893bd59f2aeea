/* Turns a batch's intent, such as `Attack`, into the command that one unit would run on each target
 * (rule E3). The unit's intents and its plug-in resolvers are asked in order, and the first answer
 * wins. What doesn't depend on the target is worked out once, in resolver_prepare. */
#pragma once

#include "engine/assign/workspace.h"
#include "engine/command/command.h"

enum {
    INTENT_ENTRIES_MAX = 64
};

/* One thing that an intent may resolve to. */
typedef struct {
    const match *when_target;
    const command *command; /* NULL if it names nothing that is defined */
    ruling ruling;          /* what is known before any target is looked at */
    double distance_scale;
} option;

typedef struct {
    const workspace *work;
    const actor *unit;
    const name *intent;
    const choice_list *chain; /* the unit's resolvers, or NULL if it has only its intents */

    /* The entries of its intents whose conditions on the unit and the context hold. The last has no
     * `when_target`, and may stand for nothing applying. */
    option entries[INTENT_ENTRIES_MAX + 1];
    uint32_t count;

    option untargeted;        /* what it resolves to with no target */
    uint32_t untargeted_rank; /* of the resolver and the entry that gave that */
    bool targetless;          /* and that takes no target */
    option answer;            /* a plug-in's latest */
} resolver;

void resolver_prepare(resolver *out, const workspace *work, const batch *batch, const actor *unit);

/* The option for a target, valid until the next call; or NULL if the unit has no pair with it. */
const option *resolver_option(resolver *resolver, const pool_member *member);

/* Whether no target can have a pair, so that none need be tried. */
static inline bool resolver_ignores_targets(const resolver *resolver) {
    return resolver->targetless && !resolver->chain && resolver->count == 1;
}
