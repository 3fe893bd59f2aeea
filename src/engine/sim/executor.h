/* Executors run commands (X1). They keep their state in the execution, never in the definition.
 * To add one, write its shape and table, and list it in executor.c. */
#pragma once

#include "engine/command/execution.h"
#include "schema/extension.h"

/* One step of one execution. */
struct muster_step {
    world *world;
    actor *unit;
    executor_state *state;
    int64_t dt_us;
    const char *reason; /* that it failed */
};

extern const shape executor_shape;
extern const shape move_executor, hold_executor, follow_executor, attack_executor, heal_executor,
    instant_executor, wait_executor, sequence_executor, pick_position_executor,
    pick_smart_object_executor, navigate_executor, use_smart_object_executor,
    release_claim_executor;

/* Refuses an executor that can't run a command of that target type. */
status executor_check_target(const choice *execution, target_type target, error *error);
/* The steps of a sequence, or NULL for any other executor. */
const choice_list *sequence_steps(const choice *execution);

/* Each runs a choice's function if it has one. A sequence passes its steps on with these. */
bool executor_call_start(const choice *executor, muster_step *step);
muster_progress executor_call_advance(const choice *executor, muster_step *step);
void executor_call_cancel(const choice *executor, muster_step *step);

/* For a unit's current command: whether it could start; */
bool executor_start(world *world, actor *unit);
/* one tick of it, which ends it if its executor says so; */
void executor_advance(world *world, actor *unit, int64_t dt_us);
/* and word that it is ending, unless its executor ended it. */
void executor_cancel(world *world, actor *unit);

/* Whether an actor has the tag of the fallen. */
bool executor_is_dead(const world *world, const actor *actor);
