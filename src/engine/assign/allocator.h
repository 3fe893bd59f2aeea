/* Allocators pick among a batch's candidates (E7). To add one, write its allocator_kind and list
 * it in select.c. */
#pragma once

#include "engine/assign/pair_table.h"

enum {
    ROOM_UNLIMITED = INT32_MAX
};

typedef struct {
    const void *settings;
    arena *scratch;
    uint32_t units, buckets;
    const unit_row *rows;   /* by unit: where its pairs are */
    const uint32_t *bucket; /* by pair; NO_INDEX unless it is a candidate, and 0 if it needs none */
    const int32_t *score;   /* by pair */
    int32_t *room, *load;   /* by bucket; the allocator's to change */
    uint32_t *pick;         /* by unit: the pair picked. All start as NO_INDEX */
} allocation;

typedef struct {
    shape shape;
    void (*allocate)(allocation *allocation);
} allocator_kind;

extern const shape allocator_shape;
extern const allocator_kind greedy_allocator, spread_allocator;
