/* A hash index over an array that the caller keeps: it finds the positions filed under a hash,
 * and the caller compares the items. It can't be listed, so no order ever comes from it. It starts
 * as {0}. */
#pragma once

#include "base/array.h"

typedef struct {
    struct index_slot *slots;
    uint32_t count, capacity;
} hash_index;

typedef struct {
    const hash_index *index;
    uint32_t hash, at;
} index_probe;

struct index_slot {
    uint32_t hash;
    uint32_t position; /* plus 1; 0 is a free slot */
};

static inline index_probe index_find(const hash_index *index, uint64_t hash) {
    return (index_probe){index, (uint32_t)hash, (uint32_t)hash};
}

/* The next position filed under the probe's hash, or NO_INDEX. */
static inline uint32_t index_next(index_probe *probe) {
    while (probe->index->count) {
        struct index_slot slot = probe->index->slots[probe->at++ & (probe->index->capacity - 1)];
        if (!slot.position)
            break;
        if (slot.hash == probe->hash)
            return slot.position - 1;
    }
    return NO_INDEX;
}

void index_add(hash_index *index, uint64_t hash, uint32_t position);
/* Does nothing unless that position is filed under that hash. */
void index_remove(hash_index *index, uint64_t hash, uint32_t position);
/* Costs no more than the adds since the last clear did. */
void index_clear(hash_index *index);
void index_free(hash_index *index);
