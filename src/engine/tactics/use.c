/* Using a smart object. Ending a claim first ends its use, so a user's object is always there. */
#include "engine/state/state.h"
#include "engine/tactics/smart_object.h"

static bool in_use_range(const smart_object *object, const actor *unit) {
    return point_distance(unit->position, unit->agent.claim.position) <= (double)object->use_range;
}

static void conclude(world *world, actor *unit, const name *failure) {
    object_use *use = &unit->agent.use;
    use->status = failure ? USE_FAILED : USE_DONE;
    use->reason = failure;
    actor_touch(world, unit, CHANGED_AGENT);
    facts_event(world, EVENT_USE_ENDED,
                (event){.request.unit = unit->id,
                        .spot = use->spot,
                        .result = world_word(world, use_status_words[use->status]),
                        .reason = failure});
}

const char *use_fault(const world *world, const actor *unit) {
    const name *id = unit->agent.claim.spot.object;
    if (!id)
        return "unavailable";
    const smart_object *object = smart_object_find(world, id);
    if (!in_use_range(object, unit))
        return "out_of_range";
    uint32_t attributes = unit->attributes.count;
    EACH (entry, object->spec->user_entries)
        attributes += actor_find_attribute(unit, entry->key) == NO_INDEX;
    return attributes > MAX(ATTRIBUTES_MAX, unit->attributes.count) ? "too_many_attributes" : NULL;
}

void use_start(world *world, actor *unit, const char *failure) {
    const spot *claimed = &unit->agent.claim.spot;
    unit->agent.use =
        (object_use){USE_USING, claimed->object ? *claimed : (spot){0}, NULL, world->time_us};
    if (failure) {
        conclude(world, unit, world_word(world, failure));
        return;
    }
    const smart_object_spec *object = smart_object_find(world, claimed->object)->spec;
    budget_charge_bytes(world->budget, INT64_C(32) * object->user_entries.count);
    EACH (entry, object->user_entries)
        actor_set_attribute(world, unit, entry->key, entry->value);
    actor_touch(world, unit, CHANGED_AGENT);
    facts_event(world, EVENT_USE_STARTED,
                (event){.request.unit = unit->id, .spot = *claimed, .handled = object->handled});
}

void use_advance(world *world, actor *unit) {
    const object_use *use = &unit->agent.use;
    if (use->status != USE_USING)
        return;
    const smart_object *object = smart_object_find(world, use->spot.object);
    if (!in_use_range(object, unit))
        use_end(world, unit, world_word(world, "out_of_range"));
    else if (!object->spec->handled &&
             world->time_us - use->started_us >= object->spec->use_duration)
        use_end(world, unit, NULL);
}

void use_end(world *world, actor *unit, const name *failure) {
    const object_use *use = &unit->agent.use;
    if (use->status != USE_USING)
        return;
    EACH (entry, smart_object_find(world, use->spot.object)->spec->user_entries)
        actor_set_attribute(world, unit, entry->key, 0);
    conclude(world, unit, failure);
}
