#include "engine/state/settings.h"

enum {
    RATIO_SCALE = 1000000
};

static const shape step_shape = {SHAPE_NUMBER, "seconds", .scale = TIME_SCALE, .min = 1,
                                 .max = STEP_MAX_US};
static const shape ratio_shape = {SHAPE_NUMBER, "number", .scale = RATIO_SCALE,
                                  .min = RATIO_SCALE / 1000, .max = INT64_C(10000) * RATIO_SCALE};
static const shape grid_shape = {SHAPE_NUMBER, "length", .scale = LENGTH_SCALE, .min = 1,
                                 .max = LENGTH_MAX};

const field settings_fields[] = {
    {FIELD(settings, tick_seconds, step_shape), .fallback = TIME_SCALE / 10,
     .help = "The time step of a tick that gives no `dt`."},
    {FIELD(settings, units_per_metre, ratio_shape), .fallback = RATIO_SCALE,
     .help = "Scales every default length: 100 for centimetres."},
    {FIELD(settings, location_grid, grid_shape),
     .help = "Locations in one cell of this size share capacity. 1 metre by default."},
    {METRES_FIELD(settings, formation_spacing, 3000),
     .help = "Between the places that `dispatch` gives a group."},
    {METRES_FIELD(settings, eye_height, 1550), .help = "Of a standing actor, for lines of sight."},
    {METRES_FIELD(settings, claim_range, 1500), .help = "Within this, a unit is at its claim."},
    {FIELD(settings, claim_timeout, step_shape), .fallback = INT64_C(20) * TIME_SCALE,
     .help = "A claim lapses after this long with its holder neither at it nor on its way."},
    {0},
};
const shape settings_shape = {OBJECT("settings", settings, settings_fields),
                              .help = "The world's units."};

int64_t settings_metres(const settings *settings, int64_t length) {
    return (length * settings->units_per_metre + RATIO_SCALE / 2) / RATIO_SCALE;
}

void settings_fill(const settings *settings, const field *fields, void *object) {
    for (const field *field = fields; field->name; field++)
        if (field->metres && !field_presence(field, object))
            *(int64_t *)(void *)((char *)object + field->offset) =
                settings_metres(settings, field->fallback);
}

int32_t settings_grid(const settings *settings) {
    return (int32_t)(settings->location_grid ? settings->location_grid
                                             : settings_metres(settings, LENGTH_SCALE));
}
