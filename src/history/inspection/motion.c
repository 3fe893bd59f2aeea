/* Where actors are, how they move, and who is within reach of what.
 *
 * Nothing here assumes a tick rate or a size of jitter. An actor's own stride is the yardstick, and
 * the world's metre is used only for slack. */
#include "history/inspection/inspector_parts.h"

enum {
    SMOOTH_FROM_TICKS = 4, /* in a measurement, for its path to tell jitter from movement */
    FRIENDS_PAUSE_S = 5,   /* after which work on an actor is a new spell */
};

static void measure(const inspector *inspector, figure *actor, int64_t ticks) {
    gait *own = &actor->gait;
    double step = point_distance(own->anchor, actor->position);
    bool was_moving = own->moving;
    own->stride = MAX(own->stride, MIN(step, own->step));
    own->moving = step > metres(inspector, 0.1) && step >= own->stride / 8 &&
                  (ticks < SMOOTH_FROM_TICKS || step > 2 * own->path / (double)ticks);
    if (was_moving && own->moving &&
        point_distance(own->earlier, actor->position) > 1.5 * MAX(step, own->step))
        own->travelled_us = now(inspector).us;
    own->earlier = own->anchor;
    own->anchor = actor->position;
    own->step = step;
    own->path = 0;
}

static uint64_t fingerprint_of(const track *seen) {
    uint64_t sum = 0;
    EACH (attribute, seen->attributes)
        sum += hash_mix(attribute->key->hash + (uint64_t)attribute->value);
    return sum;
}

/* An id may pass to a new actor, on the very tick that the old one goes. */
static void spawn(inspector *inspector, figure *actor, const track *seen) {
    inspector_name(inspector, seen->id);
    *actor = (figure){actor->id,
                      seen->number,
                      now(inspector),
                      .died_tick = actor->number && actor->seen_tick == inspector->state.before.tick
                                       ? now(inspector).tick
                                       : -1,
                      .position = seen->position,
                      .gait = {seen->position, seen->position, .travelled_us = LONG_AGO},
                      .deed = actor->deed,
                      .looping_us = LONG_AGO,
                      .nearer_us = LONG_AGO,

                      .progress = {-1, LONG_AGO},
                      .changed = {-1, LONG_AGO},
                      .ended = {{-1, LONG_AGO}}};
}

change_list motion_follow(inspector *inspector, track_list tracks) {
    change_list changes = {TAKE_RAW(&inspector->scratch, change, tracks.count)};
    moment *measured = &inspector->state.measured;
    int64_t ticks = now(inspector).tick - measured->tick;
    bool measures = us_since(inspector, measured->us) >= SECONDS_US(1);
    if (measures)
        *measured = now(inspector);
    EACH (seen, tracks) {
        figure *actor = figure_of(inspector, seen->id->hash);
        actor = actor ? actor : scene_figure(inspector, seen->id->hash);
        bool is_new = actor->number != seen->number;
        if (is_new)
            spawn(inspector, actor, seen);
        actor->seen_tick = now(inspector).tick;
        actor->attendants = actor->arrivals = 0;
        if (!point_equal(actor->position, seen->position))
            actor->gait.path += point_distance(actor->position, seen->position);
        actor->position = seen->position;
        if (measures)
            measure(inspector, actor, ticks);
        uint64_t fingerprint = fingerprint_of(seen);
        if (fingerprint != actor->fingerprint && !is_new)
            changes.items[changes.count++] = (change){actor, seen};
        actor->fingerprint = fingerprint;
        while (actor->attributes < seen->attributes.count) /* none is ever removed */
            scene_learn_attribute(inspector, seen->attributes.items[actor->attributes++].key);
    }
    return changes;
}

/* With no range declared, only a unit that is much farther off than another is out of reach. */
static bool reaches(const inspector *inspector, const figure *unit, const figure *target) {
    const profile *its = &unit->deed.profile;
    double slack = unit->gait.stride / 2 + metres(inspector, 0.25);
    if (its->range || !its->opaque)
        return unit->distance <= 1.25 * (double)its->range + slack;
    double nearest = target->nearest[inspector->state.before.tick & 1];
    return nearest < 0 ||
           unit->distance <= MAX(3 * nearest, metres(inspector, 20)) + 10 * unit->gait.stride;
}

static void attend(const inspector *inspector, spell *work, int64_t pause_us) {
    if (!work->last.tick || us_since(inspector, work->last.us) > pause_us) {
        work->since = now(inspector).tick;
        work->changes = 0;
    }
    work->last = now(inspector);
}

static void note_distance(const inspector *inspector, figure *target, double distance) {
    int64_t tick = now(inspector).tick;
    double *nearest = &target->nearest[tick & 1];
    if (target->nearest_tick < tick - 1 || !target->nearest_tick)
        target->nearest[(tick - 1) & 1] = -1;
    *nearest = target->nearest_tick == tick ? MIN(*nearest, distance) : distance;
    target->nearest_tick = tick;
}

void motion_attend(inspector *inspector) {
    int64_t others_pause_us = threshold(inspector, FINDING_STUCK_COMMAND, 0);
    EACH_RECORD (figure, unit, inspector->tables[TABLE_OF_FIGURES]) {
        if (unit->seen_tick == inspector->state.before.tick && !unit->dead)
            unit->died_tick = now(inspector).tick;
        if (!unit->deed.number)
            continue;
        figure *target = unit->deed.target ? figure_of(inspector, unit->deed.target) : NULL;
        unit->in_reach = !unit->deed.target;
        if (target) {
            unit->distance = point_distance(unit->position, target->position);
            note_distance(inspector, target, unit->distance);
            unit->in_reach = reaches(inspector, unit, target);
        }
        if (unit->in_reach)
            unit->worked[BY_ITSELF].last = now(inspector);
        if (!target || !unit->in_reach)
            continue;
        workers side = deed_side(&unit->deed);
        attend(inspector, &target->worked[side],
               side == BY_FRIENDS ? SECONDS_US(FRIENDS_PAUSE_S) : others_pause_us);
        target->attendants++;
        target->arrivals += !unit->gait.moving || unit->nearer_us != inspector->state.before.us;
        target->attendant = unit->id;
    }
}
