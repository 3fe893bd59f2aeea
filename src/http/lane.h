/* A lane lets only so much work run at once, and the rest waits in the order that it came. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <pthread.h>

typedef struct {
    const char *name; /* of what it holds, for a refusal */
    size_t capacity;  /* in whatever the work is weighed by */
    uint32_t waiting_max;
} lane_limits;

typedef struct lane {
    lane_limits limits;
    pthread_mutex_t mutex;
    size_t load;
    ARRAY(pthread_cond_t *) waiting;
} lane;

void lane_init(lane *lane, lane_limits limits);
void lane_free(lane *lane);

/* Waits for room. STATUS_BUSY if too many wait already, or if none comes in 30 seconds. */
status lane_enter(lane *lane, size_t weight, error *error);
void lane_leave(lane *lane, size_t weight);
