/* The store's list of worlds. */
#pragma once

#include "store/sqlite/database.h"

enum {
    REFUSALS_KEPT = 100
}; /* for each world */

typedef struct {
    int64_t tick, recorded_tick, first_tick, rules_version;
    int64_t latest_wall_ms; /* of any of its ticks */
    int64_t fork_tick;      /* -1 unless it is a fork */
    int64_t patched_ops;    /* of that tick: the patch, and those before it */
    int64_t diverged_tick;  /* from which its decisions aren't the recording's, or INT64_MAX */
    bool finished, pinned, pruned;
    bool imported;       /* from a clip: its facts are copies, and are never written again */
    bool taped;          /* its ticks come from a tape */
    bool streamed;       /* which a game sends in pieces; otherwise it is an import */
    bool partial;        /* its record stops before its match did */
    bool cut_short;      /* the imported tape lacked its end */
    int64_t clock_speed; /* in thousandths, with 0 for unpaced; -1 unless the clock runs */
    int64_t clock_until; /* the tick at which it stops, or -1 */
    int64_t sender;      /* see host/senders.h */
} world_entry;

/* STATUS_NOT_FOUND if there is no such world, or STATUS_GONE if a limit has removed it. */
status catalogue_get(database *db, int64_t world, world_entry *out, error *error);

typedef struct {
    const char *noun, *code;
    const char *query; /* gives the count, the lowest, the highest, and the first ?1 as one text */
} id_kind;

/* STATUS_NOT_FOUND for an id that the store doesn't have, naming those that it has. */
status catalogue_refuse_id(database *db, const id_kind *kind, int64_t id, error *error);
/* STATUS_GONE or STATUS_NOT_FOUND for a tick before or after a world's, naming its range. */
status catalogue_refuse_tick(const world_entry *known, int64_t world, int64_t tick, error *error);
/* STATUS_GONE if a tick is before the first that the world has. */
status catalogue_check_kept(const world_entry *known, int64_t world, int64_t tick, error *error);
/* The same, of the world as it is now: for work that read from that tick on, outside a transaction,
 * and may have been overtaken by a prune. */
status catalogue_check_still_kept(database *db, int64_t world, int64_t tick, error *error);
/* A cut's cause, as people know it. */
const char *catalogue_cause_words(const char *cause);

typedef struct {
    const char *uuid, *name;
    cell labels; /* a JSON object */
    int64_t seed, rules_version;
    bytes scenario;
} new_world;

/* Both run in the caller's transaction. A new world's tick 0 must go in with it. */
status catalogue_add(database *db, const new_world *world, int64_t *id, error *error);
status catalogue_add_refusal(database *db, int64_t world, const error *refusal, error *error);
