/* Smart objects as they are written and kept, and picking a slot. Using one is in use.c. */
#include "engine/tactics/smart_object.h"
#include "engine/state/state.h"
#include "engine/tactics/angle.h"
#include "engine/tactics/claim.h"

enum {
    SLOT_WORK = 32 /* to file one */
};

static const field slot_fields[] = {
    {FIELD(slot_spec, position, point_shape),
     .help = "From the object, with X along the object's facing."},
    {FIELD(slot_spec, facing, point_shape),
     .help = "A direction in the same frame. The object's own, by default."},
    {0},
};
static const shape slot_shape = {OBJECT("slot", slot_spec, slot_fields),
                                 .help = "Where one user of a smart object stands."};
static const shape slots_shape = {LIST_OF(slot_shape), .name = "slots", .max = SLOTS_MAX};

const field smart_object_fields[] = {
    {FIELD(smart_object_spec, id, name_shape), .required = true,
     .help = "Unique among smart objects."},
    {FIELD(smart_object_spec, type, name_shape), .required = true,
     .help = "What it is, such as `Turret`. It is compared whole."},
    {FIELD(smart_object_spec, position, point_shape), .help = "The origin, by default."},
    {FIELD(smart_object_spec, facing, point_shape), .help = "A direction. Along X, by default."},
    {FIELD(smart_object_spec, slots, slots_shape), .help = "One at its own position, by default."},
    {METRES_FIELD(smart_object_spec, use_range, 1500), .help = "How near its slot a user must be."},
    {FIELD(smart_object_spec, use_duration, time_shape), .fallback = INT64_C(3) * TIME_SCALE,
     .help = "How long a use takes, unless it is `handled`."},
    {FIELD(smart_object_spec, user_entries, attributes_shape),
     .help = "Attributes that a user has during the use. Afterwards they are 0."},
    {FIELD(smart_object_spec, handled, flag_shape),
     .help = "The game hears `use_started`, and ends the use with `finish_use`."},
    {0},
};
const shape smart_object_shape = {OBJECT("smart object", smart_object_spec, smart_object_fields),
                                  .help = "A place to stand and do something."};

const smart_object *smart_object_find(const world *world, const name *id) {
    const tactics *tactics = &world->tactics;
    index_probe probe = index_find(&tactics->object_index, id->hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (tactics->objects.items[at].spec->id == id)
            return &tactics->objects.items[at];
    return NULL;
}

typedef struct {
    double x, y;
} vector;

static vector direction_of(point facing) {
    double size = point_distance((point){facing.x, facing.y}, (point){0});
    return size == 0 ? (vector){1, 0} : (vector){facing.x / size, facing.y / size};
}

static vector turned(vector frame, double x, double y) {
    return (vector){x * frame.x - y * frame.y, x * frame.y + y * frame.x};
}

static slot place_slot(const smart_object_spec *object, const slot_spec *local) {
    vector frame = direction_of(object->facing), own = direction_of(local->facing);
    vector offset = turned(frame, local->position.x, local->position.y),
           facing = turned(frame, own.x * AMOUNT_SCALE, own.y * AMOUNT_SCALE);
    point position = point_shifted(object->position, offset.x, offset.y);
    position.z = (int32_t)clamp_within((int64_t)position.z + local->position.z, LENGTH_MAX);
    return (slot){position, {(int32_t)round_whole(facing.x), (int32_t)round_whole(facing.y)}};
}

void smart_object_enter(world *world, const smart_object_spec *given, int64_t number,
                        int64_t tick) {
    smart_object_spec spec = *given;
    settings_fill(&world->settings, smart_object_fields, &spec);
    definition *kept = definition_create(&smart_object_shape, &spec);
    smart_object made = {number, tick, kept, kept->value, spec.use_range};
    made.slots.count = MAX(spec.slots.count, 1);
    budget_charge_bytes(world->budget, FACT_BYTES);
    made.slots.items = TAKE(&kept->arena, slot, made.slots.count);
    budget_charge(world->budget, (int64_t)SLOT_WORK * made.slots.count);
    for (uint32_t i = 0; i < made.slots.count; i++) {
        slot *next = &made.slots.items[i];
        *next = place_slot(&spec, spec.slots.count ? &spec.slots.items[i] : &(slot_spec){0});
        next->object = made.spec;
        next->index = i;
        next->leaf = point_tree_add(&world->tactics.slots, (numbered){number * SLOTS_MAX + i, next},
                                    next->position, &(traits){0, 1, {spec.type->number}});
    }
    index_add(&world->tactics.object_index, spec.id->hash, world->tactics.objects.count);
    array_push(world->tactics.objects, made);
}

void smart_object_remove(world *world, const smart_object *object) {
    tactics *tactics = &world->tactics;
    for (uint32_t i = 0; i < object->slots.count; i++) {
        spot place = spot_of_slot(object->spec->id, i);
        actor *holder = spot_holder(world, &place);
        if (holder)
            claim_drop(world, holder, CLAIM_REMOVED);
        point_tree_remove(&tactics->slots, object->slots.items[i].leaf);
    }
    array_push(world->facts.tactics.objects_removed, object->number);
    definition_release(object->definition);
    uint32_t position = (uint32_t)(object - tactics->objects.items);
    array_remove(tactics->objects, position);
    budget_charge(world->budget, INT64_C(4) * tactics->objects.count);
    index_clear(&tactics->object_index);
    for (uint32_t i = 0; i < tactics->objects.count; i++)
        index_add(&tactics->object_index, tactics->objects.items[i].spec->id->hash, i);
}

void smart_objects_free(world *world) {
    EACH (object, world->tactics.objects)
        definition_release(object->definition);
    array_free(world->tactics.objects);
    index_free(&world->tactics.object_index);
    point_tree_free(&world->tactics.slots);
}

const field slot_pick_fields[] = {
    {FIELD(slot_pick, unit, name_shape), .required = true, .help = "Who claims it."},
    {"object_type", &name_shape, offsetof(slot_pick, type), .required = true,
     .help = "The smart object's `type`."},
    {METRES_FIELD(slot_pick, radius, 12000), .help = "How far away its slot may be."},
    {0},
};

typedef struct {
    point_search search;
    const world *world;
    const actor *unit;
    const name *type;
} slot_search;

static bool may_have_type(const point_search *search, const traits *present) {
    bool may = present->count > KINDS_MAX;
    for (uint32_t i = 0; !may && i < present->count; i++)
        may = present->kinds[i] == ((const slot_search *)search)->type->number;
    return may;
}

static bool is_open(const point_search *search, void *item) {
    const slot_search *wanted = (const slot_search *)search;
    const slot *found = item;
    spot place = spot_of_slot(found->object->id, found->index);
    return spot_open_to(wanted->world, &place, &wanted->unit, 1);
}

const char *smart_object_pick(world *world, actor *unit, const slot_pick *given, asker origin) {
    slot_pick pick = *given;
    settings_fill(&world->settings, slot_pick_fields, &pick);
    slot_search wanted = {
        {world->budget, unit->position, (double)pick.radius, 0, may_have_type, is_open},
        world,
        unit,
        pick.type};
    void *found;
    point_tree_nearest(&world->tactics.slots, &wanted.search, &found);
    const slot *best = found;
    if (!best)
        return "unavailable";
    return claim_take(
        world, unit,
        (claim){.spot = spot_of_slot(best->object->id, best->index), .origin = origin});
}
