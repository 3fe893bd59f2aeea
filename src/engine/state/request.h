/* A request tells one unit to run a command, perhaps on a target or at a location. It holds names
 * and not pointers to actors, so it may wait in a queue; command/order.h checks it when it is
 * used. */
#pragma once

#include "engine/state/definition.h"

typedef struct {
    const name *unit, *command, *target;
    int64_t variant;
    point location; /* zero unless it is GIVEN */
    presence has_location;
} request;

extern const field request_fields[];
extern const shape request_shape;

static inline bool request_located(const request *request) {
    return request->has_location == GIVEN;
}

bool request_identical(const request *a, const request *b);
/* Whether two requests differ at most by locations in one cell of the grid. */
bool request_alike(const request *a, const request *b, int32_t grid);
point capacity_cell(point location, int32_t grid);
