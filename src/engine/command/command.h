/* What a scenario says a command is: its target, what it requires, and how it is carried out
 * (rule C1). */
#pragma once

#include "engine/expression/expression.h"
#include "engine/state/team.h"

typedef enum {
    TARGET_NONE,
    TARGET_PASSIVE,
    TARGET_ACTOR,
    TARGET_LOCATION,
    TARGET_DIRECTION
} target_type;

typedef struct {
    const match *unit, *target;
    attitude_list attitude;
    bool allow_self;
    int64_t max_distance;
    choice_list checks;
    presence has_max_distance;
} requirements;

typedef struct {
    const match *unit, *target;
} success;

typedef struct {
    const name *name, *description, *icon;
    int64_t slot;
    presence has_slot;
} display;

/* What findings are to take for progress. No rule reads it. */
typedef struct {
    const name *target, *unit; /* attributes */
    bool holds;
    int64_t seconds;
    presence has_holds;
} progress_spec;

typedef struct command {
    LIST(struct command) variants;
    target_type target;
    choice execution;
    bool cancelable, individual_locations;
    requirements requires;
    const success *success;
    int64_t required_range, acquisition_radius;
    display display;
    choice_list scores;
    progress_spec progress;
    named_expressions where, terms;
    presence has_variants, has_target, has_acquisition_radius;
} command;

extern const char *const target_type_words[];
extern const shape command_shape, check_shape, scorer_shape;

static inline bool command_targetless(const command *command) {
    return command->target == TARGET_NONE || command->target == TARGET_PASSIVE;
}

/* The variant that a request means, or NULL. For a simple command, that is itself, and `*variant`
 * becomes 0. */
const command *command_variant(const command *command, int64_t *variant);

/* Whether its terms, or a variant's, read `waited`. It must be a definition's. */
bool command_reads_waits(const command *command);
/* Notes in a world whether any of its commands does. */
void commands_survey(world *world);
