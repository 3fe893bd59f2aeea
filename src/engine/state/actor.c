#include "engine/state/state.h"

enum {
    SPAWN_WORK = 2000,
    FIELD_BYTES = 4, /* in memory and in rows, for each byte that actor_measure counts */
};

static void set_bearer(world *world, const name *id, actor *bearer) {
    if (id->number >= world->bearers.count)
        array_resize(world->bearers, world->names.all.count);
    world->bearers.items[id->number] = bearer;
}

void actor_enter(world *world, actor *actor) {
    set_bearer(world, actor->id, actor);
    array_push(world->actors, actor);
    vicinity_note(world, actor);
}

void actor_touch(world *world, actor *actor, unsigned changes) {
    if (!actor->changed) {
        array_push(world->facts.changed, actor);
        budget_charge(world->budget, 8 + actor->tags.count + actor->attributes.count);
    }
    actor->changed |= changes;
    if (changes & (CHANGED_POSITION | CHANGED_PROFILE))
        vicinity_note(world, actor);
    if (changes & CHANGED_PROFILE)
        census_update(&world->census, actor);
}

bool actor_apply_archetype(const world *world, actor_spec *spec) {
    const definition *archetype =
        spec->archetype ? registry_find(&world->archetypes, spec->archetype) : NULL;
    if (archetype)
        *spec = actor_spec_over(spec, archetype->value);
    return archetype || !spec->archetype;
}

void actor_set_resolvers(actor *actor, const choice_list *resolvers) {
    definition_replace(&actor->resolvers, &resolvers_shape, resolvers->count ? resolvers : NULL);
}

int64_t actor_measure(const actor_spec *spec) {
    return shape_encoded_size(&archetype_shape, spec);
}

static int64_t spawn_bytes(int64_t measured) {
    return ACTOR_BYTES + FIELD_BYTES * measured;
}

const char *actor_limit_fault(const world *world, int64_t count, int64_t bytes) {
    if (world->actors.count - world->departed + count > ACTORS_MAX)
        return "too_many_actors";
    if (world->actor_bytes + count * bytes > ACTORS_MAX_BYTES)
        return "actors_too_large";
    return budget_could_hold(world->budget, count * spawn_bytes(bytes)) ? NULL : OVER_BUDGET;
}

actor *actor_spawn(world *world, const actor_spec *spec, int64_t bytes) {
    actor *spawned = NEW(actor);
    *spawned = (actor){
        .id = spec->id,
        .number = ++world->spawned,
        .spawned_bytes = bytes,
        .position = spec->position,
        .team = spec->team,
        .own_team = spec->team,
        .team_source = spec->team ? TEAM_SELF : TEAM_NONE,
        .role = spec->role,
        .aims_at = spec->aims_at,
        .agent.navmesh = spec->navmesh,
        .commandable = spec->commandable,
        .authority = spec->authority,
        .desired_location = spec->desired_location,
        .has_desired_location = spec->has_desired_location == GIVEN,
        .intents = definition_create(&intents_shape, &spec->intents),
    };
    world->actor_bytes += bytes;
    budget_charge(world->budget,
                  SPAWN_WORK + ((int64_t)spec->tags.count * spec->tags.count +
                                (int64_t)spec->attributes.count * spec->attributes.count) /
                                   4);
    budget_charge_bytes(world->budget, spawn_bytes(bytes));
    actor_enter(world, spawned);
    squad_index_move(world, spawned, spec->squad);
    actor_touch(world, spawned, CHANGED_ALL);
    EACH (tag, spec->tags)
        actor_add_tag(world, spawned, *tag);
    EACH (given, spec->attributes)
        actor_set_attribute(world, spawned, given->key, given->value);
    actor_set_resolvers(spawned, &spec->resolvers);
    team_refresh(world, spawned);
    return spawned;
}

void actor_begin_pursuit(actor *unit) {
    if (unit->current.target)
        chain_append(&unit->current.target->pursuers, &unit->as_pursuer);
}

void actor_end_pursuit(actor *unit) {
    if (unit->current.target)
        chain_remove(&unit->current.target->pursuers, &unit->as_pursuer);
}

void actor_leave(world *world, actor *actor) {
    set_bearer(world, actor->id, NULL);
    world->departed++;
    world->actor_bytes -= actor->spawned_bytes;
    world->judgements -= actor->judgements.count;
    squad_index_remove(world, actor);
    tag_index_remove(world, actor);
    vicinity_remove(&world->vicinity, actor);
    team_release(world, actor);
}

static int compare_numbers(const void *left, const void *right) {
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void forget_judgements(world *world, actor *unit, const int64_t *gone, uint32_t count) {
    uint32_t before = unit->judgements.count;
    budget_charge(world->budget, 1 + (int64_t)before * (32 - __builtin_clz(count)));
    unit->judgements.count = 0;
    for (uint32_t i = 0; i < before; i++)
        if (!bsearch(&unit->judgements.items[i].target, gone, count, sizeof *gone, compare_numbers))
            unit->judgements.items[unit->judgements.count++] = unit->judgements.items[i];
    world->judgements -= before - unit->judgements.count;
}

void actors_sweep(world *world) {
    if (!world->departed)
        return;
    uint32_t before = world->actors.count, count = 0;
    int64_t *gone = TAKE_RAW(&world->scratch, int64_t, world->departed);
    budget_charge(world->budget, before);
    world->actors.count = world->departed = 0;
    for (uint32_t i = 0; i < before; i++) {
        actor *next = world->actors.items[i];
        if (next->gone)
            gone[count++] = next->number;
        else
            world->actors.items[world->actors.count++] = next;
    }
    for (uint32_t i = 0; count && world->judgements && i < world->actors.count; i++)
        forget_judgements(world, world->actors.items[i], gone, count);
}

actor_list actors_sorted(world *world) {
    budget_charge(world->budget, (int64_t)SORT_WORK * world->sorter.added.count);
    numbered_list sorted = sorter_take(&world->sorter);
    actor_list list = {array_reserve(world->sorted, sorted.count), 0};
    EACH (each, sorted) {
        actor *next = list.items[list.count++] = each->item;
        __builtin_prefetch(next); /* in a large world, few are in the cache */
        __builtin_prefetch(&next->tags);
    }
    return list;
}

void actor_destroy(actor *actor) {
    if (!actor)
        return;
    definition_release(actor->intents);
    definition_release(actor->resolvers);
    definition_release(actor->current.definition);
    array_free(actor->tags);
    array_free(actor->filed.tag_places);
    array_free(actor->attributes);
    array_free(actor->judgements);
    array_free(actor->queue);
    array_free(actor->cooldowns);
    array_free(actor->agent.beliefs);
    array_free(actor->agent.route.corners);
    memory_free(actor);
}

void actor_move(world *world, actor *actor, point position) {
    if (point_equal(actor->position, position))
        return;
    actor->position = position;
    actor_touch(world, actor, CHANGED_POSITION);
}

uint32_t actor_find_attribute(const actor *actor, const name *key) {
    for (uint32_t i = 0; i < actor->attributes.count; i++)
        if (actor->attributes.items[i].key == key)
            return i;
    return NO_INDEX;
}

int64_t actor_attribute(const actor *actor, const name *key) {
    uint32_t at = actor ? actor_find_attribute(actor, key) : NO_INDEX;
    return at == NO_INDEX ? 0 : actor->attributes.items[at].value;
}

void actor_set_attribute(world *world, actor *actor, const name *key, int64_t value) {
    attribute set = {key, value};
    uint32_t at = actor_find_attribute(actor, key);
    budget_charge(world->budget, 1 + actor->attributes.count / 4);
    if (at >= actor->attributes.count)
        array_push(actor->attributes, set);
    else if (actor->attributes.items[at].value != set.value)
        actor->attributes.items[at] = set;
    else
        return;
    actor_touch(world, actor, CHANGED_ATTRIBUTES);
}

uint32_t actor_find_tag(const actor *actor, const name *tag) {
    for (uint32_t i = 0; i < actor->tags.count; i++)
        if (tag_equal(actor->tags.items[i], tag))
            return i;
    return NO_INDEX;
}

void actor_add_tag(world *world, actor *actor, const name *tag) {
    if (actor_find_tag(actor, tag) != NO_INDEX)
        return;
    tag_index_append(world, actor, tag);
    actor_touch(world, actor, CHANGED_PROFILE);
}

/* Where the judgement of that target is, or would go. */
static uint32_t judgement_place(const actor *unit, int64_t target, bool *found) {
    uint32_t low = 0, high = unit->judgements.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (unit->judgements.items[middle].target < target)
            low = middle + 1;
        else
            high = middle;
    }
    *found = low < unit->judgements.count && unit->judgements.items[low].target == target;
    return low;
}

const judgement *actor_judgement(const actor *unit, const actor *target) {
    bool found;
    uint32_t at = judgement_place(unit, target->number, &found);
    return found ? &unit->judgements.items[at] : NULL;
}

void actor_judge(world *world, actor *unit, judgement judgement) {
    bool found, kept = judgement.illegal || judgement.score;
    uint32_t at = judgement_place(unit, judgement.target, &found);
    world->judgements += kept - found;
    budget_charge(world->budget, 1 + (kept != found) * (unit->judgements.count - at) / 8);
    if (found && kept)
        unit->judgements.items[at] = judgement;
    else if (found)
        array_remove(unit->judgements, at);
    else if (kept)
        array_insert(unit->judgements, at, judgement);
}
