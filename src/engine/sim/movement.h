/* Walking, in straight lines, at the attribute `speed` (lengths a second). */
#pragma once

#include "engine/sim/executor.h"

/* Takes one step toward a place. It has succeeded once the unit is within the command's
 * `required_range`, and fails as `immobile` if the unit isn't and has no speed. */
step_outcome movement_approach(const executor_step *step, point place);
