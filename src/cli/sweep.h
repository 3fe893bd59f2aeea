/* Playing a scenario for each seed and each combination of settings, on every core. One world is
 * the smallest sweep. */
#pragma once

#include "cli/settings.h"
#include "engine/tick/scenario.h"
#include "format/shape_json.h"
#include "history/cohorts/cohort_set.h"
#include "os/uuid.h"

/* The scenario with one combination of settings. */
typedef struct {
    const json_t *settings;
    json_t *json;
    document home;
    scenario scenario;
    int64_t ticks;
} variant;

/* It starts as {0}. */
typedef struct {
    json_t *combinations;
    LIST(variant) variants;
    seed_array seeds;
    char id[UUID_LENGTH + 1]; /* its worlds' SWEEP_LABEL; empty if it is one plain run */
    json_t **worlds; /* each one's row, with `expectations`: by seed, and then by variant */
} sweep;

static inline uint32_t sweep_size(const sweep *sweep) {
    return sweep->variants.count * MAX(sweep->seeds.count, 1);
}

/* Checks every variant, so that a bad one is refused before the store is opened. */
status sweep_prepare(const arguments *given, sweep *out, error *error);
status sweep_play(sweep *sweep, host *host, retention_limits limits, error *error);
void sweep_free(sweep *sweep);
