/* Living actors. Every change goes through here or calls actor_touch, so that the tick's hash and
 * the record see it. */
#pragma once

#include "base/chain.h"
#include "engine/state/actor_spec.h"
#include "engine/state/agent.h"
#include "engine/state/execution.h"
#include "engine/state/handles.h"
#include "engine/state/team.h"

typedef enum {
    CHANGED_POSITION = 1,
    CHANGED_ATTRIBUTES = 2,
    CHANGED_PROFILE = 4, /* team, possession, tags, squad, role, authority, desired location */
    CHANGED_ORDERS = 8,  /* current command, queue, last result, assignment */
    CHANGED_AGENT = 16,  /* claim, use of a smart object */
    CHANGED_ALL = 31,
} actor_change;

/* The game's own judgement of a unit and one target (`set_pairs`). */
typedef struct {
    int64_t target;      /* its number */
    const name *illegal; /* the reason, or NULL */
    int32_t score;
} judgement;

/* Where the world's indexes have an actor. The first three are 0 for nowhere. */
typedef struct {
    uint32_t leaf, unfiled, census;
    uint64_t tag_marks;
    ARRAY(uint32_t) tag_places; /* for each of its tags */
} actor_filing;

struct muster_actor {
    /* What others look at comes first, to share a line or two of the processor's cache. */
    const name *id;
    int64_t number; /* in spawn order, from 1, never given again */
    point position;
    bool dead; /* it has the tag of the fallen */
    bool gone; /* despawned on this tick, and freed on the next */
    bool commandable, authority;
    const name *team; /* by A2 */
    actor *pawn;
    ARRAY(const name *) tags;
    ARRAY(attribute) attributes; /* never removed or reordered */
    const name *squad, *role;

    unsigned changed; /* on this tick */
    team_source team_source;
    const name *own_team;
    const name *aims_at; /* as the game reports it */
    bool has_desired_location;
    point desired_location;
    int64_t spawned_bytes;
    actor_filing filed;
    item_chain pursuers; /* the units whose executions are aimed at it, in no order */
    item_chain sessions; /* whose context it is, in no order */
    chain_link as_pursuer, as_holder, as_assigned, as_squad_actor;
    definition *intents;
    definition *resolvers; /* NULL if it lists none */
    actor *controller;
    ARRAY(judgement) judgements; /* by target number */

    execution current;
    ARRAY(waiting) queue;
    last_result last;
    assignment assignment;
    ARRAY(cooldown) cooldowns;
    agent agent;
};

typedef LIST(actor *) actor_list;

/* Fills in what a spec's archetype supplies. False if that isn't defined. */
bool actor_apply_archetype(const world *world, actor_spec *spec);
/* What an actor counts for against ACTORS_MAX_BYTES. */
int64_t actor_measure(const actor_spec *spec);
/* The limit that so many more actors of that size would pass, or NULL. */
const char *actor_limit_fault(const world *world, int64_t count, int64_t bytes);
/* Adds an actor last in spawn order. Its id must be free. */
actor *actor_spawn(world *world, const actor_spec *spec, int64_t bytes);
/* The part of despawning that takes it out of the world's indexes and teams. */
void actor_leave(world *world, actor *actor);
/* Takes those that have left out of the spawn order, and out of others' judgements. That costs a
 * pass over all, so it waits until the tick's ops are over, or until the order is needed. */
void actors_sweep(world *world);
void actor_destroy(actor *actor);

/* Takes the actors out of the world's sorter, in spawn order. The list is valid until the next. */
actor_list actors_sorted(world *world);

/* Makes an actor the bearer of its id, last in spawn order. */
void actor_enter(world *world, actor *actor);
void actor_touch(world *world, actor *actor, unsigned changes);
void actor_move(world *world, actor *actor, point position);

void actor_set_resolvers(actor *actor, const choice_list *resolvers);

/* 0 when the attribute is missing, or the actor is NULL. */
int64_t actor_attribute(const actor *actor, const name *key);
/* The position of an attribute, or NO_INDEX. */
uint32_t actor_find_attribute(const actor *actor, const name *key);
/* The value must be within AMOUNT_MAX of 0. */
void actor_set_attribute(world *world, actor *actor, const name *key, int64_t value);

/* The position of a tag, compared whole, or NO_INDEX. */
uint32_t actor_find_tag(const actor *actor, const name *tag);
void actor_add_tag(world *world, actor *actor, const name *tag);

/* What the game said of this pair, or NULL. */
const judgement *actor_judgement(const actor *unit, const actor *target);
/* A judgement with no score and no reason clears the pair. */
void actor_judge(world *world, actor *unit, judgement judgement);

/* Call once a unit's execution has its target, if any, and again before it loses it. */
void actor_begin_pursuit(actor *unit);
void actor_end_pursuit(actor *unit);
