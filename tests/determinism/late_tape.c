/* Linked with examples/c/brawl.c, whose calls of the stream are renamed to these. The tape then
 * begins after tick 60; and after tick 180 the game says so and hangs, until it is killed. */
#include "muster.h"

#include <stdio.h>

bool late_stream(muster_world *world);
const void *late_take(muster_world *world, size_t *size);

bool late_stream(muster_world *world) {
    return world;
}

const void *late_take(muster_world *world, size_t *size) {
    int64_t tick = muster_world_last_tick(world);
    if (tick > 180 && puts("hung") >= 0 && fflush(stdout) == 0)
        getchar();
    if (tick == 60)
        muster_tape_stream(world);
    *size = 0;
    return tick < 60 ? "" : muster_tape_take(world, size);
}
