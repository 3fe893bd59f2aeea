/* Seeded random scenarios and ticks, crowded enough that the rare rules come up. */
#pragma once

#include "host/host.h"
#include "support.h"

/* A random world, played in memory. */
typedef struct {
    uint64_t random;
    json_t *scenario;
    buffer encoded, input;
    world *world;
} game;

/* After its tick 0. */
game game_start(uint64_t seed);
/* Plays a random tick, and gives its JSON. */
json_t *game_step(game *game);
void game_end(game *game);

const tick_facts *play_input(world *world, const buffer *input);
/* Takes the tick. */
void post_tick(host *host, int64_t world, json_t *tick);
