/* Linear probing in a table that is a power of two in size and at most half full. */
#include "base/index.h"

enum {
    SMALLEST_CAPACITY = 16,
    CHEAP_TO_CLEAR = 1024
};

static void place(hash_index *index, struct index_slot slot) {
    uint32_t mask = index->capacity - 1, at = slot.hash & mask;
    while (index->slots[at].position)
        at = (at + 1) & mask;
    index->slots[at] = slot;
}

void index_add(hash_index *index, uint64_t hash, uint32_t position) {
    if (index->count >= index->capacity / 2) {
        hash_index old = *index;
        index->capacity = MAX(old.capacity * 2, SMALLEST_CAPACITY);
        index->slots = memory_take(index->capacity, sizeof *index->slots);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.slots[i].position)
                place(index, old.slots[i]);
        memory_free(old.slots);
    }
    place(index, (struct index_slot){(uint32_t)hash, position + 1});
    index->count++;
}

void index_remove(hash_index *index, uint64_t hash, uint32_t position) {
    index_probe probe = index_find(index, hash);
    for (uint32_t found; (found = index_next(&probe)) != position;)
        if (found == NO_INDEX)
            return;
    uint32_t mask = index->capacity - 1, at = (probe.at - 1) & mask;
    index->slots[at].position = 0;
    index->count--;
    /* The rest of the run may have been probed past this slot, so it is filed again. */
    for (at = (at + 1) & mask; index->slots[at].position; at = (at + 1) & mask) {
        struct index_slot moved = index->slots[at];
        index->slots[at].position = 0;
        place(index, moved);
    }
}

void index_clear(hash_index *index) {
    if (index->capacity > CHEAP_TO_CLEAR && index->count < index->capacity / 16)
        index_free(index);
    else if (index->count)
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
    index->count = 0;
}

void index_free(hash_index *index) {
    memory_free(index->slots);
    *index = (hash_index){0};
}
