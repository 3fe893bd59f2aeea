/* How many units may be assigned to one target, across all sessions (rule E6). The first matching
 * rule gives the limit, or else the default does, and a plug-in policy may then change it. This
 * file only works out limits; state/ledger.h counts the units. */
#pragma once

#include "engine/assign/evaluation.h"
#include "engine/state/handles.h"

/* A limit is a number from 1, or one of these. */
enum {
    LIMIT_BLOCKED = MUSTER_BLOCKED,
    LIMIT_UNLIMITED = MUSTER_UNLIMITED
};

typedef struct {
    match match;
    int64_t limit;
} capacity_rule;

typedef struct {
    int64_t fallback;
    LIST(capacity_rule) rules;
    bool per_team, sticky;
    choice policy;
} capacity;

extern const shape capacity_shape, capacity_policy_shape, limit_shape;

/* The limit that a bucket gets from its first pool target. */
int32_t capacity_limit(world *world, const actor *context, const pool_member *target);
/* Whether a bucket keeps its limit for as long as anyone holds it. */
bool capacity_is_sticky(const world *world);
