/* Seeded random scenarios and ticks, crowded enough that the rare rules come up. */
#pragma once

#include "support.h"

json_t *random_scenario(uint64_t *random);
/* `{dt, ops}` for the world's next tick. It looks at the world so that `complete` often hits. */
json_t *random_tick(uint64_t *random, const world *world);
