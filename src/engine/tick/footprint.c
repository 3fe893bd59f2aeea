#include "engine/tick/footprint.h"

#include "engine/assign/workspace.h"
#include "engine/state/state.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/smart_object.h"
#include "engine/tactics/tactics.h"

/* A shared one counts in equal parts for its holders. */
static size_t of_definition(const definition *held) {
    return held ? (sizeof *held + held->arena.size) / held->holders : 0;
}

static size_t of_registry(const registry *known) {
    size_t size = array_bytes(known->entries);
    EACH (entry, known->entries)
        size += of_definition(entry->definition);
    return size;
}

static size_t of_actor(const actor *living) {
    return sizeof *living + array_bytes(living->tags) + array_bytes(living->filed.tag_places) +
           array_bytes(living->attributes) + array_bytes(living->judgements) +
           array_bytes(living->queue) + array_bytes(living->agent.beliefs) +
           of_definition(living->intents) + of_definition(living->resolvers);
}

static size_t of_session(const session *running) {
    return sizeof *running + of_definition(running->inline_plan) +
           of_definition(running->sources[SIDE_UNIT]) +
           of_definition(running->sources[SIDE_TARGET]) + array_bytes(running->waits.all);
}

static size_t of_tactics(const tactics *all) {
    size_t size = array_bytes(all->obstacles) + array_bytes(all->objects) +
                  point_tree_footprint(&all->slots) + of_registry(&all->queries) +
                  of_registry(&all->squad_settings) +
                  (all->level ? level_footprint(all->level) : 0);
    EACH (each, all->probes)
        size += of_definition(each->definition);
    return size;
}

static size_t of_indexes(const world *world) {
    return array_bytes(world->bearers) + array_bytes(world->named_sessions) +
           point_tree_footprint(&world->vicinity.tree) + array_bytes(world->vicinity.unfiled) +
           array_bytes(world->tag_index.entries) + world->tag_index.bytes +
           array_bytes(world->census.entries);
}

size_t world_footprint(const world *world) {
    size_t size = sizeof *world + world->scenario_arena.size + world->names.arena.size +
                  array_bytes(world->names.all) +
                  world->names.index.capacity * sizeof(struct index_slot) +
                  array_bytes(world->actors) + of_indexes(world) +
                  array_bytes(world->ledger.buckets) + of_registry(&world->commands) +
                  of_registry(&world->plans) + of_registry(&world->archetypes) +
                  of_registry(&world->lists) + of_registry(&world->lasting_updates) +
                  of_tactics(&world->tactics) + world_tick_footprint(world);
    EACH (living, world->actors)
        size += of_actor(*living);
    EACH (running, world->sessions)
        size += of_session(*running);
    return size;
}

size_t world_tick_footprint(const world *world) {
    const tick_facts *facts = &world->facts;
    const workspace *work = world->workspace;
    return world->scratch.size + array_bytes(world->hashed) + array_bytes(facts->events) +
           array_bytes(facts->requests) + array_bytes(facts->executions) +
           array_bytes(facts->assignments) + array_bytes(facts->evaluations) +
           array_bytes(facts->changed) + array_bytes(facts->tactics.claims) + sizeof *work +
           array_bytes(work->members) + array_bytes(work->dropped) + array_bytes(work->views) +
           array_bytes(work->selections) + array_bytes(work->clocks);
}

void world_free_tick(world *world) {
    facts_free(&world->facts);
    arena_free(&world->scratch);
    array_free(world->hashed);
    workspace_destroy(world->workspace);
    world->workspace = NEW(workspace);
}
