/* A tick's hash: over the previous hash, the ops applied, what changed and what was decided.
 * What goes into it is fixed by the rules version. Store ids and prose never do. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/op.h"

/* Adds an op that is about to be applied. */
void tick_hash_op(world *world, const choice *op);
/* Adds the tick's facts, and gives its hash. */
uint64_t tick_hash(world *world);
