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

/* What an executor does on purpose, so that findings don't take it for trouble. */
typedef enum {
    HABIT_HOLDS = 1,       /* it goes to a place, and stays until it is ended */
    HABIT_FOLLOWS = 2,     /* it keeps near an actor until it is ended */
    HABIT_WAITS = 4,       /* it stands for a while */
    HABIT_WALKS = 8,       /* it goes somewhere, and that is all */
    HABIT_PICKS = 16,      /* it chooses where to go */
    HABIT_STAYS = 32,      /* it doesn't go to its target */
    HABIT_NEEDS_TOKEN = 64 /* it waits for its squad's leave */
} habit;

typedef struct {
    unsigned habits;
    int64_t damage; /* of one stroke, if it attacks */
    bool attacks;
} executor_ways;

/* A built-in executor's table. `add_ways` is NULL unless its settings decide some. */
typedef struct {
    muster_executor run;
    unsigned habits;
    void (*add_ways)(const void *settings, executor_ways *ways);
} executor_table;
#define EXECUTOR(its_habits, its_ways, ...)                                                        \
    TABLE(executor_table, {__VA_ARGS__}, its_habits, its_ways)

/* A plug-in's has none, since whoever reads the record may not have the plug-in. */
void executor_add_ways(const choice *execution, executor_ways *ways);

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
