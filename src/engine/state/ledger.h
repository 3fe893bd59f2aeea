/* The reservation ledger: how many assignments hold a place in each bucket (E6).
 *
 * Capacity belongs to the target, not to the source that reported it, so an enemy that is both
 * seen and pinged has one bucket.
 *
 * Between ticks, every reservation belongs to exactly one live assignment, which shows its bucket's
 * limit. world_check() tests that. Holders may outnumber a limit that has fallen. */
#pragma once

#include "base/chain.h"
#include "base/point.h"

typedef enum {
    BUCKET_NONE,
    BUCKET_ACTOR,
    BUCKET_CELL,
    BUCKET_COVER, /* spot.h says what these two hold */
    BUCKET_SLOT,
    BUCKET_KINDS /* a snapshot adds this to the kind of an outdated bucket */
} bucket_kind;

/* Members that its kind doesn't use are zero. */
typedef struct {
    bucket_kind kind;
    point cell;
    const name *actor; /* despawning frees its reservations, so the id is enough */
    const name *team;
} bucket_key;

typedef struct {
    bucket_key key;
    int32_t limit;
    item_chain holders; /* in no order */
    bool outdated;      /* its limit is to be found afresh, even if limits are sticky */
} bucket;

/* Only buckets that hold a reservation, in no order. It starts as {0}. */
typedef struct {
    ARRAY(bucket) buckets;
    hash_index index;
} ledger;

bool bucket_equal(const bucket_key *a, const bucket_key *b);
uint64_t bucket_hash(const bucket_key *key);

/* NULL if nothing is reserved there. */
bucket *ledger_find(const ledger *ledger, const bucket_key *key);
/* Both are for the unit's assignment, and do nothing for BUCKET_NONE. Its limit counts only if the
 * bucket was free. */
void ledger_reserve(ledger *ledger, muster_actor *unit);
void ledger_release(ledger *ledger, muster_actor *unit);
void ledger_free(ledger *ledger);
