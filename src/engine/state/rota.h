/* Sharing a step's budget among actors, squads, probes or directors.
 *
 * They go in their own order. When the budget runs out the rest wait, and the next tick starts with
 * the first of those and goes round, so that nobody waits for ever. */
#pragma once

#include "base/names.h"
#include "engine/state/handles.h"

typedef enum {
    ROTA_COMMANDS,
    ROTA_SQUADS,
    ROTA_PROBES,
    ROTA_DIRECTORS,
    ROTA_SESSIONS, /* which keep their order, so evaluate.c does their rounds */
    ROTAS,
} rota_id;

/* One tick's pass. */
typedef struct {
    world *world;
    rota_id id;
    uint32_t count, first, passed;
    uint32_t at; /* the place of the one whose turn it is */
    uint32_t waiting;
    const name *first_waiting;
} rota;

/* Begins a step of the budget, for so many. */
rota rota_begin(world *world, rota_id id, uint32_t count);
/* Whether the one at `at`, which has work to do, may do it now. */
bool rota_admits(rota *rota, const name *id);
/* Records who waits. */
void rota_end(const rota *rota);

/* Moves `at` on, or says that all have had their turn. */
static inline bool rota_next(rota *rota) {
    rota->at = rota->first + rota->passed;
    rota->at -= rota->at >= rota->count ? rota->count : 0;
    return rota->passed++ < rota->count;
}
