/* The tactical layer's part of a world, and of a tick's facts. */
#pragma once

#include "base/point_tree.h"
#include "engine/level/level_spec.h"
#include "engine/level/level_state.h"
#include "engine/state/agent.h"
#include "engine/state/definition.h"
#include "engine/state/handles.h"
#include "engine/state/match.h"

typedef struct {
    obstacle obstacle;
    int64_t number, added_tick; /* numbered from 1 across the world */
} standing_obstacle;
typedef ARRAY(standing_obstacle) obstacle_array;

/* The sectors of a baked level that the game has replaced. Baking one again would undo that. */
typedef struct {
    int64_t column, row;
} sector_place;
typedef struct {
    ARRAY(sector_place) places;
    hash_index index;
} posted_sectors;

typedef struct {
    const level_spec *level_spec; /* the scenario's, or NULL */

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
    point_tree
        slots; /* of smart objects, in their order; a slot's kind is the number of its type */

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
