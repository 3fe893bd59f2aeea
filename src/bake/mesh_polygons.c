#include "bake/mesh_polygons.h"

#include "bake/bake_state.h"

static bool keep_whole(const level_mesh *mesh, mesh_face face, arena *arena, polygon_array *out) {
    point corners[POLYGON_CORNERS_MAX];
    if (face.count > POLYGON_CORNERS_MAX)
        return false;
    for (uint32_t i = 0; i < face.count; i++)
        corners[i] = mesh->vertices.items[face.items[i]];
    if (!polygon_is_convex((polygon){corners, face.count}))
        return false;
    polygon_keep(arena, (polygon){corners, face.count}, out);
    return true;
}

polygon_list mesh_polygons(const level_mesh *mesh, arena *arena) {
    polygon_array kept = {0};
    level_mesh rest = *mesh;
    rest.faces.items = TAKE(arena, mesh_face, mesh->faces.count);
    rest.faces.count = 0;
    EACH (face, mesh->faces)
        if (!keep_whole(mesh, *face, arena, &kept))
            rest.faces.items[rest.faces.count++] = *face;

    facets triangles = {0};
    facets_of_mesh(&rest, &triangles);
    EACH (each, triangles) {
        point corners[3];
        facet_corners(mesh, each, corners);
        polygon_keep(arena, (polygon){corners, 3}, &kept);
    }
    polygon_list all = {arena_copy(arena, kept.items, kept.count, sizeof(polygon)), kept.count};
    array_free(triangles);
    array_free(kept);
    return all;
}
