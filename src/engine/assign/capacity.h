/* The capacity policy: how many units a target takes (E6). */
#pragma once

#include "engine/world/match.h"

/* A limit is a number from 1, or one of these. */
enum {
    LIMIT_BLOCKED = 0,
    LIMIT_UNLIMITED = -1
};

typedef struct {
    match match;
    int64_t limit;
} capacity_rule;

typedef struct {
    int64_t fallback;
    LIST(capacity_rule) rules;
    bool per_team;
} capacity;

extern const shape capacity_shape, limit_shape;

/* The limit that a free bucket gets from its first pool target. `capacity` may be NULL. */
int32_t capacity_limit(const capacity *capacity, subject target);
