/* About how much memory a world takes. It counts what grows with a world, and no rule reads it. */
#pragma once

#include "engine/tick/world.h"

size_t world_footprint(const world *world);
/* The part of that which holds the last tick's work and facts, and is kept for the next to use. */
size_t world_tick_footprint(const world *world);
/* Frees that part. The last tick's facts go with it. */
void world_free_tick(world *world);
