/* The gate: whether any cohort is worse than the baseline, as a list of checks. */
#pragma once

#include "base/array.h"

#include <jansson.h>

/* These are parts of the answer, which outlives the gate. */
typedef struct {
    const json_t *cohort;
    const char *name;
    const json_t *figure, *baseline;
} watched_figure;
typedef ARRAY(watched_figure) gate;

static inline void gate_watch(gate *gate, const json_t *cohort, const char *name,
                              const json_t *figure, const json_t *baseline) {
    array_push(*gate, (watched_figure){cohort, name, figure, baseline});
}

/* `{result, reason, checks}`, once the answer has its verdicts. `needed_p` is claims_settle's. */
json_t *gate_judge(const gate *gate, const json_t *answer, const json_t *baseline, double needed_p);
