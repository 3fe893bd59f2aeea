/* Filters prune a batch's units and targets (E2). To add one, write its shape and table in
 * filter.c. */
#pragma once

#include "engine/assign/evaluation.h"
#include "engine/assign/source.h"

/* A `choice`, and two choice_lists. */
extern const shape filter_shape, unit_filters_shape, target_filters_shape;
