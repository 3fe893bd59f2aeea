/* Smart objects: places to stand and do something, such as a turret. */
#pragma once

#include "engine/state/actor_spec.h"
#include "engine/state/agent.h"
#include "engine/state/definition.h"
#include "engine/state/handles.h"

typedef struct {
    point position, facing; /* in the object's own frame, whose X is its facing */
} slot_spec;

typedef struct {
    const name *id, *type;
    point position, facing;
    LIST(slot_spec) slots;
    int64_t use_range, use_duration;
    attribute_list user_entries;
    bool handled;
    presence has_use_range;
} smart_object_spec;

extern const field smart_object_fields[];
extern const shape smart_object_shape;

/* A slot, in the world's frame. */
typedef struct {
    point position;
    heading facing;
    const smart_object_spec *object;
    uint32_t index; /* among the object's */
    uint32_t leaf;  /* in the tree of slots */
} slot;

typedef struct smart_object {
    int64_t number; /* from 1 across the world */
    int64_t added_tick;
    definition *definition;
    const smart_object_spec *spec; /* within the definition */
    int64_t use_range;             /* with its default filled in */
    LIST(slot) slots;              /* at least one */
} smart_object;

enum {
    SMART_OBJECTS_MAX = 10000,
    SLOTS_MAX = 64
};

/* Of an object, so that its slots have numbers too. */
#define OBJECT_NUMBER_MAX (INT64_MAX / 2 / SLOTS_MAX)

/* NULL if there is none of that id. It is valid until one is added or removed. */
const smart_object *smart_object_find(const world *world, const name *id);
/* Adds one last. Its id must be free. */
void smart_object_enter(world *world, const smart_object_spec *spec, int64_t number, int64_t tick);
/* Ends its claims and uses, and takes it away. */
void smart_object_remove(world *world, const smart_object *object);
void smart_objects_free(world *world);

/* How a slot is picked. */
typedef struct {
    const name *unit; /* only for the op */
    const name *type;
    int64_t radius;
    presence has_radius;
} slot_pick;
/* The first is `unit`. */
extern const field slot_pick_fields[];

/* Claims the nearest free slot of a type. Gives the reason that it can't, or NULL. */
const char *smart_object_pick(world *world, actor *unit, const slot_pick *pick, asker origin);

/* Why a unit can't use a smart object now, or NULL. */
const char *use_fault(const world *world, const actor *unit);
/* Begins to use the slot that the unit has claimed; or, given a failure, records that it couldn't.
 */
void use_start(world *world, actor *unit, const char *failure);
/* Ends a use that has run its time, or whose user has left. */
void use_advance(world *world, actor *unit);
/* Ends a use, if the unit is in one: as failed for that reason, or with NULL as done. */
void use_end(world *world, actor *unit, const name *failure);
