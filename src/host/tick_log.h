/* What sessions did on a tick, for the verbose log. */
#pragma once

#include "engine/state/state.h"

/* Of the tick that the world has just played. */
void tick_log(int64_t id, const world *world);
