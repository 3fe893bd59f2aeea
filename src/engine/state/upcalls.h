/* Everything that a folder of the engine uses from a later one. Each is defined there, and declared
 * only here. tests/test_layout.py fails on any other use. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/match.h"

/* From command/ and tactics/, to assign/: a unit's command has ended, or its spot is lost. Both do
 * nothing to a unit that has no assignment. */
void assignment_end(world *world, actor *unit, const name *reason);
void assignment_cool_down(world *world, actor *unit);

/* From expression/, to tactics/: where others can see an actor's eyes, which is lower at cover. */
point agent_exposed_eyes(const world *world, const actor *actor);

/* From command/, to sim/: the built-in executors; and the steps of one that is a sequence, or NULL.
 */
extern const shape executor_shape;
const choice_list *sequence_steps(const choice *execution);

/* From assign/, to sim/: whether any state of any director has a session of that name. */
bool directors_own_session(const world *world, const name *session);
