/* How long each target has waited for a batch (rule F2). A session keeps this only for the batches
 * that read `waited`, and only for the targets that they last had. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/ledger.h"

/* Snapshots hold both hashes. */
typedef struct {
    uint64_t target, batch;
    int64_t since_us;
} wait_clock;

/* It starts as {0}. */
typedef struct {
    ARRAY(wait_clock) all; /* in the order that the last evaluation met them */
    hash_index index;      /* by target */
} wait_clocks;

/* What stands for the targets of a bucket. An actor that reuses an id is another. */
uint64_t waits_target(const world *world, const bucket_key *bucket);
/* The clock that a session has for them, or else one that starts now. It is most likely at `place`.
 */
wait_clock waits_find(const world *world, const wait_clocks *clocks, uint64_t target,
                      const name *batch, uint32_t place);
/* Gives a session these clocks in place of its own. */
void waits_replace(world *world, session *session, const wait_clock *clocks, uint32_t count);
/* Starts every session's clocks for a bucket again. */
void waits_restart(world *world, const bucket_key *bucket);
void waits_free(wait_clocks *clocks);
