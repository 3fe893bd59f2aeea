/* A world's units and default lengths. */
#pragma once

#include "schema/shape.h"

#define STEP_MAX_US (INT64_C(86400) * TIME_SCALE)

typedef struct {
    int64_t tick_seconds;    /* in microseconds */
    int64_t units_per_metre; /* in millionths */
    int64_t location_grid;   /* 0 for the default */
    int64_t formation_spacing;
    int64_t eye_height, claim_range, claim_timeout;
    presence has_formation_spacing, has_eye_height, has_claim_range;
} settings;

extern const field settings_fields[];
extern const shape settings_shape;

/* A default length, given in thousandths of a metre, in the world's own unit (N1). */
int64_t settings_metres(const settings *settings, int64_t length);
/* Scales the default of each of an object's METRES_FIELDs that wasn't given. */
void settings_fill(const settings *settings, const field *fields, void *object);
int32_t settings_grid(const settings *settings);
