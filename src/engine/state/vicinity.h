/* Which actors are near a point. It starts as {0}, and is made again when it is next asked after
 * anyone has moved, spawned or despawned. */
#pragma once

#include "engine/state/actor.h"
#include "engine/state/handles.h"

typedef struct {
    point position;
    uint32_t actor; /* its place in spawn order */
} resident;

typedef struct {
    bool current;
    bool
        paid_for; /* by this tick, which must cost the same whether or not an earlier one made it */
    int64_t low[2], cells[2]; /* on x and on y */
    int shift;                /* a cell's side is 1 << shift */
    ARRAY(uint32_t) starts;   /* of each cell in `residents`, row by row, and then the end */
    ARRAY(resident) residents;
    ARRAY(uint64_t) marks; /* a bit for each actor; all clear between calls */
    ARRAY(actor *) found;
} vicinity;

/* Those whose point_distance from `centre` is at most `radius`, in spawn order. The list is valid
 * until the next call. */
actor_list vicinity_of(world *world, point centre, double radius);
void vicinity_free(vicinity *vicinity);

static inline void vicinity_outdate(vicinity *vicinity) {
    vicinity->current = vicinity->paid_for = false;
}
