/* The first stage of an evaluation: runs a session's sources, in order, to fill its pools of units
 * and of targets (rule E1). A pool has no duplicates; an item that can't join is kept aside with
 * the reason, for the record. Units must be gathered first, since a query for targets treats the
 * spots that those units have claimed as free. */
#include "base/hash.h"
#include "engine/assign/source.h"
#include "engine/assign/workspace.h"
#include "engine/command/order.h"
#include "engine/state/state.h"

struct muster_pool {
    world *world;
    workspace *work; /* NULL if items are only counted */
    side side;
    uint32_t source;
    const name *source_tag;
    source_count *count;
    const name *director; /* that is asking, if no session is */
};

/* Slots may share a position, and each still takes a unit. */
static bool same_target(const target *a, const target *b) {
    if (a->spot && b->spot && !spot_equal(a->spot, b->spot))
        return false;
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

/* The workspace is used again by each pool, so only an outsize one pays for its room there too. */
static inline bool pay_for_item(const muster_pool *out, int64_t tags) {
    const workspace *work = out->work;
    int64_t bytes = 0;
    if (work)
        bytes = work->members.count + work->dropped.count > ACTORS_MAX ? 4 * MEMBER_BYTES
                                                                       : MEMBER_BYTES;
    budget_charge(out->world->budget, 8);
    budget_charge_bytes(out->world->budget, work ? bytes + 16 * tags : 0);
    return !budget_is_out(out->world->budget);
}

void gather_item(muster_pool *out, const target *item) {
    workspace *work = out->work;
    if (!pay_for_item(out, item->tags.count))
        return;
    pool_member member = {.target.actor = item->actor,
                          .source = out->source,
                          .actor = world_actor(out->world, item->actor)};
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
    if (!work) {
        out->count->kept += !member.dropped;
        return;
    }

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

void gather_actor(muster_pool *out, const name *id) {
    gather_item(out, &(target){.actor = id});
}

query_request gather_query_request(const muster_pool *out) {
    const workspace *work = out->work;
    if (!work)
        return (query_request){.origin = ASKED_BY_DIRECTOR, .asked_by = out->director};
    query_request request = {.origin = ASKED_BY_SESSION,
                             .asked_by = work->session->name,
                             .session_number = work->session->number};
    if (out->side == SIDE_UNIT)
        return request;
    const pool *units = &work->facts.pools[SIDE_UNIT];
    budget_charge_bytes(out->world->budget, INT64_C(8) * units->members.count);
    const actor **owners = TAKE(&out->world->scratch, const actor *, units->members.count);
    EACH (member, units->members)
        owners[request.owners.count++] = member->actor;
    request.owners.items = owners;
    return request;
}

void muster_emit_actor(muster_pool *pool, const muster_actor *actor) {
    gather_actor(pool, actor->id);
}

static bool read_item(world *world, const muster_item *item, target *out) {
    *out = (target){world_checked_name(world, &name_shape, item->actor),
                    world_checked_name(world, &tag_shape, item->source_tag), .score = item->score,
                    .location = item->location ? *item->location : (point){0},
                    .has_location = item->location != NULL};
    while (item->tags && item->tags[out->tags.count])
        out->tags.count++;
    out->tags.items = TAKE(&world->scratch, const name *, out->tags.count);
    bool valid = out->tags.count <= TAGS_MAX;
    for (uint32_t i = 0; i < out->tags.count; i++)
        valid &=
            (out->tags.items[i] = world_checked_name(world, &tag_shape, item->tags[i])) != NULL;
    return valid && !item->actor == !out->actor && !item->source_tag == !out->source_tag &&
           (item->actor || item->location) && point_in_range(out->location) &&
           out->score == clamp_within(out->score, SCORE_MAX);
}

void muster_emit(muster_pool *pool, const muster_item *item) {
    target read;
    if (!pay_for_item(pool, 0))
        return;
    if (read_item(pool->world, item, &read)) {
        gather_item(pool, &read);
        return;
    }
    pool->count->emitted++;
    if (pool->work)
        array_push(pool->work->dropped, (pool_member){.target.actor = read.actor,
                                                      .source = pool->source,
                                                      .dropped = "invalid"});
}

/* Without a context, every source emits nothing. */
static void run_source(const choice *source, const actor *context, muster_pool out) {
    out.source_tag = *(const name **)source->settings;
    budget_charge(out.world->budget, 16);
    if (context && !budget_is_out(out.world->budget))
        ((const muster_source *)choice_table(source))
            ->gather(&(muster_call){out.world, context, source->settings}, &out);
}

bool gather_finds_nothing(world *world, const name *director, const actor *context,
                          const choice *source) {
    source_count count = {0};
    run_source(source, context,
               (muster_pool){world, .side = SIDE_TARGET, .count = &count, .director = director});
    return !count.kept;
}

void gather_pool(workspace *work, side side, const choice_list *sources) {
    arena *scratch = &work->world->scratch;
    pool *pool = &work->facts.pools[side];
    work->members.count = work->dropped.count = 0;
    index_clear(&work->seen);
    pool->sources.items = TAKE(scratch, source_count, sources->count);
    pool->sources.count = sources->count;
    budget_charge_bytes(work->world->budget, FACT_BYTES + (int64_t)FILTER_BYTES * sources->count);
    for (uint32_t i = 0; i < sources->count; i++) {
        const choice *source = &sources->items[i];
        pool->sources.items[i].type = choice_name(source);
        run_source(source, work->session->context,
                   (muster_pool){work->world, work, side, i, .count = &pool->sources.items[i]});
    }
    pool->members.count = work->members.count;
    pool->members.items =
        arena_copy(scratch, work->members.items, work->members.count, sizeof(pool_member));
    pool->dropped.count = work->dropped.count;
    pool->dropped.items =
        arena_copy(scratch, work->dropped.items, work->dropped.count, sizeof(pool_member));
}
