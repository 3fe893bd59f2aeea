#include "engine/state/waits.h"

#include "engine/state/state.h"

uint32_t waits_find(const wait_clocks *clocks, wait_clock wanted) {
    index_probe probe = index_find(&clocks->index, wanted.target);
    uint32_t at;
    while ((at = index_next(&probe)) != NO_INDEX && !waits_have_at(clocks, at, wanted))
        continue;
    return at;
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

static bool is_restarted(const wait_restarts *restarts, uint64_t target) {
    index_probe probe = index_find(&restarts->index, target);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (restarts->targets.items[at] == target)
            return true;
    return false;
}

void waits_restart(world *world, const bucket_key *bucket) {
    if (!world->waits || bucket->kind == BUCKET_NONE)
        return;
    const actor *own = bucket->kind == BUCKET_ACTOR ? world_actor(world, bucket->actor) : NULL;
    uint64_t target = waits_target(own ? own->number : 0, bucket);
    if (is_restarted(&world->restarts, target))
        return;
    index_add(&world->restarts.index, target, world->restarts.targets.count);
    array_push(world->restarts.targets, target);
}

/* Goes through whichever are fewer. */
void waits_settle(world *world, session *session) {
    wait_clocks *own = &session->waits;
    const wait_restarts *restarts = &world->restarts;
    budget_charge(world->budget, INT64_C(4) * MIN(own->all.count, restarts->targets.count));
    if (own->all.count <= restarts->targets.count) {
        EACH (clock, own->all)
            if (is_restarted(restarts, clock->target))
                clock->since_us = world->time_us;
        return;
    }
    EACH (target, restarts->targets) {
        index_probe probe = index_find(&own->index, *target);
        for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
            if (own->all.items[at].target == *target)
                own->all.items[at].since_us = world->time_us;
    }
}

void waits_settle_all(world *world) {
    if (!world->restarts.targets.count)
        return;
    EACH (running, world->sessions)
        waits_settle(world, *running);
    world->restarts.targets.count = 0;
    index_clear(&world->restarts.index);
}

void waits_free(wait_clocks *clocks) {
    array_free(clocks->all);
    index_free(&clocks->index);
}
