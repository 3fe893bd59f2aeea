/* The tactical layer's part of a world. */
#pragma once

#include "engine/level/level.h"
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

typedef struct {
    definition *definition; /* of a probe_spec */
    int64_t due_us;
} probe;

/* Runs each probe that is due. */
void probes_step(world *world);

/* Something that was found, and how far away. */
typedef struct {
    double distance;
    int64_t key;
} query_offer;

typedef struct {
    /* The state, which a snapshot holds. */
    level *level;          /* NULL if the scenario has none */
    int64_t level_version; /* counts the times that its sectors changed */
    obstacle_array obstacles;
    posted_sectors posted; /* none under rules 1 */
    ARRAY(smart_object) objects;
    ARRAY(probe) probes;
    ARRAY(squad *) squads; /* in the order that they formed */
    registry queries, squad_settings;
    definition *squad_defaults;
    int64_t claims, runs, obstacles_added, objects_added, squads_formed; /* the last numbers */

    /* Derived from the state. */
    hash_index holders; /* by spot: the number of the holder's id */
    hash_index object_index, squad_index;

    /* Scratch. */
    cover_finds finds;
    path path;
    ARRAY(actor *) seen;
    ARRAY(query_offer) offers; /* empty between uses */
    ARRAY(query_point) points;
    belief_array beliefs;
} tactics;

/* What the tactical layer did on one tick. The level keeps its own changes (level_changed), a squad
 * has a `changed_tick`, and smart objects and obstacles an `added_tick`. */
typedef struct {
    ARRAY(claim_fact) claims;
    ARRAY(const query_run *) runs;
    ARRAY(int64_t) squads_ended, objects_removed, obstacles_removed; /* their numbers */
    int64_t query_work;
    int64_t beliefs; /* that all actors hold, while squads step */
} tactics_facts;

void tactics_create(world *world);
void tactics_destroy(world *world);
void agent_free(agent *agent);
/* Ends all that a despawning actor holds. */
void tactics_release(world *world, actor *actor);
/* Step 3 of a tick: squads, then claims and uses, then probes. */
void tactics_step(world *world);
/* Adds what the layer decided on this tick, beside its events. */
uint64_t tactics_hash(const world *world, uint64_t hash);
/* The first broken invariant of claims, uses or squads, or NULL. */
const char *tactics_check(const world *world);

/* Where an actor's eyes are: standing, or as others can see it, which is crouched at cover. */
point agent_eyes(const world *world, point feet);
point agent_exposed_eyes(const world *world, const actor *actor);
/* Always true without a level. */
bool tactics_sees(const world *world, point from, point to);
/* The navmesh that an actor walks on, or NO_INDEX. There must be a level. */
uint32_t agent_navmesh(const world *world, const actor *actor);
/* Whether the other is hostile, alive, and not a controller whose pawn stands for it. */
bool agent_is_foe(world *world, const actor *one, const actor *other);
/* A squad member's target; or for anyone else, the nearest foe. It may be NULL. */
const actor *agent_threat(world *world, const actor *querier);
