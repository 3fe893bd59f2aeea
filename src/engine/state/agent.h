/* The tactical state of one actor: the spot that it has claimed, the smart object that it is using,
 * what it knows of hostiles, its part in its squad, and the path that it is walking. */
#pragma once

#include "engine/level/level.h"
#include "engine/state/spot.h"

/* Who asked for a query or a claim. */
typedef enum {
    ASKED_BY_OP,
    ASKED_BY_PROBE,
    ASKED_BY_EXECUTOR,
    ASKED_BY_SESSION,
    ASKED_BY_DIRECTOR,
    ASKED_BY_SQUAD,
    ASKERS,
} asker;
extern const char *const asker_words[]; /* op, probe, executor, session, director, squad */

typedef struct {
    int64_t number; /* from 1 across the world; 0 while the actor has none */
    spot spot;
    point position;
    asker origin;
    int64_t session_number; /* whose assignment made it, or 0 */
    int64_t run;            /* the query run that found it, or 0 */
    int64_t start_tick, renewed_us;
    int64_t distance; /* of its holder, when that was last looked at */
} claim;

typedef enum {
    USE_NONE,
    USE_USING,
    USE_DONE,
    USE_FAILED
} use_status;
extern const char *const use_status_words[]; /* none, using, done, failed */

/* An actor's present or last use of a smart object. While it is `using`, it holds the claim. */
typedef struct {
    use_status status;
    spot spot;          /* none if it failed for want of a claim */
    const name *reason; /* that it failed */
    int64_t started_us;
} object_use;

/* What a squad member knows of one hostile. */
typedef struct {
    const name *id;
    int64_t number; /* the hostile's, since an id may pass to another actor */
    int32_t sensed; /* by sight and by sharing */
    int32_t told;   /* by the game, which then replaces sight; or -1 */
    bool hearsay;   /* `sensed` came from a squadmate, and so isn't shared on */
    int8_t exposed; /* by the game: 0 or 1; or -1 */
} belief;
typedef ARRAY(belief) belief_array;

/* Its part in its squad, as of the squad's last step. */
typedef struct {
    const name *target; /* the hostile that it is most confident of, or NULL */
    int32_t confidence;
    bool exposed; /* that target can see it */
    bool token;
    bool moving; /* it is to go to the squad's location now */
    int64_t token_us;
} membership;

/* The path that it is walking. */
typedef struct {
    path corners; /* empty if it has none */
    uint32_t next;
    point goal, position;  /* that it was found for, and where walking it last left the actor */
    int64_t level_version; /* that it was found on */
    int64_t walked_tick;
} route_state;

typedef struct {
    const name *navmesh;
    claim claim;
    object_use use;
    belief_array beliefs; /* by the hostile's number */
    const name *roster;   /* the squad that counts it as a living member, or NULL */
    membership member;
    route_state route;
} agent;
