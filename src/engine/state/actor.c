#include "engine/state/state.h"

enum {
    SPAWN_WORK = 2000,
    FIELD_BYTES = 4,   /* in memory and in rows, for each byte that actor_measure counts */
    MOVES_A_UNIT = 32, /* of pointers in an array, for a unit of work */
};

static void set_bearer(world *world, const name *id, actor *bearer) {
    if (id->number >= world->bearers.count)
        array_resize(world->bearers, world->names.all.count);
    world->bearers.items[id->number] = bearer;
}

void actor_enter(world *world, actor *actor) {
    set_bearer(world, actor->id, actor);
    array_push(world->actors, actor);
    vicinity_outdate(&world->vicinity);
}

void actor_touch(world *world, actor *actor, unsigned changes) {
    if (!actor->changed) {
        array_push(world->facts.changed, actor);
        budget_charge(world->budget, 8 + actor->tags.count + actor->attributes.count);
    }
    actor->changed |= changes;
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
    if (world->actors.count + count > ACTORS_MAX)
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
    actor *target = unit->current.target;
    if (!target)
        return;
    unit->previous_pursuer = NULL;
    unit->next_pursuer = target->first_pursuer;
    if (unit->next_pursuer)
        unit->next_pursuer->previous_pursuer = unit;
    target->first_pursuer = unit;
}

void actor_end_pursuit(actor *unit) {
    actor *target = unit->current.target, *previous = unit->previous_pursuer;
    if (!target)
        return;
    *(previous ? &previous->next_pursuer : &target->first_pursuer) = unit->next_pursuer;
    if (unit->next_pursuer)
        unit->next_pursuer->previous_pursuer = previous;
}

static void leave_spawn_order(world *world, const actor *leaving) {
    uint32_t low = 0, high = world->actors.count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (world->actors.items[middle]->number < leaving->number)
            low = middle + 1;
        else
            high = middle;
    }
    array_remove(world->actors, low);
    budget_charge(world->budget, (world->actors.count - low) / MOVES_A_UNIT);
}

static void forget_judgements(world *world, const actor *leaving) {
    world->judgements -= leaving->judgements.count;
    for (uint32_t i = 0; world->judgements && i < world->actors.count; i++)
        actor_judge(world, world->actors.items[i], (judgement){.target = leaving->number});
}

void actor_leave(world *world, actor *actor) {
    set_bearer(world, actor->id, NULL);
    leave_spawn_order(world, actor);
    squad_index_remove(world, actor);
    vicinity_outdate(&world->vicinity);
    world->actor_bytes -= actor->spawned_bytes;
    team_release(world, actor);
    forget_judgements(world, actor);
}

void actor_destroy(actor *actor) {
    if (!actor)
        return;
    definition_release(actor->intents);
    definition_release(actor->resolvers);
    definition_release(actor->current.definition);
    array_free(actor->tags);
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
    vicinity_outdate(&world->vicinity);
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
    array_push(actor->tags, tag);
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

bool actor_is_dead(const world *world, const actor *actor) {
    EACH (tag, actor->tags)
        if (tag_satisfies_charged(world->budget, *tag, world->dead_tag))
            return true;
    return false;
}
