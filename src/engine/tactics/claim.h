/* Claims: an actor holds at most one spot, and a spot has at most one holder.
 *
 * An assignment to a spot reserves it in the ledger and claims it too. Either keeps others out. */
#pragma once

#include "engine/state/agent.h"
#include "engine/state/handles.h"
#include "engine/state/match.h"

typedef enum {
    CLAIM_HELD,
    CLAIM_RELEASED,
    CLAIM_REPLACED, /* by its holder's next */
    CLAIM_LAPSED,   /* its holder was neither near nor on its way */
    CLAIM_DIED,
    CLAIM_DESPAWNED,
    CLAIM_STALE,      /* its sector was baked again */
    CLAIM_REMOVED,    /* its smart object or authored cover was */
    CLAIM_UNASSIGNED, /* an assignment to its spot ended without succeeding */
} claim_end;
/* held, released, replaced, lapsed, died, despawned, stale, removed, unassigned */
extern const char *const claim_end_words[];

/* A claim gives one as it starts, and one as it ends. */
typedef struct claim_fact {
    claim claim;
    const name *unit;
    claim_end end;
} claim_fact;

/* Where a spot is. False if it is stale or was removed. */
bool spot_locate(const world *world, const spot *spot, point *out);
/* Who has claimed a spot, or NULL. */
actor *spot_holder(const world *world, const spot *spot);
/* Whether a spot is free, or is claimed and reserved only by these actors. */
bool spot_open_to(const world *world, const spot *spot, const actor *const *owners, uint32_t count);

/* Claims `wanted.spot`, filling in all but the origin, the session and the run; or renews it if the
 * unit has it. Gives the reason that it can't, and then the unit keeps what it had; or NULL. */
const char *claim_take(world *world, actor *unit, claim wanted);
/* Does nothing to a unit that has none. */
void claim_drop(world *world, actor *unit, claim_end why);
/* Files a restored claim. False if its spot has a holder already. */
bool claim_enter(world *world, const actor *unit);
/* Whether a unit is near enough to its claim to count as at it. */
bool claim_is_near(const world *world, const actor *unit);
/* The cover that a unit has claimed and is at, or NULL. */
const cover_point *claim_cover(const world *world, const actor *unit);

/* Both end claims whose spots have gone, in spawn order: any, or those on cover that was removed.
 */
void claims_drop_stale(world *world);
void claims_drop_strip(world *world, cover_handle first);
/* Once a tick: renews and ends claims, and ends assignments whose spot is lost. */
void claims_step(world *world);
