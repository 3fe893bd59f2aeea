/* The executors that only move a unit: move, hold and follow. */
#include "engine/sim/movement.h"

#include "engine/world/state.h"

static int32_t part_way(int32_t from, int32_t to, double share) {
    return (int32_t)(from + round_whole(((double)to - from) * share));
}

step_outcome movement_approach(const executor_step *step, point place) {
    actor *unit = step->unit;
    point from = unit->position;
    double distance = point_distance(from, place);
    double gap = distance - (double)unit->current.command->required_range;
    if (gap <= 0)
        return STEP_SUCCEEDED;
    int64_t speed = actor_attribute(unit, world_word(step->world, "speed"));
    if (speed <= 0)
        return STEP_FAILED("immobile");
    if (!step->dt_us)
        return STEP_RUNNING;

    /* Positions are whole thousandths: a shorter stride would round to nothing, and stopping just
     * at the range could round to outside it. */
    double stride = (double)speed * (double)step->dt_us * LENGTH_SCALE / AMOUNT_SCALE / TIME_SCALE;
    double share = MIN(MIN(MAX(stride, 1), gap + 1) / distance, 1);
    actor_move(step->world, unit,
               (point){part_way(from.x, place.x, share), part_way(from.y, place.y, share),
                       part_way(from.z, place.z, share)});
    return point_distance(unit->position, place) <= (double)unit->current.command->required_range
               ? STEP_SUCCEEDED
               : STEP_RUNNING;
}

/* Where a command points: its location if it has one, else its target. */
static point destination(const execution *current) {
    return request_located(&current->request) ? current->request.location
                                              : current->target->position;
}

/* Goes there and stays, so only failing ends it. */
static step_outcome stay_near(const executor_step *step, point place) {
    step_outcome outcome = movement_approach(step, place);
    return outcome.result == COMMAND_FAILED ? outcome : STEP_RUNNING;
}

static step_outcome advance_move(const executor_step *step) {
    return movement_approach(step, destination(&step->unit->current));
}

static step_outcome advance_hold(const executor_step *step) {
    const execution *current = &step->unit->current;
    return command_targetless(current->command) ? STEP_RUNNING
                                                : stay_near(step, destination(current));
}

static step_outcome advance_follow(const executor_step *step) {
    const actor *unit = step->unit, *leader = unit->current.target;
    if (!leader && unit->assignment.number)
        leader = unit->assignment.session->context;
    if (!leader && unit->squad)
        leader = squad_leader(step->world, unit->squad);
    return leader ? stay_near(step, leader->position) : STEP_FAILED("no_leader");
}

const executor_kind move_executor = {
    {OBJECT("move", char, no_fields),
     .help = "Walks to within `required_range` of its location or target, and succeeds."},
    advance_move,
    1U << TARGET_ACTOR | 1U << TARGET_LOCATION};

const executor_kind hold_executor = {
    {OBJECT("hold", char, no_fields),
     .help = "Walks to its location or target, if it has one, and stays until it is ended."},
    advance_hold,
    ~(1U << TARGET_DIRECTION)};

const executor_kind follow_executor = {
    {OBJECT("follow", char, no_fields),
     .help = "Keeps within `required_range` of its target; with none, of its session's context, "
             "else of its squad's first member. Fails as `no_leader`."},
    advance_follow,
    1U << TARGET_ACTOR | 1U << TARGET_NONE | 1U << TARGET_PASSIVE};
