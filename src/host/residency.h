/* What the loaded worlds take of memory, and how they give it back.
 *
 * An idle world leaves memory after a minute. While the worlds together are over the limit, those
 * that have been idle longest leave sooner. One that is being played never does, as it would only
 * be loaded again, so the limit can be passed by such worlds alone. */
#pragma once

#include "host/live.h"

enum {
    WORLD_MEMORY_MIB = 256
};

/* Frees the buffers that an unusually large tick left, if it is time, and weighs the world. Its
 * last tick must have been recorded. */
void residency_trim(live *live);
/* Upkeep calls this before each round of the worlds. It gives freed memory back to the system, and
 * decides who is to leave. */
void residency_review(host *host);
/* Whether a world should leave memory now. It weighs the world for the next review. */
bool residency_is_over(live *live);
/* Call as a world leaves memory. */
void residency_forget(live *live);
