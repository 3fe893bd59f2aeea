#include "engine/state/waits.h"

#include "engine/state/state.h"

uint64_t waits_target(const world *world, const bucket_key *bucket) {
    const actor *own = bucket->kind == BUCKET_ACTOR ? world_actor(world, bucket->actor) : NULL;
    return own ? hash_mix((uint64_t)own->number)
               : point_hash(hash_add(bucket->kind, name_hash(bucket->actor)), bucket->cell);
}

wait_clock waits_find(const world *world, const wait_clocks *clocks, uint64_t target,
                      const name *batch, uint32_t place) {
    const wait_clock *all = clocks->all.items;
    if (place < clocks->all.count && all[place].target == target && all[place].batch == batch->hash)
        return all[place];
    index_probe probe = index_find(&clocks->index, target);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (all[at].target == target && all[at].batch == batch->hash)
            return all[at];
    return (wait_clock){target, batch->hash, world->time_us};
}

void waits_replace(world *world, session *session, const wait_clock *clocks, uint32_t count) {
    wait_clocks *own = &session->waits;
    if (count == own->all.count &&
        (!count || memcmp(own->all.items, clocks, count * sizeof *clocks) == 0))
        return;
    world->waits += (int64_t)count - own->all.count;
    own->all.count = 0;
    index_clear(&own->index);
    for (uint32_t i = 0; i < count; i++) {
        index_add(&own->index, clocks[i].target, i);
        array_push(own->all, clocks[i]);
    }
}

void waits_restart(world *world, const bucket_key *bucket) {
    if (!world->waits || bucket->kind == BUCKET_NONE)
        return;
    uint64_t target = waits_target(world, bucket);
    budget_charge(world->budget, INT64_C(4) * world->sessions.count);
    EACH (running, world->sessions) {
        wait_clocks *own = &(*running)->waits;
        index_probe probe = index_find(&own->index, target);
        for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
            if (own->all.items[at].target == target)
                own->all.items[at].since_us = world->time_us;
    }
}

void waits_free(wait_clocks *clocks) {
    array_free(clocks->all);
    index_free(&clocks->index);
}
