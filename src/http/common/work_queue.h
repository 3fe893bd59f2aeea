/* A queue lets only so much work run at once, and the rest waits in the order that it came. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <pthread.h>

typedef struct {
    const char *name; /* of what it holds, for a refusal */
    size_t capacity;  /* in whatever the work is weighed by */
    uint32_t waiting_max;
} work_queue_limits;

typedef struct work_queue {
    work_queue_limits limits;
    pthread_mutex_t mutex;
    size_t load;
    ARRAY(pthread_cond_t *) waiting;
} work_queue;

void work_queue_init(work_queue *queue, work_queue_limits limits);
void work_queue_free(work_queue *queue);

/* Waits for room. STATUS_BUSY if too many wait already, or if none comes in 30 seconds. */
status work_queue_enter(work_queue *queue, size_t weight, error *error);
void work_queue_leave(work_queue *queue, size_t weight);
