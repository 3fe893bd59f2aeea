/* How much room each of an evaluation's targets has (rule E6). A view is the evaluation's own copy
 * of a capacity bucket: its limit, and how many places other sessions hold. A changed limit reaches
 * the ledger only in views_commit, so an evaluation that is given up leaves the ledger alone. */
#include "engine/assign/capacity.h"
#include "engine/assign/workspace.h"
#include "engine/state/state.h"

uint32_t views_find(const workspace *work, const bucket_key *key) {
    index_probe probe = index_find(&work->seen, bucket_hash(key));
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (bucket_equal(&work->views.items[at].key, key))
            return at;
    return NO_INDEX;
}

static uint32_t view_of(workspace *work, const pool_member *member) {
    const world *world = work->world;
    const capacity *policy = definition_value(world->capacity);
    bucket_key key = {BUCKET_ACTOR, .actor = member->target.actor};
    const spot *spot = member->target.spot;
    if (spot)
        key = spot_bucket(spot);
    else if (!member->actor)
        key = (bucket_key){BUCKET_CELL, .cell = capacity_cell(member->place, world->grid)};
    else if (policy && policy->per_team)
        key.team = work->session->context->team;

    uint32_t at = views_find(work, &key);
    if (at != NO_INDEX)
        return at;
    const bucket *held = ledger_find(&world->ledger, &key);
    index_add(&work->seen, bucket_hash(&key), work->views.count);
    bucket_view view = {key, 1, held ? (int32_t)held->holders.count : 0, .run = member->target.run};
    if (held && !held->outdated && capacity_is_sticky(world))
        view.limit = held->limit;
    else if (!spot)
        view.limit = capacity_limit(work->world, work->session->context, member);
    view.renews = held && (held->outdated || held->limit != view.limit);
    array_push(work->views, view);
    return work->views.count - 1;
}

void views_prepare(workspace *work) {
    const pool *targets = &work->facts.pools[SIDE_TARGET];
    index_clear(&work->seen);
    work->views.count = 0;
    array_push(work->views, (bucket_view){.limit = LIMIT_UNLIMITED});
    work->view_of = TAKE(&work->world->scratch, uint32_t, targets->members.count);
    for (uint32_t i = 0; i < targets->members.count; i++)
        work->view_of[i] = view_of(work, &targets->members.items[i]);

    /* The session's own reservations are about to be decided again, so they take no room. */
    EACH_CHAINED (unit, work->session->assigned, actor, as_assigned) {
        uint32_t at = views_find(work, &unit->assignment.bucket);
        if (at != NO_INDEX)
            work->views.items[at].held--;
    }
}

int32_t views_limit(const bucket_view *view, const batch *batch) {
    bool is_shared = view->key.kind == BUCKET_ACTOR || view->key.kind == BUCKET_CELL;
    return batch->has_limit && is_shared && view->limit != LIMIT_BLOCKED ? (int32_t)batch->limit
                                                                         : view->limit;
}

void views_commit(workspace *work) {
    EACH (view, work->views) {
        if (!view->renews)
            continue;
        bucket *held = ledger_find(&work->world->ledger, &view->key);
        held->limit = view->limit;
        held->outdated = false;
        work->world->limits_changed = true;
    }
}

void views_tell_holders(world *world) {
    if (!world->limits_changed)
        return;
    world->limits_changed = false;
    EACH (unit, world->actors) {
        assignment *held = &(*unit)->assignment;
        const bucket *reserved = ledger_find(&world->ledger, &held->bucket);
        if (reserved && reserved->limit != held->limit) {
            held->limit = reserved->limit;
            actor_touch(world, *unit, CHANGED_ORDERS);
        }
    }
}
