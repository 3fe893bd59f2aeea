/* What a world holds. The engine's modules change it; the recorder reads it between ticks. */
#pragma once

#include "engine/state/actor.h"
#include "engine/state/census.h"
#include "engine/state/definition.h"
#include "engine/state/facts.h"
#include "engine/state/ledger.h"
#include "engine/state/rota.h"
#include "engine/state/settings.h"
#include "engine/state/squad_index.h"
#include "engine/state/tag_index.h"
#include "engine/state/vicinity.h"

enum {
    ACTORS_MAX = 100000,
    ACTORS_MAX_BYTES =
        128 << 20, /* of their fields as spawned, which archetypes and waves multiply */
    SESSIONS_MAX = 10000
};

struct world {
    /* Fixed at creation. */
    int64_t rules; /* their version */
    names names;
    arena scenario_arena;
    scenario *scenario;
    settings settings; /* the scenario's */
    const extensions *extensions;
    spending allowance; /* for each tick; only tests change it */

    /* The state, which a snapshot holds. */
    int64_t tick; /* the last one played, or -1 */
    int64_t time_us;
    uint64_t hash;
    uint64_t random;
    int64_t spawned, executions, assignments, sessions_started; /* the last number given to each */
    bool updating;                                              /* S5 */
    ARRAY(actor *) actors;                                      /* in spawn order; see `departed` */
    ARRAY(session *) sessions;                                  /* running, in start order */
    registry commands, plans, archetypes, lists, lasting_updates;
    definition *capacity, *relations, *team_policy;
    LIST(director) directors;    /* as the scenario's */
    ARRAY(const name *) signals; /* that directors have yet to see */
    ARRAY(attribute) outcomes;   /* as the game last reported them */
    uint32_t rota_starts[ROTAS];
    tactics tactics;

    /* Derived from the state. */
    ARRAY(actor *) bearers;          /* by the number of an id */
    ARRAY(session *) named_sessions; /* by the number of a name */
    squad_index squad_index;
    tag_index tag_index;
    census census;
    vicinity vicinity;
    ledger ledger;
    int64_t actor_bytes;
    int64_t judgements;       /* that all living actors hold */
    int64_t waits;            /* clocks, likewise, that all sessions hold */
    bool commands_read_waits; /* so that every batch keeps clocks */
    int32_t grid;
    const name *dead_tag;
    script_cursor *script;

    /* For the length of a tick. */
    budget *budget; /* a pointer, since reading a world costs too; unlimited between ticks */
    spending cost;  /* of the last tick, once it is over */
    arena scratch;
    tick_facts facts;
    request_fact applying;   /* the op that is being applied */
    uint32_t signals_due;    /* how many of the signals this tick's directors see */
    hash_index signal_index; /* of those */
    uint32_t departed;       /* so many of `actors` have gone, and stay listed until actors_sweep */
    wait_restarts restarts;
    sorter sorter; /* empty between uses */
    ARRAY(actor *) sorted;
    bool evaluating;
    bool limits_changed; /* of buckets whose holders still show the old ones */
    buffer hashed;       /* what this tick's hash will cover */
    struct workspace *workspace;
};

/* Whoever bears an id now, or NULL. */
static inline actor *world_actor(const world *world, const name *id) {
    return id && id->number < world->bearers.count ? world->bearers.items[id->number] : NULL;
}

/* All that haven't gone, in spawn order. */
static inline actor_list world_actors(world *world) {
    actors_sweep(world);
    return (actor_list){world->actors.items, world->actors.count};
}

/* One of the engine's own words, such as a reason, as a name. NULL stays NULL. */
static inline const name *world_word(world *world, const char *word) {
    return names_add_text(&world->names, word);
}

/* A plug-in's text as a name of that shape, or NULL if it is NULL or isn't one. */
const name *world_checked_name(world *world, const shape *shape, const char *text);
