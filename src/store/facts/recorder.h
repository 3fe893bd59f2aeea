/* Gathers one live world's facts into bundles for the store. It borrows the world's names. */
#pragma once

#include "engine/state/state.h"
#include "store/facts/row.h"

#include <stdatomic.h>

enum {
    CHECKPOINT_TICKS = 600,
    OPEN_CHUNKS_MAX_BYTES = 48 << 20, /* for all worlds together */
};

typedef struct recorder recorder;

/* Starts after the world's last tick, which must be a checkpoint's or -1. `open_bytes` counts the
 * open chunks of every recorder that shares it. The store has the rows through `written_tick`
 * already, so those aren't given again; its chunks are. */
recorder *recorder_create(int64_t world_id, const world *world, int64_t written_tick,
                          atomic_size_t *open_bytes);
void recorder_destroy(recorder *recorder);

/* Takes in the tick that the world has just played. `journalled` is the size of its entry. */
void recorder_tick(recorder *recorder, const world *world, size_t journalled);

/* The bundle that it is filling. */
fact_bundle *recorder_bundle(recorder *recorder);

/* Whether it is time for a checkpoint: on every 600th tick, or sooner in a heavy world. */
bool recorder_wants_checkpoint(const recorder *recorder);
/* Whether so much waits that it should be spilled. */
bool recorder_is_heavy(const recorder *recorder);
/* About how much memory it takes. */
size_t recorder_footprint(const recorder *recorder);
/* Whether there are ticks that no flush, or no checkpoint, has covered. */
bool recorder_is_behind(const recorder *recorder);
bool recorder_is_past_checkpoint(const recorder *recorder);

/* Each gives a bundle that the caller owns. Bundles must be written in the order given. */

/* What is already complete. */
fact_bundle *recorder_spill(recorder *recorder);
/* Everything through the last tick. Open chunks are given as they stand, and stay open: a later
 * bundle replaces them, so that a query sees every tick without making chunks small. */
fact_bundle *recorder_flush(recorder *recorder);
/* Everything through the last tick, with all chunks sealed, spans ended, and the world's snapshot.
 */
fact_bundle *recorder_checkpoint(recorder *recorder, const world *world);
