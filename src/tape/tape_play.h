/* Playing a tape's entries on a world, which must then be as the tape says. */
#pragma once

#include "engine/tick/world.h"
#include "tape/tape.h"

#define TAPE_DIVERGED "diverged"

/* The world that a tape's first stretch begins from. */
status tape_play_first(const tape_header *header, tape_entry stretch, const extensions *extensions,
                       world **out, error *error);
/* A later stretch, which is only compared with the world; or a tick. After a failure the world can
 * only be destroyed. Where the world isn't as the tape says, the error's code is TAPE_DIVERGED. */
status tape_play_stretch(const world *world, tape_entry stretch, error *error);
status tape_play_tick(world *world, tape_entry tick, error *error);
