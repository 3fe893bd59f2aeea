/* The tactical layer as a whole: its step in a tick, its ops, probes, and what actors can see. */
#pragma once

#include "engine/level/level.h"
#include "engine/state/op.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/obstacles.h"
#include "engine/tactics/query_run.h"
#include "engine/tactics/smart_object.h"
#include "engine/tactics/squad.h"

enum {
    PROBES_MAX = 10000
};

typedef struct {
    const name *name, *unit;
    query query;
    threat threat;
    int64_t interval;
    bool claim_best;
} probe_spec;
extern const field probe_fields[];
extern const shape probe_shape;

typedef struct probe {
    definition *definition; /* of a probe_spec */
    int64_t due_us;
} probe;

/* Runs each probe that is due. */
void probes_step(world *world);

/* Something that was found, and how far away. */
typedef struct query_offer {
    double distance;
    int64_t key;
} query_offer;

extern const op_kind add_obstacle_op, remove_obstacle_op, set_sectors_op, add_cover_op,
    remove_cover_op, query_op, start_probe_op, stop_probe_op, claim_op, release_claim_op,
    add_smart_object_op, remove_smart_object_op, pick_smart_object_op, use_smart_object_op,
    finish_use_op, set_confidence_op;

void tactics_create(world *world);
void tactics_destroy(world *world);
/* Ends all that a despawning actor holds. */
void tactics_release(world *world, actor *actor);
/* Step 3 of a tick: squads, then claims and uses, then probes. */
void tactics_step(world *world);
/* Adds what the layer decided on this tick, beside its events. */
uint64_t tactics_hash(const world *world, uint64_t hash);
/* The first broken invariant of claims, uses or squads, or NULL. */
const char *tactics_check(const world *world);

/* Where the eyes of an actor that stands there are. */
point agent_eyes(const world *world, point feet);
/* Always true without a level. */
bool tactics_sees(const world *world, point from, point to);
/* The navmesh that an actor walks on, or NO_INDEX. There must be a level. */
uint32_t agent_navmesh(const world *world, const actor *actor);
/* Whether the other is hostile, alive, and not a controller whose pawn stands for it. */
bool agent_is_foe(world *world, const actor *one, const actor *other);
/* A squad member's target; or for anyone else, the nearest foe. It may be NULL. */
const actor *agent_threat(world *world, const actor *querier);
