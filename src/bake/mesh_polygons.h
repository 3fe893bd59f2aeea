/* A mesh that is a finished navmesh, as the polygons that a game would post. */
#pragma once

#include "engine/level/geometry.h"

/* A convex face stays whole, and another is cut into triangles. One with no area as seen from above
 * is left out. The polygons are in `arena`. */
polygon_list mesh_polygons(const level_mesh *mesh, arena *arena);
