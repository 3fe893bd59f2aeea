#include "engine/tactics/claim.h"
#include "engine/command/executor.h"
#include "engine/command/queue.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"
#include "engine/tactics/smart_object.h"

const char *const claim_end_words[] = {"held",      "released", "replaced", "lapsed",     "died",
                                       "despawned", "stale",    "removed",  "unassigned", NULL};

static uint64_t spot_hash(const spot *spot) {
    bucket_key key = spot_bucket(spot);
    return bucket_hash(&key);
}

static const cover_point *cover_at(const world *world, const spot *spot) {
    const level *level = world->tactics.level;
    return level && spot->has_cover
               ? level_cover(level, (cover_handle){spot->cover, spot->generation})
               : NULL;
}

bool spot_locate(const world *world, const spot *spot, point *out) {
    const cover_point *cover = cover_at(world, spot);
    const smart_object *object = spot->object ? smart_object_find(world, spot->object) : NULL;
    if (cover)
        *out = cover->position;
    else if (object && spot->slot >= 0 && spot->slot < object->slots.count)
        *out = object->slots.items[spot->slot].position;
    else
        return false;
    return true;
}

actor *spot_holder(const world *world, const spot *spot) {
    index_probe probe = index_find(&world->tactics.holders, spot_hash(spot));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (spot_equal(&world->bearers.items[at]->agent.claim.spot, spot))
            return world->bearers.items[at];
    return NULL;
}

bool spot_open_to(const world *world, const spot *spot, const actor *const *owners,
                  uint32_t count) {
    bucket_key key = spot_bucket(spot);
    const actor *holder = spot_holder(world, spot);
    bool claimed = holder, reserved = ledger_find(&world->ledger, &key);
    for (uint32_t i = 0; i < count && (claimed || reserved) && !budget_is_out(world->budget); i++) {
        budget_charge(world->budget, 2);
        claimed &= owners[i] != holder;
        reserved &= !bucket_equal(&owners[i]->assignment.bucket, &key);
    }
    return !claimed && !reserved;
}

bool claim_enter(world *world, const actor *unit) {
    const spot *claimed = &unit->agent.claim.spot;
    if (spot_holder(world, claimed))
        return false;
    index_add(&world->tactics.holders, spot_hash(claimed), unit->id->number);
    return true;
}

static int64_t distance_to_claim(const actor *unit) {
    return round_whole(point_distance(unit->position, unit->agent.claim.position));
}

static void announce(world *world, actor *unit, claim_end end) {
    const claim *held = &unit->agent.claim;
    event told = {.request.unit = unit->id, .claim = held->number};
    if (end) {
        told.reason = world_word(world, claim_end_words[end]);
    } else {
        told.spot = held->spot;
        told.request.location = held->position;
        told.request.has_location = GIVEN;
    }
    actor_touch(world, unit, CHANGED_AGENT);
    facts_event(world, end ? EVENT_CLAIM_ENDED : EVENT_CLAIM_STARTED, told);
    array_push(world->facts.tactics.claims, (claim_fact){*held, unit->id, end});
}

static const char *claim_fault(world *world, const actor *unit, const spot *spot, point *position) {
    if (unit->dead)
        return "unit_dead";
    if (!spot_locate(world, spot, position))
        return spot->object ? "unknown_slot" : "stale_handle";
    return spot_open_to(world, spot, &unit, 1) ? NULL : "claimed";
}

const char *claim_take(world *world, actor *unit, claim wanted) {
    claim *held = &unit->agent.claim;
    const char *fault = claim_fault(world, unit, &wanted.spot, &wanted.position);
    if (fault)
        return fault;
    if (!held->number || !spot_equal(&held->spot, &wanted.spot)) {
        claim_drop(world, unit, CLAIM_REPLACED);
        *held = wanted;
        held->number = ++world->tactics.claims;
        held->start_tick = world->tick;
        held->distance = distance_to_claim(unit);
        claim_enter(world, unit);
        announce(world, unit, CLAIM_HELD);
    }
    held->renewed_us = world->time_us;
    return NULL;
}

void claim_drop(world *world, actor *unit, claim_end why) {
    claim *held = &unit->agent.claim;
    if (!held->number)
        return;
    use_end(world, unit, world_word(world, why == CLAIM_REMOVED ? "removed" : "unavailable"));
    index_remove(&world->tactics.holders, spot_hash(&held->spot), unit->id->number);
    announce(world, unit, why);
    *held = (claim){0};
}

static bool near_claim(const world *world, const claim *held, point place) {
    int64_t range = world->settings.claim_range;
    const smart_object *object =
        held->spot.object ? smart_object_find(world, held->spot.object) : NULL;
    return point_distance(place, held->position) <=
           (double)(object ? MAX(range, object->use_range) : range);
}

bool claim_is_near(const world *world, const actor *unit) {
    return unit->agent.claim.number && near_claim(world, &unit->agent.claim, unit->position);
}

const cover_point *claim_cover(const world *world, const actor *unit) {
    return claim_is_near(world, unit) ? cover_at(world, &unit->agent.claim.spot) : NULL;
}

void claims_drop_stale(world *world) {
    actor_list all = world_actors(world);
    budget_charge(world->budget, INT64_C(2) * all.count);
    point place;
    EACH (unit, all)
        if ((*unit)->agent.claim.number && !spot_locate(world, &(*unit)->agent.claim.spot, &place))
            claim_drop(world, *unit, CLAIM_STALE);
}

void claims_drop_strip(world *world, cover_handle first) {
    budget_charge(world->budget, INT64_C(4) * STRIP_POINTS_MAX);
    for (int i = 0; i < STRIP_POINTS_MAX; i++) {
        spot place = spot_of_cover((cover_handle){first.index + i, first.generation});
        actor *holder = spot_holder(world, &place);
        if (holder)
            sorter_add(&world->sorter, holder->number, holder);
    }
    actor_list holders = actors_sorted(world);
    EACH (holder, holders)
        claim_drop(world, *holder, CLAIM_REMOVED);
}

/* Coming nearer counts, and so does any movement under orders to go there, since paths bend. A unit
 * that stands still isn't on its way, whatever it was told. */
static bool on_its_way(const world *world, const actor *unit, int64_t distance) {
    const claim *held = &unit->agent.claim;
    const request *order = &unit->current.request;
    const route_state *route = &unit->agent.route;
    return distance < held->distance ||
           (route->walked_tick == world->tick && near_claim(world, held, route->goal)) ||
           (distance != held->distance && request_located(order) &&
            near_claim(world, held, order->location));
}

/* Whether the spot that a unit is assigned has gone. An object that was added after the assignment
 * began only has the id of the one that was removed. */
static bool assigned_spot_gone(const world *world, const actor *unit) {
    spot reserved = spot_of_bucket(&unit->assignment.bucket);
    if (!spot_given(&reserved))
        return false;
    return !spot_locate(world, &reserved, &(point){0}) ||
           (reserved.object &&
            smart_object_find(world, reserved.object)->added_tick > unit->assignment.start_tick);
}

static void withdraw_assignment(world *world, actor *unit) {
    assignment_end(world, unit, world_word(world, "stale"));
    queue_withdraw(world, unit, "stale");
}

/* An assignment to the spot goes too, or it would keep others from what its unit can't use. */
static void forfeit(world *world, actor *unit, claim_end why) {
    spot reserved = spot_of_bucket(&unit->assignment.bucket);
    bool assigned = spot_equal(&reserved, &unit->agent.claim.spot);
    claim_drop(world, unit, why);
    if (assigned)
        withdraw_assignment(world, unit);
}

static void keep_up(world *world, actor *unit) {
    claim *held = &unit->agent.claim;
    int64_t distance = distance_to_claim(unit);
    if (claim_is_near(world, unit) || on_its_way(world, unit, distance))
        held->renewed_us = world->time_us;
    held->distance = distance;
    if (unit->dead)
        forfeit(world, unit, CLAIM_DIED);
    else if (world->time_us - held->renewed_us >= world->settings.claim_timeout)
        forfeit(world, unit, CLAIM_LAPSED);
    else
        use_advance(world, unit);
}

void claims_step(world *world) {
    if (!world->tactics.claims)
        return;
    EACH (living, world->actors) {
        actor *unit = *living;
        if (unit->agent.claim.number)
            keep_up(world, unit);
        if (assigned_spot_gone(world, unit))
            withdraw_assignment(world, unit);
    }
}
