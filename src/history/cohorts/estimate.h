/* Figures with 95% intervals, and their differences. The match is the unit: what happens within one
 * match is far from independent, so a thousand commands there count as one observation.
 * docs/cohorts.md names the methods. */
#pragma once

#include "base/array.h"

#include <stdbool.h>

/* One match's part in a figure, which is the sum of the tops over the sum of the bottoms. With a
 * bottom of 0, that match has no value. */
typedef struct {
    double top, bottom;
} observation;
typedef LIST(observation) sample;

typedef enum {
    SCALE_YES_OR_NO, /* each is 0 or 1, over 1 */
    SCALE_NUMBER,
    SCALE_RATE,  /* from 0 */
    SCALE_SHARE, /* from 0 to 1 */
} figure_scale;

/* What the sample can't tell is NAN. */
typedef struct {
    double value, low, high;
    uint32_t count; /* of observations */
} estimate;

estimate estimate_of(sample own, figure_scale scale);

typedef struct {
    estimate size;
    double p, least_p; /* the second is what the starkest split of the same values would give */
} contrast;

/* `own` less `baseline`. If `paired`, they have the same seeds in the same order. */
contrast contrast_of(sample own, sample baseline, figure_scale scale, bool paired);
