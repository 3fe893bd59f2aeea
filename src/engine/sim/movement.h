/* Walking, at the attribute `speed` (lengths a second). A place is within a range only if no wall
 * is in the way. */
#pragma once

#include "engine/command/executor.h"
#include "engine/state/match.h"

/* Where a command points: its location if it has one, else its target, else where the unit is. */
point movement_destination(const actor *unit);
/* Whether the unit is within the command's `required_range` of a place; */
bool movement_in_range(const muster_step *step, point place);
/* and whether it is, or can walk. */
bool movement_can_reach(const muster_step *step, point place);
/* Takes one step. It has succeeded within the range, or as near as the level lets it come. It fails
 * as `immobile` or `no_path`. */
muster_progress movement_approach(muster_step *step, point place, int64_t range);
