/* Baking: a level's geometry to the sectors that the engine takes. Recast's arithmetic may differ
 * between machines, so it runs outside the engine, and only its output is journalled. */
#pragma once

#include "engine/level/level_spec.h"
#include "engine/level/sector.h"

typedef struct {
    const level_spec *spec;
    int64_t units_per_metre; /* in millionths */
    box_list obstacles;      /* all that stand */
    /* Only the sectors whose polygons or cover these boxes could change are baked; if NULL, all. */
    const box_list *changed;
} bake_request;

/* The sectors are in `arena`, by row and then column, and share the request's names. A posted
 * level's polygons and triangles are only sorted into sectors, without Recast. */
status bake_sectors(const bake_request *request, arena *arena, sector_list *out, error *error);
