/* The executors that only move a unit: move, hold and follow. */
#include "engine/sim/movement.h"

#include "engine/state/state.h"
#include "engine/tactics/route.h"
#include "engine/tactics/tactics.h"

static bool within(const muster_step *step, point place, int64_t range) {
    const world *world = step->world;
    point at = step->unit->position;
    return point_distance(at, place) <= (double)range &&
           tactics_sees(world, agent_eyes(world, at), agent_eyes(world, place));
}

bool movement_in_range(const muster_step *step, point place) {
    return within(step, place, step->unit->current.command->required_range);
}

static int64_t speed_of(const muster_step *step) {
    return actor_attribute(step->unit, world_word(step->world, "speed"));
}

bool movement_can_reach(const muster_step *step, point place) {
    return movement_in_range(step, place) || speed_of(step) > 0;
}

muster_progress movement_approach(muster_step *step, point place, int64_t range) {
    if (within(step, place, range))
        return MUSTER_SUCCEEDED;
    int64_t speed = speed_of(step);
    if (speed <= 0)
        return muster_step_fail(step, "immobile");
    if (!step->dt_us)
        return MUSTER_RUNNING;

    /* Positions are whole thousandths, so a shorter stride would round to nothing. */
    double stride = (double)speed * (double)step->dt_us * LENGTH_SCALE / AMOUNT_SCALE / TIME_SCALE;
    route_progress progress =
        route_walk(step->world, step->unit, place, MAX(stride, 1), (double)range);
    if (progress == ROUTE_BLOCKED)
        return muster_step_fail(step, "no_path");
    return progress == ROUTE_ENDED || within(step, place, range) ? MUSTER_SUCCEEDED
                                                                 : MUSTER_RUNNING;
}

muster_progress muster_step_approach(muster_step *step, point place) {
    return movement_approach(step, place, step->unit->current.command->required_range);
}

point movement_destination(const actor *unit) {
    const execution *current = &unit->current;
    if (request_located(&current->request))
        return current->request.location;
    return current->target ? current->target->position : unit->position;
}

/* Goes there and stays, so only failing ends it. */
static muster_progress stay_near(muster_step *step, point place) {
    return muster_step_approach(step, place) == MUSTER_FAILED ? MUSTER_FAILED : MUSTER_RUNNING;
}

static bool start_walk(const muster_call *call, muster_step *step) {
    (void)call;
    return movement_can_reach(step, movement_destination(step->unit));
}

static muster_progress advance_move(const muster_call *call, muster_step *step) {
    (void)call;
    return muster_step_approach(step, movement_destination(step->unit));
}

static muster_progress advance_hold(const muster_call *call, muster_step *step) {
    (void)call;
    return stay_near(step, movement_destination(step->unit));
}

static const actor *leader_of(const muster_step *step) {
    const actor *unit = step->unit, *leader = unit->current.target;
    if (!leader && unit->assignment.number)
        leader = unit->assignment.session->context;
    return leader || !unit->squad ? leader : squad_leader(step->world, unit->squad);
}

static bool start_follow(const muster_call *call, muster_step *step) {
    (void)call;
    const actor *leader = leader_of(step);
    return leader && movement_can_reach(step, leader->position);
}

static muster_progress advance_follow(const muster_call *call, muster_step *step) {
    (void)call;
    const actor *leader = leader_of(step);
    return leader ? stay_near(step, leader->position) : muster_step_fail(step, "no_leader");
}

const shape move_executor = {
    OBJECT("move", char, no_fields),
    EXECUTOR(HABIT_WALKS, NULL, .start = start_walk, .advance = advance_move,
             .targets = MUSTER_TARGET_ACTOR | MUSTER_TARGET_LOCATION),
    .help = "Walks to within `required_range` of its location or target, and succeeds."};

const shape hold_executor = {
    OBJECT("hold", char, no_fields),
    EXECUTOR(HABIT_HOLDS, NULL, .start = start_walk, .advance = advance_hold,
             .targets = ~(unsigned)MUSTER_TARGET_DIRECTION),
    .help = "Walks to its location or target, if it has one, and stays until it is ended."};

const shape follow_executor = {
    OBJECT("follow", char, no_fields),
    EXECUTOR(HABIT_FOLLOWS, NULL, .start = start_follow, .advance = advance_follow,
             .targets = MUSTER_TARGET_ACTOR | MUSTER_TARGET_NONE | MUSTER_TARGET_PASSIVE),
    .help = "Keeps within `required_range` of its target; with none, of its session's context, "
            "else of its squad's first member. Fails as `no_leader` if it loses the last."};
