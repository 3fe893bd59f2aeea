/* How much may be worked on at once. That bounds memory, since only a request in a lane has a
 * reader or a parsed body; and no kind of work waits behind a slower kind. */
#pragma once

#include "http/exchange.h"
#include "http/lane.h"

enum {
    SMALL_BODY_BYTES = 64 << 10
};

typedef enum {
    LANE_CHANGES,
    LANE_QUERIES,
    LANE_LONG_WORK,
    LANE_STREAMS, /* one slice of a streamed reply at a time */
    LANE_SMALL_BODIES,
    LANE_MEDIUM_BODIES,
    LANE_LARGE_BODIES,
    LANES,
} lane_id;

typedef struct {
    lane lanes[LANES];
} traffic;

void traffic_init(traffic *traffic);
void traffic_free(traffic *traffic);

/* The lane in which a request weighs 1. A tick has none, and gives NULL. */
lane *traffic_work_lane(traffic *traffic, const exchange *exchange);
/* The lane in which a body weighs its size. Enter it second, so that queued work holds none of it.
 */
lane *traffic_body_lane(traffic *traffic, size_t size);
