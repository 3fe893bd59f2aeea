/* Assignments (E10). One holds a reservation and follows its unit's current execution. */
#pragma once

#include "engine/assign/ledger.h"
#include "engine/command/request.h"

typedef struct session session;

typedef struct {
    int64_t number; /* from 1 across the world; 0 while the unit has none */
    session *session;
    const name *batch;
    request request;
    int64_t execution, start_tick, retry_after_us;
    int32_t score, limit;
    bucket_key bucket;
} assignment;

/* A failed assignment, which its session won't make again for a while (E4). */
typedef struct {
    int64_t session_number, until_us;
    request request;
} cooldown;

/* Gives a busy unit an assignment. Its number, request, execution and tick are filled in here. */
void assignment_start(world *world, actor *unit, assignment assignment);
/* Both do nothing to a unit that has none. */
void assignment_end(world *world, actor *unit, const name *reason);
void assignment_cool_down(world *world, actor *unit);
