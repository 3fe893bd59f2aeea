#include "http/traffic.h"

#include "http/route.h"

enum {
    MEDIUM_BODY_BYTES = 1 << 20
};

/* The first three together hold fewer than CONNECTIONS_MAX, which leaves room for ticks. */
static const lane_limits limits[LANES] = {
    [LANE_CHANGES] = {"changes", 8, 128},
    [LANE_QUERIES] = {"queries", 8, 256},
    [LANE_LONG_WORK] = {"replays, forks, clips and counts", 4, 64},
    [LANE_STREAMS] = {"streams", 4, UINT32_MAX},
    [LANE_SMALL_BODIES] = {"requests", 32 * SMALL_BODY_BYTES, UINT32_MAX},
    [LANE_MEDIUM_BODIES] = {"large requests", 4 * MEDIUM_BODY_BYTES, UINT32_MAX},
    [LANE_LARGE_BODIES] = {"large requests", JSON_MAX_BYTES, UINT32_MAX},
};

void traffic_init(traffic *traffic) {
    for (lane_id id = 0; id < LANES; id++)
        lane_init(&traffic->lanes[id], limits[id]);
}

void traffic_free(traffic *traffic) {
    for (lane_id id = 0; id < LANES; id++)
        lane_free(&traffic->lanes[id]);
}

lane *traffic_work_lane(traffic *traffic, const exchange *exchange) {
    route_work work = exchange->route ? exchange->route->work : WORK_USUAL;
    bool reads = exchange_only_reads(exchange);
    if (work == WORK_IN_TURN)
        return NULL;
    if (route_has(exchange, ROUTE_JOB) && exchange_prefers_job(exchange) && !reads)
        work = WORK_BRIEF; /* jobs have a limit of their own */
    if (work == WORK_USUAL && exchange_parameter(exchange, "group_by"))
        work = WORK_LONG;
    return &traffic->lanes[work == WORK_LONG             ? LANE_LONG_WORK
                           : work == WORK_USUAL && reads ? LANE_QUERIES
                                                         : LANE_CHANGES];
}

lane *traffic_body_lane(traffic *traffic, size_t size) {
    return &traffic->lanes[size <= SMALL_BODY_BYTES    ? LANE_SMALL_BODIES
                           : size <= MEDIUM_BODY_BYTES ? LANE_MEDIUM_BODIES
                                                       : LANE_LARGE_BODIES];
}
