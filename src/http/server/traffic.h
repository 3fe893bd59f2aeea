/* How much may be worked on at once. That bounds memory, since only a request in a queue has a
 * reader or a parsed body; and no kind of work waits behind a slower kind. */
#pragma once

#include "http/common/exchange.h"
#include "http/common/work_queue.h"

enum {
    SMALL_BODY_BYTES = 64 << 10
};

typedef enum {
    QUEUE_CHANGES,
    QUEUE_QUERIES,
    QUEUE_LONG_WORK,
    QUEUE_STREAMS, /* one slice of a streamed reply at a time */
    QUEUE_SMALL_BODIES,
    QUEUE_MEDIUM_BODIES,
    QUEUE_LARGE_BODIES,
    QUEUES,
} work_queue_id;

typedef struct {
    work_queue queues[QUEUES];
    _Atomic int64_t playing_until_us; /* a game counts as playing for a moment after each tick */
} traffic;

void traffic_init(traffic *traffic);
void traffic_free(traffic *traffic);

void traffic_note_tick(traffic *traffic);
/* Does work that may take a while. If a game is playing, that is on a thread of its own and at a
 * low priority, so it must leave no read open. */
void traffic_run_behind_ticks(traffic *traffic, void work(void *context), void *context);

/* The queue in which a request weighs 1. One that plays a world has none: NULL. */
work_queue *traffic_work_queue(traffic *traffic, const exchange *exchange);
/* The queue in which a body weighs its size. Enter it second, so that queued work holds none of it.
 */
work_queue *traffic_body_queue(traffic *traffic, size_t size);
