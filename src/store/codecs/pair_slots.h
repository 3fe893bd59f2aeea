/* The slots of one batch's units, or of its targets, in a pair chunk. */
#pragma once

#include "store/codecs/pair_layout.h"

/* It starts as {0}. */
typedef struct {
    ARRAY(pair_slot) all;
    hash_index index; /* a writer's */
    uint32_t begun;   /* a reader's: how many the frames so far have had */
} pair_slots;

/* What a writer and a reader both keep of one batch, from frame to frame. */
typedef struct {
    const name *name;
    int32_t bias, min_score;
    pair_slots units, targets;
} batch_stream;

/* Adds slot 0. */
void slots_start(pair_slots *slots);
/* The slot that `wanted` has, which is added if there is none that this frame hasn't used. It is
 * most likely the one that followed `before` last time. */
uint32_t slots_find(pair_slots *slots, uint32_t before, const pair_slot *wanted);

void slots_put(buffer *out, const pair_slots *slots);
/* For slots that haven't been started. */
void slots_get(decoder *in, pair_slots *slots);

/* Back to how they were before the first frame. */
void slots_rewind(pair_slots *slots);
void slots_free(pair_slots *slots);
