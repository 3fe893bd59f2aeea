/* Baking can't be made deterministic, so it happens before a tick, and only its result enters. */
#pragma once

#include "engine/state/op.h"
#include "engine/tick/ops.h"

/* Sets `input->baked` to the sectors that the world's next tick changes: all of them on tick 0, and
 * later those that its scripted and posted obstacle ops touch. They are put in `arena`. */
status expand_tick(const world *world, tick_input *input, arena *arena, error *error);

/* Plays tick 0 of a new world, and appends its input as the journal holds it. */
status expand_and_begin(world *world, buffer *input, const tick_facts **facts, error *error);
