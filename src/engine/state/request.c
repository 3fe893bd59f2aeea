#include "engine/state/request.h"

#include "engine/level/geometry.h"

const field request_fields[] = {
    {FIELD(request, unit, name_shape), .required = true, .help = "Who is told."},
    {FIELD(request, command, name_shape), .required = true, .help = "What to do."},
    {FIELD(request, variant, whole_shape), .help = "Its variant, by position."},
    {FIELD(request, target, name_shape), .nullable = true, .help = "For an `actor` command."},
    {NOTED_FIELD(request, location, point_shape), .nullable = true,
     .help = "For a `location` or `direction` command. An `actor` one may have it too."},
    {0},
};
const shape request_shape = {OBJECT("request", request, request_fields)};

static bool same_but_for_place(const request *a, const request *b) {
    return a->command == b->command && a->target == b->target && a->variant == b->variant &&
           request_located(a) == request_located(b);
}

bool request_identical(const request *a, const request *b) {
    return same_but_for_place(a, b) && point_equal(a->location, b->location);
}

bool request_alike(const request *a, const request *b, int32_t grid) {
    return same_but_for_place(a, b) &&
           (!request_located(a) ||
            point_equal(capacity_cell(a->location, grid), capacity_cell(b->location, grid)));
}

point capacity_cell(point at, int32_t grid) {
    return (point){(int32_t)divide_down(at.x, grid), (int32_t)divide_down(at.y, grid),
                   (int32_t)divide_down(at.z, grid)};
}
