#include "engine/state/ledger.h"

#include "base/hash.h"
#include "engine/state/actor.h"

#include <assert.h>

bool bucket_equal(const bucket_key *a, const bucket_key *b) {
    return a->kind == b->kind && a->actor == b->actor && a->team == b->team &&
           point_equal(a->cell, b->cell);
}

uint64_t bucket_hash(const bucket_key *key) {
    if (key->kind == BUCKET_ACTOR)
        return hash_add(key->actor->hash, name_hash(key->team));
    return hash_add(hash_add((uint32_t)key->cell.x, (uint64_t)key->cell.y << 32),
                    (uint32_t)key->cell.z + name_hash(key->actor));
}

bucket *ledger_find(const ledger *ledger, const bucket_key *key) {
    index_probe probe = index_find(&ledger->index, bucket_hash(key));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (bucket_equal(&ledger->buckets.items[at].key, key))
            return &ledger->buckets.items[at];
    return NULL;
}

void ledger_reserve(ledger *ledger, actor *unit) {
    const bucket_key *key = &unit->assignment.bucket;
    if (key->kind == BUCKET_NONE)
        return;
    bucket *held = ledger_find(ledger, key);
    if (!held) {
        index_add(&ledger->index, bucket_hash(key), ledger->buckets.count);
        array_push(ledger->buckets, (bucket){*key, unit->assignment.limit});
        held = array_last(ledger->buckets);
    }
    chain_append(&held->holders, &unit->as_holder);
}

void ledger_release(ledger *ledger, actor *unit) {
    const bucket_key *key = &unit->assignment.bucket;
    if (key->kind == BUCKET_NONE)
        return;
    bucket *held = ledger_find(ledger, key);
    assert(held);
    chain_remove(&held->holders, &unit->as_holder);
    if (held->holders.count)
        return;
    uint32_t at = (uint32_t)(held - ledger->buckets.items), last = --ledger->buckets.count;
    index_remove(&ledger->index, bucket_hash(key), at);
    if (at == last)
        return;
    *held = ledger->buckets.items[last];
    index_remove(&ledger->index, bucket_hash(&held->key), last);
    index_add(&ledger->index, bucket_hash(&held->key), at);
}

void ledger_free(ledger *ledger) {
    array_free(ledger->buckets);
    index_free(&ledger->index);
}
