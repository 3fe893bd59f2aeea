/* The `dispatch` op, which gives one order to a group of units (rule C11). Each unit gets a request
 * of its own, checked and recorded separately, so some may be rejected while others start. If the
 * command has `individual_locations`, the units are sent to a grid centred on the location. */
#include "engine/command/command_ops.h"
#include "engine/command/queue.h"
#include "engine/state/state.h"

typedef struct {
    name_list units;
    request request; /* without its unit */
    enum {
        MODE_ISSUE,
        MODE_ENQUEUE,
        MODE_INSERT_AFTER,
        MODE_INSERT_BEFORE
    } mode;
} dispatch;

static const op_kind *const mode_ops[] = {&issue_op, &enqueue_op, &insert_after_op,
                                          &insert_before_op};

typedef struct {
    point centre;
    double forward_x, forward_y, spacing;
    uint32_t count, columns;
} formation;

static request request_for(const dispatch *group, const name *unit) {
    request made = group->request;
    made.unit = unit;
    return made;
}

/* Only the units that can take the request have a place, so the formation has no holes. */
static formation form_up(world *world, const dispatch *group, bool *placed) {
    formation made = {group->request.location, 0, 0, (double)world->settings.formation_spacing};
    for (uint32_t i = 0; i < group->units.count; i++) {
        request each = request_for(group, group->units.items[i]);
        order order;
        placed[i] = request_located(&each) && !request_check(world, &each, &order) &&
                    order.command->individual_locations &&
                    order.command->target != TARGET_DIRECTION;
        if (!placed[i])
            continue;
        made.forward_x += (double)made.centre.x - order.unit->position.x;
        made.forward_y += (double)made.centre.y - order.unit->position.y;
        made.count++;
    }
    while (made.columns * made.columns < made.count)
        made.columns++;
    double length = sqrt(made.forward_x * made.forward_x + made.forward_y * made.forward_y);
    made.forward_x = length > 0 ? made.forward_x / length : 1;
    made.forward_y = length > 0 ? made.forward_y / length : 0;
    return made;
}

/* Front row first, and each row from its left (+Y when facing +X). A short last row is centred. */
static point place_in(const formation *grid, uint32_t index) {
    uint32_t rows = (grid->count + grid->columns - 1) / grid->columns, row = index / grid->columns;
    uint32_t width = MIN(grid->columns, grid->count - row * grid->columns);
    double ahead = ((double)(rows - 1) / 2 - row) * grid->spacing;
    double left = ((double)(width - 1) / 2 - index % grid->columns) * grid->spacing;
    int64_t x = grid->centre.x + round_whole(ahead * grid->forward_x - left * grid->forward_y);
    int64_t y = grid->centre.y + round_whole(ahead * grid->forward_y + left * grid->forward_x);
    return (point){(int32_t)clamp_within(x, LENGTH_MAX), (int32_t)clamp_within(y, LENGTH_MAX),
                   grid->centre.z};
}

static op_result apply_dispatch(world *world, const void *fields) {
    const dispatch *group = fields;
    bool *placed = TAKE(&world->scratch, bool, group->units.count), any_taken = !group->units.count;
    formation grid = form_up(world, group, placed);
    op_result whole = {RESULT_OK, .results = {TAKE(&world->scratch, op_result, group->units.count),
                                              group->units.count}};
    for (uint32_t i = 0, next_place = 0; i < group->units.count; i++) {
        request each = request_for(group, group->units.items[i]);
        if (placed[i])
            each.location = place_in(&grid, next_place++);
        request_fact fact = world->applying;
        uint32_t place = world->facts.requests.count;
        fact.request = each;
        fact.result = whole.results.items[i] = budget_admits(world->budget)
                                                   ? mode_ops[group->mode]->apply(world, &each)
                                                   : op_rejected(world, OVER_BUDGET);
        facts_request(world, place, fact);
        whole.results.items[i].unit = each.unit;
        any_taken |= fact.result.result != RESULT_REJECTED;
    }
    if (!any_taken) {
        whole.result = RESULT_REJECTED;
        whole.reason = whole.results.items[0].reason;
    }
    return whole;
}

static status check_dispatch(const void *value, error *error) {
    const name_list *units = &((const dispatch *)value)->units;
    uint32_t repeat = names_first_repeat(units->items, units->count, sizeof(name *));
    if (repeat == NO_INDEX)
        return STATUS_OK;
    status status =
        REFUSE(error, "repeated_id", "\"%s\" is listed twice", units->items[repeat]->text);
    return error_within(error, error_within_item(error, status, repeat), "units");
}

static const shape units_shape = {LIST_OF(name_shape), .name = "units", .max = ACTORS_MAX};
static const char *const mode_words[] = {"issue", "enqueue", "insert_after", "insert_before", NULL};
static const shape mode_shape = {WORD_OF(mode_words)};

static const field dispatch_fields[] = {
    {FIELD(dispatch, units, units_shape), .required = true,
     .help = "Who is told, in the order of their places."},
    {"command", &name_shape, offsetof(dispatch, request.command), .required = true,
     .help = "What to do."},
    {"variant", &whole_shape, offsetof(dispatch, request.variant),
     .help = "Its variant, by position."},
    {"target", &name_shape, offsetof(dispatch, request.target), .nullable = true,
     .help = "For an `actor` command."},
    {"location", &point_shape, offsetof(dispatch, request.location),
     offsetof(dispatch, request.has_location) + 1, .nullable = true,
     .help = "With `individual_locations`, the centre of the formation."},
    {FIELD(dispatch, mode, mode_shape), .help = "The op that each request is."},
    {0},
};
const op_kind dispatch_op = {{OBJECT("dispatch", dispatch, dispatch_fields),
                              .check = check_dispatch,
                              .help = "Makes one request of each unit, and gives their `results`. "
                                      "It is rejected only if they all are."},
                             apply_dispatch,
                             ABOUT_ITSELF};
