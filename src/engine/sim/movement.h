/* Walking, in straight lines, at the attribute `speed` (lengths a second). muster_step_approach
 * takes one step, and fails as `immobile` if the unit is out of range and has no speed. */
#pragma once

#include "engine/sim/executor.h"

/* Whether the unit is within the command's `required_range` of a place, or can walk there. */
bool movement_can_reach(const muster_step *step, point place);
