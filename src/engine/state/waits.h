/* How long each target has waited for a batch (rule F2). A session keeps this only for the batches
 * that may read `waited`, and only for the targets that they last had. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/ledger.h"

enum {
    WAITS_MAX = 4000000 /* in one world */
};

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

/* The targets whose clocks are to start again on this tick. It starts as {0}. */
typedef struct {
    ARRAY(uint64_t) targets;
    hash_index index;
} wait_restarts;

/* What stands for a bucket's targets: their actor's number, since an id may pass to another; or
 * with 0 for that, the bucket's place. */
static inline uint64_t waits_target(int64_t actor_number, const bucket_key *bucket) {
    return actor_number
               ? hash_mix((uint64_t)actor_number)
               : point_hash(hash_add(bucket->kind, name_hash(bucket->actor)), bucket->cell);
}

/* The place of the clock that is for the same as `wanted`, or NO_INDEX. */
uint32_t waits_find(const wait_clocks *clocks, wait_clock wanted);

static inline bool waits_have_at(const wait_clocks *clocks, uint32_t place, wait_clock wanted) {
    return place < clocks->all.count && clocks->all.items[place].target == wanted.target &&
           clocks->all.items[place].batch == wanted.batch;
}

/* Gives a session these clocks in place of its own. */
void waits_replace(world *world, session *session, const wait_clock *clocks, uint32_t count);
/* Starts every session's clocks for a bucket again. A session's own show that after waits_settle,
 * which must come before they are read. waits_settle_all ends the tick's restarts. */
void waits_restart(world *world, const bucket_key *bucket);
void waits_settle(world *world, session *session);
void waits_settle_all(world *world);
void waits_free(wait_clocks *clocks);
