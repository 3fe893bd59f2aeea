/* Executors run commands (X1). They keep their state in the execution, never in the definition.
 * To add one, write its executor_kind and list it in executor.c. */
#pragma once

#include "engine/command/execution.h"

/* One step of one execution. */
typedef struct {
    world *world;
    actor *unit;
    const void *settings;
    executor_state *state;
    int64_t dt_us;
} executor_step;

typedef struct {
    bool ended;
    command_result result;
    const char *reason;
} step_outcome;

#define STEP_RUNNING ((step_outcome){.ended = false})
#define STEP_SUCCEEDED ((step_outcome){true, COMMAND_SUCCEEDED, NULL})
#define STEP_FAILED(reason) ((step_outcome){true, COMMAND_FAILED, (reason)})

typedef struct {
    shape shape;
    step_outcome (*advance)(const executor_step *step); /* NULL if the game runs it */
    unsigned targets; /* a bit for each target_type that it can run; 0 for all */
} executor_kind;

extern const shape executor_shape;
extern const executor_kind move_executor, hold_executor, follow_executor, attack_executor,
    heal_executor;

/* Refuses an executor that can't run a command of that target type. */
status executor_check_target(const choice *execution, target_type target, error *error);
/* Advances a unit's current command, if it has one, and ends it if its executor says so. */
void executor_advance(world *world, actor *unit, int64_t dt_us);

/* The tag of the fallen, and whether an actor has it. */
const name *executor_dead_tag(world *world);
bool executor_is_dead(world *world, const actor *actor);
