/* E1: the union of a session's sources, with everything that was dropped and why. */
#include "base/hash.h"
#include "engine/assign/source.h"
#include "engine/assign/workspace.h"
#include "engine/world/state.h"

struct gathering {
    workspace *work;
    side side;
    uint32_t source;
    const name *source_tag;
    source_count *count;
};

static bool same_target(const target *a, const target *b) {
    return a->actor == b->actor && a->has_location == b->has_location &&
           point_equal(a->location, b->location) && tag_equal(a->source_tag, b->source_tag);
}

static uint64_t target_hash(const target *item) {
    uint64_t hash =
        name_hash(item->actor) + (item->source_tag ? item->source_tag->folded->hash : 0);
    if (!item->has_location)
        return hash;
    return hash_add(hash, bucket_hash(&(bucket_key){BUCKET_CELL, .cell = item->location}));
}

static bool already_in_pool(const workspace *work, const target *item, uint64_t hash) {
    index_probe probe = index_find(&work->seen, hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (same_target(&work->members.items[at].target, item))
            return true;
    return false;
}

void gather_item(gathering *out, const target *item) {
    workspace *work = out->work;
    pool_member member = {.target.actor = item->actor,
                          .source = out->source,
                          .actor = world_actor(work->world, item->actor)};
    if (out->side == SIDE_UNIT) {
        if (!item->actor)
            return;
        member.dropped = request_unit_fault(member.actor);
    } else {
        member.target = *item;
        member.target.has_location = item->has_location == GIVEN;
        if (!item->source_tag)
            member.target.source_tag = out->source_tag;
        member.dropped = item->actor && !member.actor ? "unknown_actor" : NULL;
    }
    out->count->emitted++;

    uint64_t hash = target_hash(&member.target);
    if (!member.dropped && already_in_pool(work, &member.target, hash))
        member.dropped = "duplicate";
    if (member.dropped) {
        array_push(work->dropped, member);
        return;
    }
    member.place =
        member.actor && !member.target.has_location ? member.actor->position : item->location;
    index_add(&work->seen, hash, work->members.count);
    array_push(work->members, member);
    out->count->kept++;
}

void gather_actor(gathering *out, const name *id) {
    gather_item(out, &(target){.actor = id});
}

void gather_pool(workspace *work, side side, const choice_list *sources) {
    arena *scratch = &work->world->scratch;
    pool *pool = &work->facts.pools[side];
    work->members.count = work->dropped.count = 0;
    index_clear(&work->seen);
    pool->sources.items = TAKE(scratch, source_count, sources->count);
    pool->sources.count = sources->count;
    for (uint32_t i = 0; i < sources->count; i++) {
        const choice *source = &sources->items[i];
        pool->sources.items[i].type = source->shape->name;
        gathering out = {work, side, i, *(const name **)source->settings, &pool->sources.items[i]};
        scope scope = {work->world, work->session->context, source->settings};
        if (scope.context)
            ((const source_kind *)source->shape)->gather(&scope, &out);
    }
    pool->members.count = work->members.count;
    pool->members.items =
        arena_copy(scratch, work->members.items, work->members.count, sizeof(pool_member));
    pool->dropped.count = work->dropped.count;
    pool->dropped.items =
        arena_copy(scratch, work->dropped.items, work->dropped.count, sizeof(pool_member));
}
