/* Seeded random fights on random levels of boxes, with obstacles that come and go. */
#pragma once

#include "random_world.h"

/* After its tick 0. End it with game_end. */
game battle_start(uint64_t seed);
/* Plays a random tick, baked as the daemon would, and gives its JSON. */
json_t *battle_step(game *game);
