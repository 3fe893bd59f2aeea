#include "http/server/traffic.h"

#include "http/common/route.h"
#include "os/clock.h"
#include "os/priority.h"

enum {
    MEDIUM_BODY_BYTES = 1 << 20,
    PLAYING_US = 1000000,
};

/* The first three together hold fewer than CONNECTIONS_MAX, which leaves room for ticks. */
static const work_queue_limits limits[QUEUES] = {
    [QUEUE_CHANGES] = {"changes", 8, 128},
    [QUEUE_QUERIES] = {"queries", 8, 256},
    [QUEUE_LONG_WORK] = {"replays, forks, clips and counts", 4, 64},
    [QUEUE_STREAMS] = {"streams", 4, UINT32_MAX},
    [QUEUE_SMALL_BODIES] = {"requests", 32 * SMALL_BODY_BYTES, UINT32_MAX},
    [QUEUE_MEDIUM_BODIES] = {"large requests", 4 * MEDIUM_BODY_BYTES, UINT32_MAX},
    [QUEUE_LARGE_BODIES] = {"large requests", JSON_MAX_BYTES, UINT32_MAX},
};

void traffic_init(traffic *traffic) {
    for (work_queue_id id = 0; id < QUEUES; id++)
        work_queue_init(&traffic->queues[id], limits[id]);
}

void traffic_free(traffic *traffic) {
    for (work_queue_id id = 0; id < QUEUES; id++)
        work_queue_free(&traffic->queues[id]);
}

void traffic_note_tick(traffic *traffic) {
    traffic->playing_until_us = clock_steady_us() + PLAYING_US;
}

void traffic_run_behind_ticks(traffic *traffic, void work(void *), void *context) {
    if (clock_steady_us() < traffic->playing_until_us)
        priority_run(PRIORITY_LOW, work, context);
    else
        work(context);
}

work_queue *traffic_work_queue(traffic *traffic, const exchange *exchange) {
    route_work work = exchange->route ? exchange->route->work : WORK_USUAL;
    bool reads = exchange_only_reads(exchange);
    if (work == WORK_IN_TURN)
        return NULL;
    if (route_has(exchange, ROUTE_JOB) && exchange_prefers_job(exchange) && !reads)
        work = WORK_BRIEF; /* jobs have a limit of their own */
    if (work == WORK_USUAL && exchange_parameter(exchange, "group_by"))
        work = WORK_LONG;
    return &traffic->queues[work == WORK_LONG             ? QUEUE_LONG_WORK
                            : work == WORK_USUAL && reads ? QUEUE_QUERIES
                                                          : QUEUE_CHANGES];
}

work_queue *traffic_body_queue(traffic *traffic, size_t size) {
    return &traffic->queues[size <= SMALL_BODY_BYTES    ? QUEUE_SMALL_BODIES
                            : size <= MEDIUM_BODY_BYTES ? QUEUE_MEDIUM_BODIES
                                                        : QUEUE_LARGE_BODIES];
}
