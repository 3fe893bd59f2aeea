/* An executor carries a command out: the game, a built-in one or a plug-in (rule X1). This file
 * starts, advances and cancels whichever a unit's command names. Units share a command's
 * definition, so an executor keeps its state in the unit's execution, never in the definition. */
#pragma once

#include "engine/command/command.h"
#include "engine/state/execution.h"
#include "engine/state/handles.h"
#include "engine/state/match.h"
#include "schema/extension.h"

/* One step of one execution. */
struct muster_step {
    world *world;
    actor *unit;
    executor_state *state;
    int64_t dt_us;
    const char *reason; /* that it failed */
};

/* A built-in executor's table. `stands` is NULL, or says whether standing still is its purpose. */
typedef struct {
    muster_executor run;
    bool (*stands)(const void *settings);
} executor_table;
#define EXECUTOR(its_stands, ...) TABLE(executor_table, {__VA_ARGS__}, its_stands)

bool executor_always_stands(const void *settings);
/* False for a plug-in's, since whoever reads the record may not have the plug-in. */
bool executor_stands(const choice *execution);

extern const shape external_executor;

/* Refuses an executor that can't run a command of that target type. */
status executor_check_target(const choice *execution, target_type target, error *error);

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
