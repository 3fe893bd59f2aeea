/* Filters: the tests that a unit or a target must pass to take part in a batch (rule E2). To add
 * one, write its shape and table in filter.c, and list it in `filter_kinds`. */
#pragma once

#include "engine/assign/evaluation.h"
#include "engine/assign/source.h"

/* A `choice`, and two choice_lists. */
extern const shape filter_shape, unit_filters_shape, target_filters_shape;
