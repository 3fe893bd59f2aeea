/* The tactical layer's life in a world, and what its parts ask of an actor. */
#include "engine/tactics/tactics.h"
#include "base/hash.h"
#include "engine/command/executor.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/obstacles.h"
#include "engine/tactics/query_run.h"
#include "engine/tactics/smart_object.h"
#include "engine/tactics/squad.h"

void tactics_create(world *world) {
    if (!world->tactics.level_spec)
        return;
    world->tactics.level = level_create(world->tactics.level_spec, world->settings.units_per_metre);
    level_charge_to(world->tactics.level, world->budget);
}

void tactics_destroy(world *world) {
    tactics *tactics = &world->tactics;
    level_destroy(tactics->level);
    smart_objects_free(world);
    EACH (running, tactics->probes)
        definition_release(running->definition);
    EACH (formed, tactics->squads)
        squad_destroy(*formed);
    array_free(tactics->obstacles);
    posted_sectors_free(&tactics->posted);
    array_free(tactics->probes);
    array_free(tactics->squads);
    registry_free(&tactics->queries);
    registry_free(&tactics->squad_settings);
    definition_release(tactics->squad_defaults);
    index_free(&tactics->holders);
    index_free(&tactics->squad_index);
    array_free(tactics->finds);
    array_free(tactics->path);
    array_free(tactics->seen);
    array_free(tactics->offers);
    array_free(tactics->points);
    array_free(tactics->beliefs);
}

void tactics_release(world *world, actor *actor) {
    claim_drop(world, actor, CLAIM_DESPAWNED);
    squad_leave(world, actor, "despawned");
}

void tactics_step(world *world) {
    squads_step(world);
    claims_step(world);
    probes_step(world);
}

point agent_eyes(const world *world, point feet) {
    return point_raised(feet, world->settings.eye_height);
}

point agent_exposed_eyes(const world *world, const actor *actor) {
    return claim_cover(world, actor)
               ? point_raised(actor->position, level_crouch_height(world->tactics.level))
               : agent_eyes(world, actor->position);
}

bool tactics_sees(const world *world, point from, point to) {
    return !world->tactics.level || point_equal(from, to) ||
           level_sees(world->tactics.level, from, to);
}

uint32_t agent_navmesh(const world *world, const actor *actor) {
    return level_find_navmesh(world->tactics.level, actor->agent.navmesh);
}

bool agent_is_foe(world *world, const actor *one, const actor *other) {
    return !other->pawn && team_attitude(world, one, other) == MUSTER_HOSTILE && !other->dead;
}

const actor *agent_threat(world *world, const actor *querier) {
    if (querier->squad)
        return world_actor(world, querier->agent.member.target);
    attitude hostile = MUSTER_HOSTILE;
    return vicinity_nearest(world, &(actor_search){querier, INFINITY, {&hostile, 1}});
}

static uint64_t add_run(uint64_t hash, const query_run *run) {
    hash = hash_add(hash_add(hash, name_hash(run->unit)), name_hash(run->threat));
    hash = hash_add(hash_add(hash, run->result), run->generated);
    EACH (point, run->points) {
        hash = hash_add(point_hash(hash, point->position), point->outcome);
        hash = hash_add(hash_add(hash, point->removed_by), (uint32_t)point->score);
        for (uint32_t i = 0; i < run->tests.count; i++)
            hash = hash_add(hash, (uint64_t)point->raw[i]);
    }
    return hash;
}

static uint64_t add_squad(uint64_t hash, const squad *squad) {
    hash = hash_add(hash_add(hash, squad->name->hash), name_hash(squad->target));
    EACH (member, squad->members) {
        const membership *part = &(*member)->agent.member;
        hash = hash_add(hash_add(hash, (uint64_t)(*member)->number), name_hash(part->target));
        hash = hash_add(hash, (uint64_t)part->confidence * 2 + part->exposed);
    }
    return hash;
}

uint64_t tactics_hash(const world *world, uint64_t hash) {
    EACH (run, world->facts.tactics.runs)
        hash = add_run(hash, *run);
    EACH (formed, world->tactics.squads)
        if ((*formed)->changed_tick == world->tick)
            hash = add_squad(hash, *formed);
    return hash;
}
