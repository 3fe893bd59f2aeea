#include "http/traffic.h"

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

/* The first that matches counts. Any other request is a query if it reads, or else a change. */
static const struct {
    const char *path;
    lane_id lane;
} exceptions[] = {
    {"/api/v1/*/*/replay", LANE_LONG_WORK},
    {"/api/v1/worlds/*/fork", LANE_LONG_WORK},
    {"/api/v1/*/*/clip", LANE_LONG_WORK},
    {"/api/v1/clips", LANE_LONG_WORK},
    {"/api/v1/compare", LANE_LONG_WORK},
    {"/api/v1/worlds/*/prune", LANE_LONG_WORK},
    {"/api/v1/worlds/*/trends", LANE_LONG_WORK},
    {"/api/v1/health", LANE_CHANGES},
    {"/api/v1/jobs/*", LANE_CHANGES},
    {"/metrics", LANE_CHANGES},
    {"/static/*", LANE_CHANGES},
};

void traffic_init(traffic *traffic) {
    for (lane_id id = 0; id < LANES; id++)
        lane_init(&traffic->lanes[id], limits[id]);
}

void traffic_free(traffic *traffic) {
    for (lane_id id = 0; id < LANES; id++)
        lane_free(&traffic->lanes[id]);
}

bool traffic_is_tick(const exchange *exchange) {
    return exchange_is_at(exchange, "/api/v1/worlds/*/ticks");
}

/* These wait for their world's turn, where one long tick would fill any lane with them. */
static bool plays(const exchange *exchange) {
    static const char *const paths[] = {"/api/v1/worlds/*/run", "/api/v1/worlds/*/pause",
                                        "/api/v1/worlds/*/finish", "/api/v1/worlds/*/retry"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (exchange_is_at(exchange, paths[i]))
            return true;
    return traffic_is_tick(exchange);
}

lane *traffic_work_lane(traffic *traffic, const exchange *exchange) {
    if (plays(exchange))
        return NULL;
    if (exchange_prefers_job(exchange) && !exchange->upload && !exchange_only_reads(exchange))
        return &traffic->lanes[LANE_CHANGES]; /* jobs have a limit of their own */
    for (size_t i = 0; i < COUNT_OF(exceptions); i++)
        if (exchange_is_at(exchange, exceptions[i].path))
            return &traffic->lanes[exceptions[i].lane];
    return &traffic->lanes[exchange_parameter(exchange, "group_by") ? LANE_LONG_WORK
                           : exchange_only_reads(exchange)          ? LANE_QUERIES
                                                                    : LANE_CHANGES];
}

lane *traffic_body_lane(traffic *traffic, size_t size) {
    return &traffic->lanes[size <= SMALL_BODY_BYTES    ? LANE_SMALL_BODIES
                           : size <= MEDIUM_BODY_BYTES ? LANE_MEDIUM_BODIES
                                                       : LANE_LARGE_BODIES];
}
