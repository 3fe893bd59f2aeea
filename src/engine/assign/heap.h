/* A heap of candidates, best first, for the greedy and spread allocators. */
#pragma once

#include "engine/assign/allocator.h"

/* Higher is better: by score, then by the earlier pair, which is unit and then target order. */
typedef struct {
    uint64_t key;
    uint32_t unit;
} entry;

typedef LIST(entry) heap;

static inline entry entry_of(const allocation *problem, uint32_t unit, uint32_t pair) {
    return (entry){(uint64_t)((uint32_t)problem->score[pair] ^ 0x80000000U) << 32 | ~pair, unit};
}

static inline uint32_t pair_of(entry entry) {
    return ~(uint32_t)entry.key;
}

static inline void sift_down(heap *heap, uint32_t at) {
    entry moved = heap->items[at];
    for (uint32_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && heap->items[child + 1].key > heap->items[child].key;
        if (heap->items[child].key <= moved.key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = moved;
}

static inline void heapify(heap *heap) {
    for (uint32_t at = heap->count / 2; at--;)
        sift_down(heap, at);
}

static inline void pop(heap *heap) {
    heap->items[0] = heap->items[--heap->count];
    sift_down(heap, 0);
}

/* Whether a pair is a candidate whose bucket has room. */
static inline bool admitted(const allocation *problem, uint32_t pair) {
    uint32_t bucket = problem->bucket[pair];
    return bucket != NO_INDEX && problem->room[bucket] > 0;
}
