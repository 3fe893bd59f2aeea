/* Sources find the units and targets that a session may assign (rule E1). To add one, write its
 * shape and table in source.c. Every source's settings must begin with `const name *source_tag`,
 * which gather.c reads without knowing their type. */
#pragma once

#include "engine/assign/plan.h"
#include "engine/state/handles.h"
#include "engine/state/target.h"
#include "engine/tactics/query_run.h"
#include "schema/extension.h"

/* A `choice`, and two choice_lists. */
extern const shape source_shape, unit_sources_shape, target_sources_shape;

extern const shape query_source, squad_location_source, squad_targets_source;

#define SOURCE_TAG(type)                                                                           \
    { FIELD(type, source_tag, tag_shape), .help = "Goes to each target that has none." }

/* Offers the pool an item. For a unit pool, an item with no actor is nothing. */
void gather_item(muster_pool *out, const target *item);
void gather_actor(muster_pool *out, const name *id);

/* Who is asking, and whose claims count as free, for a query that fills the pool. */
query_request gather_query_request(const muster_pool *out);

/* Whether a source would give a target pool nothing. `context` may be NULL. */
bool gather_finds_nothing(world *world, const name *director, const actor *context,
                          const choice *source);
