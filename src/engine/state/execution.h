/* What a unit is doing, waiting to do and last did, and the assignment that it follows. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/match.h"
#include "engine/state/request.h"
#include "engine/state/spot.h"

enum {
    QUEUE_MAX = 64,
    NO_SHARE = -1, /* of an assignment whose batch has no budget */
};

typedef enum {
    COMMAND_SUCCEEDED,
    COMMAND_FAILED,
    COMMAND_CANCELED
} command_result;
extern const char *const command_result_words[];

/* All that an executor remembers between ticks. */
typedef struct {
    int64_t slots[MUSTER_STATE_SLOTS];
    uint32_t step; /* of a sequence */
    bool active;   /* it has started, and hasn't itself said that it has ended */
} executor_state;

/* What a step of a sequence picked, for those after it. */
typedef struct {
    bool made;
    point position;
    spot spot; /* that it claimed, if any */
} pick_made;

typedef struct {
    int64_t number; /* 0 while the unit is idle */
    request request;
    definition *definition; /* held, as it was at the start */
    const command *command; /* the variant within it */
    actor *target;          /* alive: despawning it ends the execution */
    int64_t start_tick;
    int64_t session_number; /* of the session that issued it, or 0 */
    executor_state state;
    pick_made pick;
} execution;

typedef struct {
    request request;
    bool replacement; /* C4 */
} waiting;

typedef struct {
    int64_t execution; /* 0 until a command has ended */
    const name *command, *reason;
    command_result result;
} last_result;

typedef struct {
    int64_t number; /* from 1 across the world; 0 while the unit has none */
    session *session;
    const name *batch;
    request request;
    int64_t execution, start_tick, retry_after_us;
    int64_t share; /* as of the last evaluation that selected it (F5) */
    int32_t score, limit;
    bucket_key bucket;
} assignment;

/* A failed assignment, which its session won't make again for a while (E4). */
typedef struct {
    int64_t session_number, until_us;
    request request;
} cooldown;
