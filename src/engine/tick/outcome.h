/* Outcomes: named numbers for a whole match. A game reports them by an op. A scenario may instead
 * say how to measure one, which the engine only carries; history/lists/outcomes.h does the
 * measuring. */
#pragma once

#include "engine/state/op.h"

enum {
    OUTCOMES_MAX = 256
};

typedef enum {
    BETTER_UNSAID,
    BETTER_HIGHER,
    BETTER_LOWER,
} better_way;

typedef struct {
    const name *sql;
    better_way better;
} outcome_spec;

typedef struct {
    const name *key;
    outcome_spec value;
} named_outcome;
typedef LIST(named_outcome) outcome_specs;

typedef struct {
    int64_t number;
    bool flag;
    presence has_number, has_flag;
} reported_value;

typedef struct {
    const name *key;
    reported_value value;
} reported_outcome;

typedef struct {
    LIST(reported_outcome) outcomes;
} outcome_report;

extern const char *const better_words[];
extern const shape outcome_specs_shape, reported_outcomes_shape;
extern const op_kind report_op;

/* Whether a world has each of a report's values already. */
bool report_is_known(const world *world, const outcome_report *given);
/* Whether it would stay within OUTCOMES_MAX. */
bool report_fits(const world *world, const outcome_report *given);
