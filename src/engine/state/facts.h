/* Facts: everything that one tick did and decided. They are valid until the next tick. */
#pragma once

#include "engine/state/actor_spec.h"
#include "engine/state/event.h"
#include "engine/state/execution.h"
#include "engine/state/handles.h"
#include "engine/state/op.h"
#include "engine/state/session_state.h"
#include "engine/state/tactics_state.h"

/* What the sender of a tick is told. */
typedef struct {
    LIST(op_result) results; /* one for each posted op */
    LIST(choice) events;
} tick_reply;

extern const shape tick_reply_shape;

typedef enum {
    ORIGIN_POSTED,
    ORIGIN_SCRIPT,
    ORIGIN_SCENARIO,
    ORIGIN_SESSION,
    ORIGIN_QUEUE,
    ORIGIN_DIRECTOR
} request_origin;
extern const char *const request_origin_words[];

/* A request of a unit, whatever came of it; or any other op that was rejected or skipped items. */
typedef struct {
    request_origin origin;
    const char *op;   /* NULL for a waiting request */
    int64_t position; /* among the tick's ops of that origin, or -1 */
    request request;  /* as much of one as the op has */
    const name *session;
    int64_t session_number;
    op_result result;
} request_fact;

/* Executions, assignments and sessions each give one fact as they start, and one as they end. */
typedef struct {
    int64_t number, start_tick, session_number;
    request request;
    bool ended;
    command_result result;
    const name *reason;
} execution_fact;

typedef struct {
    assignment assignment; /* its `session` pointer may be stale */
    int64_t session_number;
    const name *end_reason; /* NULL as it starts */
} assignment_fact;

typedef struct {
    int64_t number, start_tick;
    const name *name, *controller, *squad, *reason;
    const name *context; /* NULL for a squad's session, whose evaluations each name their own */
    session_status status;
} session_fact;

/* A session's plan and sources from now on, as an encoded `session_setup_shape`. */
typedef struct {
    int64_t session_number;
    bytes setup;
} setup_fact;

struct tick_facts {
    int64_t tick, time_us;
    uint64_t hash;
    tick_reply reply;
    ARRAY(choice) events;
    ARRAY(request_fact) requests;
    ARRAY(execution_fact) executions;
    ARRAY(assignment_fact) assignments;
    ARRAY(session_fact) sessions;
    ARRAY(setup_fact) setups;
    ARRAY(definition_fact) definitions;
    ARRAY(attribute) outcomes; /* that a report has changed */
    ARRAY(evaluation) evaluations;
    ARRAY(actor *) changed; /* in the order that they first changed, despawned ones included */
    tactics_facts tactics;
};

/* The fact that each gave as it started. */
execution_fact facts_of_execution(const execution *execution);
session_fact facts_of_session(const session *session);

void facts_event(world *world, event_type type, event event);
/* Puts a request at that place among the tick's. */
void facts_request(world *world, uint32_t place, request_fact fact);
/* Tells that `count` of a kind of thing went without, for want of budget, and which was first. */
void facts_over_budget(world *world, const char *kind, const name *first, int64_t count);
/* Forgets the last tick, and frees the actors that it despawned. */
void facts_clear(tick_facts *facts);
void facts_free(tick_facts *facts);
