/* A scenario's expectations: assertions that a list of the record, filtered, has between `min` and
 * `max` rows for the world, or that an outcome is within bounds. The engine only carries them;
 * cli/expect.h checks them. */
#pragma once

#include "schema/shape.h"

typedef struct {
    const name *text;
    int64_t number; /* in ten-thousandths */
    bool flag;
    presence has_number, has_flag;
} filter_value;

typedef struct {
    const name *key;
    filter_value value;
} named_filter;

typedef struct {
    const name *name, *count;
    LIST(named_filter) where;
    int64_t min, max;
    const name *outcome;
    int64_t at_least, at_most; /* in ten-thousandths */
    presence has_min, has_max, has_at_least, has_at_most;
} expectation;
typedef LIST(expectation) expectation_list;

extern const shape expectations_shape;
