/* Filters prune a batch's units and targets (E2). To add one, write its filter_kind in filter.c. */
#pragma once

#include "engine/assign/evaluation.h"
#include "engine/assign/source.h"

enum {
    FOR_UNITS = 1 << SIDE_UNIT,
    FOR_TARGETS = 1 << SIDE_TARGET
};

typedef struct {
    shape shape;
    bool (*passes)(const scope *scope, const pool_member *member);
    unsigned sides;
} filter_kind;

/* Each is a choice_list. */
extern const shape unit_filters_shape, target_filters_shape;
