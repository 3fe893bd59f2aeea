/* Spots: the things that can be claimed, which are cover points and smart objects' slots. */
#pragma once

#include "engine/level/cover.h"
#include "engine/state/ledger.h"

/* A cover handle, or an object and one of its slots. All zero is no spot. */
typedef struct {
    const name *object;
    int64_t cover, generation, slot;
    presence has_cover, has_generation, has_slot;
} spot;

// clang-format off
/* The fields of a struct's `spot` member. */
#define SPOT_FIELDS(type)                                                                          \
    {"cover", &spot_number_shape, offsetof(type, spot.cover), offsetof(type, spot.has_cover) + 1,  \
     .help = "A cover point's index."},                                                            \
    {"generation", &spot_number_shape, offsetof(type, spot.generation),                            \
     offsetof(type, spot.has_generation) + 1,                                                      \
     .help = "Its generation. A rebake makes the old one stale."},                                 \
    {"object", &name_shape, offsetof(type, spot.object), .help = "A smart object's id."},          \
    {"slot", &spot_number_shape, offsetof(type, spot.slot), offsetof(type, spot.has_slot) + 1,     \
     .help = "One of its slots, by position."}
// clang-format on

extern const shape spot_number_shape;

static inline spot spot_of_cover(cover_handle handle) {
    return (spot){.cover = handle.index,
                  .generation = handle.generation,
                  .has_cover = GIVEN,
                  .has_generation = GIVEN};
}

static inline spot spot_of_slot(const name *object, int64_t slot) {
    return (spot){object, .slot = slot, .has_slot = GIVEN};
}

static inline bool spot_given(const spot *spot) {
    return spot->has_cover || spot->object;
}

static inline bool spot_equal(const spot *a, const spot *b) {
    return a->object == b->object && a->cover == b->cover && a->generation == b->generation &&
           a->slot == b->slot;
}

/* A spot is its own bucket, of limit 1. */
static inline bucket_key spot_bucket(const spot *spot) {
    if (spot->object)
        return (bucket_key){BUCKET_SLOT, {(int32_t)spot->slot}, spot->object};
    return (bucket_key){BUCKET_COVER, {(int32_t)spot->cover, (int32_t)spot->generation}};
}

/* The grid on which requests are alike. Two spots may lie in one cell, and a unit that is going to
 * one isn't going to the other. */
static inline int32_t spot_grid(const spot *spot, int32_t grid) {
    return spot && spot_given(spot) ? 1 : grid;
}

/* No spot, for any other kind of bucket. */
static inline spot spot_of_bucket(const bucket_key *key) {
    if (key->kind == BUCKET_SLOT)
        return spot_of_slot(key->actor, key->cell.x);
    return key->kind == BUCKET_COVER ? spot_of_cover((cover_handle){key->cell.x, key->cell.y})
                                     : (spot){0};
}
