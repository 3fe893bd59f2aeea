/* An actor as a scenario or an op describes it, before it is spawned; actor.h has the living one.
 * An archetype gives defaults for the same fields. An actor's intents say which command it runs
 * when a plan asks for something such as `Attack` (rule E3). */
#pragma once

#include "engine/state/match.h"

enum {
    TAGS_MAX = 256,
    ATTRIBUTES_MAX = 256
};

typedef struct {
    const name *key;
    int64_t value;
} attribute;
typedef LIST(attribute) attribute_list;

typedef struct {
    const match *unit, *target, *context;
} intent_condition;

typedef struct {
    const name *command;
    int64_t variant;
    intent_condition when;
} intent_entry;

typedef struct {
    const name *key;
    LIST(intent_entry) entries;
} intent;
typedef LIST(intent) intent_list;

typedef struct {
    const name *id, *archetype, *team, *squad, *role, *navmesh, *aims_at;
    point position, desired_location;
    name_list tags;
    attribute_list attributes;
    intent_list intents;
    choice_list resolvers;
    bool commandable, authority;
    presence has_position, has_team, has_tags, has_attributes, has_intents, has_squad, has_role,
        has_commandable, has_authority, has_desired_location, has_resolvers, has_navmesh,
        has_aims_at;
} actor_spec;

/* An actor's fields are `id`, `archetype`, and then an archetype's. */
extern const field actor_fields[];
extern const shape actor_shape, unnamed_actor_shape, archetype_shape, attributes_shape,
    intents_shape, resolver_shape, resolvers_shape;

/* The actor with its archetype's fields wherever it gives none. It borrows from both. */
actor_spec actor_spec_over(const actor_spec *actor, const actor_spec *archetype);
