/* A way back to a world's last tick. The daemon has its journal for that, and a game has this: a
 * recent snapshot, and each input since. */
#pragma once

#include "tape/tape.h"

/* As {0}, it is the world before tick 0. */
typedef struct {
    buffer snapshot;
    buffer inputs; /* each after its size */
    int64_t ticks, work;
    uint32_t names; /* that the world knew when it was last made */
} rewind_point;

void rewind_free(rewind_point *point);

/* Moves the point to where the world stands. */
void rewind_mark(rewind_point *point, const world *world);
/* Notes a tick that the world has played. */
void rewind_note(rewind_point *point, const world *world, bytes input);
/* Call it between ticks. It moves the point if that is due, and may swap the world for its equal.
 */
void rewind_tend(rewind_point *point, world **world);
/* Swaps a world whose tick failed for the one before that tick, whose hash was `hash`. If that
 * can't be made again, the world is left as it is. */
status rewind_world(rewind_point *point, const tape_header *header, uint64_t hash, world **world,
                    error *error);
