/* What an executor may do in a step, as muster_plugin.h declares it. */
#include "base/random.h"
#include "engine/assign/session.h"
#include "engine/command/executor.h"
#include "engine/sim/director.h"
#include "engine/state/state.h"

const muster_actor *muster_step_unit(const muster_step *step) {
    return step->unit;
}

const muster_actor *muster_step_target(const muster_step *step) {
    return step->unit->current.target;
}

bool muster_step_location(const muster_step *step, muster_point *out) {
    *out = step->unit->current.request.location;
    return request_located(&step->unit->current.request);
}

int64_t muster_step_execution(const muster_step *step) {
    return step->unit->current.number;
}

const char *muster_step_session(const muster_step *step) {
    budget_charge(step->world->budget, 16);
    const session *issuer = session_numbered(step->world, step->unit->current.session_number);
    return issuer ? issuer->name->text : NULL;
}

int64_t muster_step_time(const muster_step *step) {
    return step->dt_us;
}

int64_t *muster_step_state(muster_step *step) {
    return step->state->slots;
}

int64_t muster_step_random(muster_step *step, int32_t low, int32_t high) {
    return random_between(&step->world->random, low, MAX(low, high));
}

muster_progress muster_step_fail(muster_step *step, const char *reason) {
    step->reason = reason;
    return MUSTER_FAILED;
}

/* Handles are const so that only a step can change them. */

bool muster_step_move(muster_step *step, const muster_actor *moved, muster_point position) {
    if (point_in_range(position))
        actor_move(step->world, (actor *)moved, position);
    return point_in_range(position);
}

/* What a plug-in sets is clamped, so its limit is part of a world's rules. */
static int64_t plugin_attribute_limit(const world *world) {
    return world->rules == RULES_1 ? INT64_C(1000000) * AMOUNT_SCALE : AMOUNT_MAX;
}

bool muster_step_set_attribute(muster_step *step, const muster_actor *changed, const char *text,
                               int64_t value) {
    const name *key = world_checked_name(step->world, &name_shape, text);
    if (!key || (changed->attributes.count >= ATTRIBUTES_MAX &&
                 actor_find_attribute(changed, key) == NO_INDEX))
        return false;
    actor_set_attribute(step->world, (actor *)changed, key,
                        clamp_within(value, plugin_attribute_limit(step->world)));
    return true;
}

bool muster_step_set_tag(muster_step *step, const muster_actor *changed, const char *text,
                         bool present) {
    const name *tag = world_checked_name(step->world, &tag_shape, text);
    uint32_t at = tag ? actor_find_tag(changed, tag) : NO_INDEX;
    if (!tag || (present && at == NO_INDEX && changed->tags.count >= TAGS_MAX))
        return false;
    if (present) {
        actor_add_tag(step->world, (actor *)changed, tag);
    } else if (at != NO_INDEX) {
        array_remove(((actor *)changed)->tags, at);
        actor_touch(step->world, (actor *)changed, CHANGED_PROFILE);
    }
    return true;
}

bool muster_step_signal(muster_step *step, const char *text) {
    const name *signal = world_checked_name(step->world, &name_shape, text);
    if (signal)
        directors_signal(step->world, signal);
    return signal;
}
