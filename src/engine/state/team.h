/* Which team an actor is on, and whether two actors are friendly, neutral or hostile (rules A2 and
 * A3). One actor, the controller, may possess another, its pawn; the two always point at each
 * other. An actor with no team of its own takes its controller's or its pawn's. The result is
 * cached in its `team`, so change teams and possession only through here. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/match.h"

typedef enum {
    TEAM_NONE,
    TEAM_SELF,
    TEAM_CONTROLLER,
    TEAM_PAWN,
    TEAM_POLICY
} team_source;
typedef muster_attitude attitude;
typedef LIST(attitude) attitude_list;

typedef struct {
    name_list teams;
    attitude attitude;
} relation;
typedef LIST(relation) relation_list;

extern const char *const team_source_words[];
extern const shape attitudes_shape, relations_shape, team_policy_shape;

/* Between two different teams. */
attitude team_relation(const relation_list *relations, const name *one, const name *other);
/* One's attitude to the other, which may be NULL; and whether it is among those listed. */
attitude team_attitude(world *world, const actor *one, const actor *other);
bool team_attitude_in(world *world, const actor *one, const actor *other,
                      const attitude_list *listed);
/* Whether that could be so of actors of those teams, either of which may be NULL. */
bool team_attitude_may_be(world *world, const name *one, const name *other,
                          const attitude_list *listed);

/* Sets an actor's own team, and with `mirror` its controller's and its pawn's. */
void team_set(world *world, actor *actor, const name *team, bool mirror);
/* Gives a controller a pawn, or none, ending the possessions that stood in the way. */
void team_possess(world *world, actor *controller, actor *pawn);
/* Ends both of a despawned actor's possessions. */
void team_release(world *world, actor *actor);
/* Works out again the team of one actor, which may be NULL, or of all. */
void team_refresh(world *world, actor *actor);
void teams_refresh(world *world);
/* The team that A2 gives an actor, before any policy. */
const name *team_resolve(const actor *actor, team_source *source);
