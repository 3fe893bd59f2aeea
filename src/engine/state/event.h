/* Events: what a game or a watcher is told of a tick, in the order that it happened. */
#pragma once

#include "engine/state/request.h"
#include "engine/state/spot.h"

typedef enum {
    EVENT_COMMAND_STARTED,
    EVENT_COMMAND_ENDED,
    EVENT_QUEUE_CHANGED,
    EVENT_ASSIGNMENT_STARTED,
    EVENT_ASSIGNMENT_ENDED,
    EVENT_ASSIGNMENTS_AVAILABLE,
    EVENT_SESSION_STARTED,
    EVENT_SESSION_ENDED,
    EVENT_DEFERRED,
    EVENT_TEAM_CHANGED,
    EVENT_BOOKMARK,
    EVENT_SIGNAL,
    EVENT_DIRECTOR_CHANGED,
    EVENT_LEVEL_CHANGED,
    EVENT_CLAIM_STARTED,
    EVENT_CLAIM_ENDED,
    EVENT_USE_STARTED,
    EVENT_USE_ENDED,
    EVENT_TARGET_SHARED,
    EVENT_TOKEN_GRANTED,
    EVENT_TOKEN_LOST,
    EVENT_INTENT_CHANGED,
    EVENT_BOUND_STARTED,
    EVENT_RECRUITED,
    EVENT_OVER_BUDGET,
    EVENT_TYPES,
} event_type;

/* One struct serves every type. A type's shape says which members it shows. */
typedef struct {
    request request;
    int64_t execution, assignment, waiting, transition;
    int64_t session_number; /* for the record; replies name the session */
    const name *session, *batch, *result, *reason, *team, *name, *text, *state, *previous;
    spot spot;
    int64_t claim, sectors, confidence, rank;
    const name *squad, *intent;
    bool handled;
    presence has_transition, has_confidence, has_rank;
} event;

/* By type, and ended by NULL. */
extern const shape *const event_shapes[EVENT_TYPES + 1];
/* A `choice` of one of those. */
extern const shape event_shape;
