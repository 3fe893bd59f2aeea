/* Disjoint sets of the numbers from 0, as an array of parents. A set's root is its lowest item. */
#pragma once

#include "base/array.h"

/* Makes each item a set of its own. */
static inline uint32_t *sets_start(uint32_t *parents, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
    return parents;
}

static inline uint32_t sets_root(uint32_t *parents, uint32_t item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

static inline void sets_unite(uint32_t *parents, uint32_t a, uint32_t b) {
    a = sets_root(parents, a);
    b = sets_root(parents, b);
    parents[MAX(a, b)] = MIN(a, b);
}
