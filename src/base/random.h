/* Seeded random numbers (SplitMix64). The state is one integer, which snapshots store. */
#pragma once

#include "base/hash.h"

static inline uint64_t random_next(uint64_t *state) {
    return hash_mix(*state += 0x9e3779b97f4a7c15U);
}

/* From `low` to `high`, both included. */
static inline int64_t random_between(uint64_t *state, int64_t low, int64_t high) {
    return low + (int64_t)(random_next(state) % (uint64_t)(high - low + 1));
}
