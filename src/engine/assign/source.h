/* Sources fill a session's pools (E1). To add one, write its source_kind in source.c. */
#pragma once

#include "engine/assign/plan.h"
#include "engine/assign/target.h"
#include "engine/world/world.h"

/* What a source or a filter may look at. */
typedef struct {
    const world *world;
    const actor *context;
    const void *settings;
} scope;

typedef struct gathering gathering;

typedef struct {
    shape shape; /* its settings begin with `const name *source_tag` */
    void (*gather)(const scope *scope, gathering *out);
    bool targets_only;
} source_kind;

/* Each is a choice_list. */
extern const shape unit_sources_shape, target_sources_shape;

/* Offers the pool an item. For a unit pool, an item with no actor is nothing. */
void gather_item(gathering *out, const target *item);
void gather_actor(gathering *out, const name *id);
