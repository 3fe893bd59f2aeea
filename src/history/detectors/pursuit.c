#include "history/detectors/pursuit.h"

static step find_goal(const inspector *inspector, const figure *unit) {
    const deed *work = &unit->deed;
    unsigned habits = work->profile.ways.habits;
    step found = {STEP_TRIES, work->target ? figure_of(inspector, work->target) : NULL};
    if (habits & HABIT_PICKS || !(work->target || (work->aim && work->profile.placed))) {
        found.claimed = found.has_goal =
            unit->claim && (work->profile.opaque || habits & (HABIT_PICKS | HABIT_WALKS));
        found.place = unit->claim_place;
    } else {
        found.has_goal = found.target || !work->target;
        found.place = found.target ? found.target->position : work->place;
        found.goal_moves = found.target && found.target->gait.moving &&
                           found.target->gait.step > unit->gait.step / 4;
    }
    bool at_target = found.target && found.has_goal && !found.claimed;
    found.distance = at_target        ? unit->distance
                     : found.has_goal ? point_distance(unit->position, found.place)
                                      : 0;
    double tight = MAX(1.25 * (double)work->profile.range, metres(inspector, 1));
    found.close = found.distance <= tight || (found.distance <= tight + unit->gait.stride / 2 &&
                                              (at_target || !unit->gait.moving));
    return found;
}

/* Games give a place afresh each time, a little off. */
static bool is_same_goal(const inspector *inspector, const goal *known, const step *now) {
    word target = now->target && !now->claimed ? now->target->id : 0;
    return known->known && known->target == target &&
           (target || point_equal(known->place, now->place) ||
            point_distance(known->place, now->place) <=
                MAX(metres(inspector, 0.5), now->distance / 50));
}

static goal *current_goal(pursuit *own) {
    return own->attempt.goal ? &own->goals[own->attempt.goal - 1] : NULL;
}

static goal *remember(const inspector *inspector, pursuit *own, step *taken) {
    goal *oldest = own->goals;
    for (goal *each = own->goals; each < own->goals + GOALS_REMEMBERED; each++) {
        each->known &= us_since(inspector, each->pursued_us) <= 4 * stall_us(inspector);
        if ((taken->returned = is_same_goal(inspector, each, taken)))
            return each;
        if (oldest->known && (!each->known || each->pursued_us < oldest->pursued_us))
            oldest = each;
    }
    *oldest = (goal){taken->target && !taken->claimed ? taken->target->id : 0, taken->place, true,
                     .best = -1};
    return oldest;
}

/* A unit on a leash gets home each time, which mustn't hide that it never gets to the other end. So
 * giving up one goal again and again casts doubt on the trips between. */
static void leave(pursuit *own, goal *left) {
    if (own->attempt.arrived || own->attempt.improved)
        return;
    own->doubt = left->abandoned ? 2 : own->doubt;
    left->abandoned = true;
}

static goal *take_up(const inspector *inspector, pursuit *own, const figure *unit, step *taken) {
    goal *aimed = current_goal(own);
    bool same = aimed ? taken->has_goal && is_same_goal(inspector, aimed, taken) &&
                            us_since(inspector, aimed->pursued_us) <= 4 * stall_us(inspector)
                      : !taken->has_goal;
    if (!same && aimed)
        leave(own, aimed);
    own->errand = same ? own->errand : ERRAND_NONE;
    if (!same)
        aimed = taken->has_goal ? remember(inspector, own, taken) : NULL;
    if (!same || own->attempt.deed != unit->deed.number)
        own->attempt = (__typeof__(own->attempt)){
            unit->deed.number, aimed ? (int32_t)(aimed - own->goals) + 1 : 0, taken->distance,
            aimed && aimed->reached, same && own->attempt.improved};
    if (aimed) {
        aimed->pursued_us = now(inspector).us;
        aimed->best = aimed->best < 0 ? taken->distance : aimed->best;
    }
    return aimed;
}

static void start_afresh(pursuit *own) {
    for (int i = 0; i < GOALS_REMEMBERED; i++) {
        goal *each = &own->goals[i];
        *each = (goal){each->target, each->place, each == current_goal(own), .best = -1,
                       .pursued_us = each->pursued_us};
    }
    own->attempt.improved = true;
    own->attempt.revisit = false;
    own->doubt = 0;
    own->crumb_count = 0;
}

static bool has_effect(const inspector *inspector, const figure *unit, const step *taken) {
    const profile *its = &unit->deed.profile;
    const figure *target = taken->target;
    int64_t tick = now(inspector).tick;
    if (target && unit->in_reach && target->died_tick == tick)
        return true;
    if (its->target_attribute || its->unit_attribute)
        return (unit->in_reach && has_changed(inspector, target, its->target_attribute)) ||
               has_changed(inspector, unit, its->unit_attribute);
    if (target && unit->in_reach && target->worked[deed_side(&unit->deed)].affected.tick == tick)
        return true;
    /* A harvester's work may show only in its own load. */
    return unit->worked[BY_ITSELF].affected.tick == tick && its->opaque &&
           unit->deed.attitude != MUSTER_HOSTILE &&
           (taken->close || (!its->range && taken->distance <= metres(inspector, 5)));
}

/* A game's own escort looks like a chase, but that it is of no enemy, and stays near. */
static bool seems_to_follow(inspector *inspector, const figure *unit, const step *taken) {
    const deed *work = &unit->deed;
    const gait *leader = &taken->target->gait;
    double near = work->profile.range ? 1.25 * (double)work->profile.range + unit->gait.stride
                                      : MAX(metres(inspector, 10), 5 * unit->gait.stride);
    if (work->attitude == MUSTER_HOSTILE || taken->distance > near)
        return false;
    bool has_travelled =
        leader->travelled_us != LONG_AGO && leader->stride >= unit->gait.stride / 10;
    if (!reputation_of(inspector, work->command)->succeeds)
        return has_travelled || taken->target->deed.number;
    return work->attitude == MUSTER_FRIENDLY && has_travelled &&
           leader->travelled_us >= work->start.us;
}

/* Whether it is where a command that never ends by itself wants it. */
static bool is_posted(inspector *inspector, const figure *unit, const step *taken) {
    const profile *its = &unit->deed.profile;
    unsigned habits = its->ways.habits;
    if (habits & (HABIT_HOLDS | HABIT_FOLLOWS))
        return taken->has_goal ? taken->close || (habits & HABIT_PICKS && !unit->gait.moving)
                               : habits & HABIT_FOLLOWS || !unit->gait.moving;
    if (!its->opaque || its->holds_declared || !taken->has_goal || its->target_attribute ||
        its->unit_attribute)
        return false;
    /* A game's own way of holding a place looks like a walk, except that it never succeeds. */
    return taken->target ? seems_to_follow(inspector, unit, taken)
                         : taken->close && !reputation_of(inspector, unit->deed.command)->succeeds;
}

static bool has_travelled(const inspector *inspector, const pursuit *own, const step *taken) {
    return own->attempt.start > taken->distance + metres(inspector, 1);
}

/* Going back to a spot that it chose itself is no arrival, unless it then uses or keeps it. */
static bool arrive(const inspector *inspector, pursuit *own, const figure *unit,
                   const step *taken) {
    goal *aimed = current_goal(own);
    if (taken->claimed && own->attempt.revisit && has_travelled(inspector, own, taken) &&
        !(unit->deed.profile.ways.habits & HABIT_WAITS))
        return false;
    own->doubt -= own->doubt && !own->attempt.arrived;
    own->attempt.arrived = true;
    own->crumb_count = 0;
    if (aimed) {
        aimed->reached = true;
        aimed->abandoned = false;
        aimed->best = taken->claimed ? aimed->best : -1;
    }
    return !own->doubt;
}

static bool gets_nearer(const inspector *inspector, pursuit *own, goal *aimed, figure *unit,
                        const step *taken) {
    double stride = unit->gait.stride,
           margin = MAX(MAX(aimed->best / 400, stride / 4), MIN(2 * stride, aimed->best / 20));
    if (taken->distance >= aimed->best - margin)
        return false;
    aimed->best = taken->distance;
    unit->nearer_us = now(inspector).us;
    own->attempt.improved = true;
    return true;
}

static bool covers_new_ground(const inspector *inspector, pursuit *own, const figure *unit,
                              const step *taken) {
    const gait *its = &unit->gait;
    if (inspector->state.measured.tick != now(inspector).tick || !its->moving || its->stride <= 0 ||
        taken->goal_moves)
        return false;
    double apart = MAX(its->stride, MIN(taken->distance / 40, 8 * its->stride));
    for (uint32_t i = 0; i < MIN(own->crumb_count, CRUMBS); i++)
        if (point_distance(own->crumbs[i], unit->position) < apart)
            return false;
    own->crumbs[own->crumb_count++ % CRUMBS] = unit->position;
    return own->crumb_count > 1;
}

/* One command may take a harvester from its work to a depot, and back. So each effect earns one
 * trip away, whose way back counts, and after which its own load starts a new range. */
static void follow_errand(const inspector *inspector, pursuit *own, figure *unit, const step *taken,
                          bool explores, bool returns) {
    if (own->errand >= ERRAND_AWAY && returns) {
        own->errand = ERRAND_BACK;
        unit->worked[BY_ITSELF].since = now(inspector).tick;
    } else if (own->errand != ERRAND_NONE && own->errand != ERRAND_BACK && explores &&
               !taken->close) {
        own->errand = ERRAND_AWAY;
        current_goal(own)->best = MAX(current_goal(own)->best, taken->distance);
    }
}

/* One that doesn't go to its target is at fault only if it could be shooting at another. */
static bool waits_by_design(const inspector *inspector, const figure *unit) {
    const profile *its = &unit->deed.profile;
    return its->passive ||
           (its->ways.habits & HABIT_NEEDS_TOKEN && now(inspector).tick >= unit->token_until) ||
           (its->ways.habits & HABIT_STAYS && !unit->has_choice);
}

static step_kind judge(inspector *inspector, pursuit *own, figure *unit, step *taken) {
    goal *aimed = take_up(inspector, own, unit, taken);
    int64_t held_us = own->held_us + us_since(inspector, inspector->state.before.us);
    own->held_us = 0;
    unit->posted = is_posted(inspector, unit, taken);
    if (has_effect(inspector, unit, taken)) {
        start_afresh(own);
        own->errand = ERRAND_MAY_BEGIN;
        return STEP_WORKS;
    }
    if (unit->posted || (unit->deed.profile.ways.habits & HABIT_WAITS && !unit->gait.moving)) {
        if ((own->held_us = held_us) >= stall_us(inspector) / 3)
            start_afresh(own);
        return arrive(inspector, own, unit, taken) ? STEP_GAINS : STEP_HOLDS;
    }
    if (waits_by_design(inspector, unit))
        return STEP_RESTS;
    if (!aimed)
        return unit->gait.moving ? STEP_GAINS : STEP_TRIES;
    bool gains = covers_new_ground(inspector, own, unit, taken);
    bool returns = gets_nearer(inspector, own, aimed, unit, taken);
    follow_errand(inspector, own, unit, taken, gains, returns);
    gains |= returns;
    return gains && !(own->doubt && own->attempt.revisit) ? STEP_GAINS : STEP_TRIES;
}

static bool is_excused(inspector *inspector, const figure *unit) {
    return !is_alive(inspector, unit) || !is_heard(inspector, unit) ||
           is_wasted_on_the_dead(inspector, unit);
}

step pursuit_follow(inspector *inspector, pursuit *own, figure *unit) {
    step taken = find_goal(inspector, unit);
    unit->posted = false;
    taken.kind = is_excused(inspector, unit) ? STEP_RESTS : judge(inspector, own, unit, &taken);
    return taken;
}

/* Success counts, unless it is of work on a target that has attributes, has been visited before,
 * and shows nothing. */
step pursuit_succeed(inspector *inspector, pursuit *own, figure *unit) {
    step taken = find_goal(inspector, unit);
    const deed *work = &unit->deed;
    const figure *target = taken.target;
    if (is_excused(inspector, unit))
        return (step){STEP_RESTS};
    take_up(inspector, own, unit, &taken);
    bool hostile = work->attitude == MUSTER_HOSTILE;
    if (target && !hostile && target->changed.tick > work->start.tick) {
        start_afresh(own);
        taken.kind = STEP_WORKS;
    } else if (work->profile.ways.habits & (HABIT_WALKS | HABIT_WAITS) || !target ||
               !target->attributes || !own->attempt.revisit ||
               (!hostile && has_travelled(inspector, own, &taken))) {
        taken.kind = arrive(inspector, own, unit, &taken) ? STEP_GAINS : STEP_TRIES;
    }
    return taken;
}
