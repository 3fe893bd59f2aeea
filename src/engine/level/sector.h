/* Sectors: the squares in which a level enters the engine, baked or posted. */
#pragma once

#include "base/shape.h"

/* Its column and row, its collision triangles, and each navmesh's convex polygons. */
typedef struct sector_spec sector_spec;
typedef LIST(sector_spec) sector_list;

extern const shape sector_shape, sectors_shape;
