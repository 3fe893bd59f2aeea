/* The ops of claims and smart objects. */
#include "engine/state/state.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/smart_object.h"

typedef struct {
    const name *unit;
    spot spot;
} claim_request;

/* What a unit has claimed, if there was no fault. */
static op_result claim_result(world *world, const actor *unit, const char *fault) {
    if (fault)
        return op_rejected(world, fault);
    op_result result = OP_OK;
    op_note_claim(world, &result, unit);
    return result;
}

static op_result apply_claim(world *world, const void *fields) {
    const claim_request *asked = fields;
    actor *unit = world_actor(world, asked->unit);
    if (!unit)
        return op_rejected(world, "unknown_actor");
    spot wanted =
        asked->spot.object ? spot_of_slot(asked->spot.object, asked->spot.slot) : asked->spot;
    return claim_result(world, unit,
                        claim_take(world, unit, (claim){.spot = wanted, .origin = ASKED_BY_OP}));
}

static status check_claim(const void *value, error *error) {
    const spot *given = &((const claim_request *)value)->spot;
    if (given->object ? !given->has_cover && !given->generation
                      : given->has_cover && given->generation && !given->has_slot)
        return STATUS_OK;
    return REFUSE(error, "bad_value",
                  "expected either \"cover\" and \"generation\", or \"object\" and maybe \"slot\"");
}

#define UNIT(type)                                                                                 \
    { FIELD(type, unit, name_shape), .required = true, .help = "The actor." }

static const field claim_fields[] = {UNIT(claim_request), SPOT_FIELDS(claim_request), {0}};
const op_kind claim_op = {
    {OBJECT("claim", claim_request, claim_fields), .check = check_claim,
     .help = "Claims a cover point or a slot, or renews the claim. The old one is dropped only if "
             "this succeeds. Rejected as `unknown_actor`, `unit_dead`, `stale_handle`, "
             "`unknown_slot` or `claimed`."},
    apply_claim,
    ABOUT_ACTOR};

static op_result apply_release(world *world, const void *fields) {
    actor *unit = world_actor(world, ((const claim_request *)fields)->unit);
    if (!unit)
        return op_rejected(world, "unknown_actor");
    if (!unit->agent.claim.number)
        return (op_result){.result = RESULT_NO_CHANGE};
    claim_drop(world, unit, CLAIM_RELEASED);
    return OP_OK;
}

static const field unit_fields[] = {UNIT(claim_request), {0}};
const op_kind release_claim_op = {
    {OBJECT("release_claim", claim_request, unit_fields),
     .help = "Ends a unit's claim, or is `no_change`. Rejected as `unknown_actor`."},
    apply_release,
    ABOUT_ACTOR};

static op_result apply_add_object(world *world, const void *fields) {
    const smart_object_spec *spec = fields;
    if (smart_object_find(world, spec->id))
        return op_rejected(world, "id_in_use");
    if (world->tactics.objects.count >= SMART_OBJECTS_MAX)
        return op_rejected(world, "too_many_smart_objects");
    smart_object_enter(world, spec, ++world->tactics.objects_added, world->tick);
    return OP_OK;
}

const op_kind add_smart_object_op = {
    {OBJECT("add_smart_object", smart_object_spec, smart_object_fields),
     .help = "Adds a smart object. Rejected as `id_in_use` or `too_many_smart_objects`."},
    apply_add_object,
    ABOUT_NOTHING};

static op_result apply_remove_object(world *world, const void *fields) {
    const smart_object *object = smart_object_find(world, ((const named *)fields)->id);
    if (!object)
        return op_rejected(world, "unknown_smart_object");
    smart_object_remove(world, object);
    return OP_OK;
}

const op_kind remove_smart_object_op = {
    {OBJECT("remove_smart_object", named, named_fields),
     .help = "Removes a smart object. Its claims end, and its uses fail, as `removed`. Rejected "
             "as `unknown_smart_object`."},
    apply_remove_object,
    ABOUT_NOTHING};

static op_result apply_pick(world *world, const void *fields) {
    const slot_pick *pick = fields;
    actor *unit = world_actor(world, pick->unit);
    if (!unit)
        return op_rejected(world, "unknown_actor");
    return claim_result(world, unit, smart_object_pick(world, unit, pick, ASKED_BY_OP));
}

const op_kind pick_smart_object_op = {
    {OBJECT("pick_smart_object", slot_pick, slot_pick_fields),
     .help = "Claims the nearest free slot of a type. Rejected as `unknown_actor`, `unavailable` "
             "or `unit_dead`."},
    apply_pick,
    ABOUT_ACTOR};

static op_result apply_use(world *world, const void *fields) {
    actor *unit = world_actor(world, ((const claim_request *)fields)->unit);
    if (!unit)
        return op_rejected(world, "unknown_actor");
    if (unit->agent.use.status == USE_USING)
        return (op_result){.result = RESULT_NO_CHANGE};
    const char *fault = use_fault(world, unit);
    if (fault)
        return op_rejected(world, fault);
    use_start(world, unit, NULL);
    return OP_OK;
}

const op_kind use_smart_object_op = {
    {OBJECT("use_smart_object", claim_request, unit_fields),
     .help = "Begins to use the slot that a unit has claimed, or is `no_change`. Rejected as "
             "`unknown_actor`, `unavailable`, `out_of_range` or `too_many_attributes`."},
    apply_use,
    ABOUT_ACTOR};

typedef struct {
    const name *unit, *failure;
} finish_use;

static op_result apply_finish(world *world, const void *fields) {
    const finish_use *finish = fields;
    actor *unit = world_actor(world, finish->unit);
    if (!unit)
        return op_rejected(world, "unknown_actor");
    if (unit->agent.use.status != USE_USING)
        return op_rejected(world, "not_using");
    use_end(world, unit, finish->failure);
    return OP_OK;
}

static const field finish_fields[] = {
    UNIT(finish_use),
    {FIELD(finish_use, failure, name_shape), .help = "Why it failed. Without this, it is done."},
    {0},
};
const op_kind finish_use_op = {
    {OBJECT("finish_use", finish_use, finish_fields),
     .help = "Ends a unit's use of a smart object. Rejected as `unknown_actor` or `not_using`."},
    apply_finish,
    ABOUT_ACTOR};
