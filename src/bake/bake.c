/* Each sector is baked from the geometry in and around it alone, so baking some of them again gives
 * just what baking all would. */
#include "bake/bake_state.h"

static status check_navmesh(const bake_state *bake, const navmesh_spec *navmesh) {
    if (sector_columns(&bake->settings, navmesh) > SECTOR_COLUMNS_MAX)
        return REFUSE(bake->error, "level_too_large",
                      "\"sector_size\" may be at most %d times a navmesh's \"cell\"",
                      SECTOR_COLUMNS_MAX);
    if (navmesh->cell > bake->settings.sector_size || navmesh->radius > bake->settings.sector_size)
        return REFUSE(bake->error, "out_of_range",
                      "a navmesh's \"cell\" and \"radius\" may be at most \"sector_size\"");
    if (navmesh->radius > RADIUS_COLUMNS_MAX * navmesh->cell)
        return REFUSE(bake->error, "out_of_range",
                      "a navmesh's \"radius\" may be at most %d times its \"cell\"",
                      RADIUS_COLUMNS_MAX);
    return STATUS_OK;
}

static box_list cut_boxes(const bake_state *bake, const plot *plot) {
    extent square = plot_extent(bake, plot, 0);
    level_box *kept = TAKE(bake->arena, level_box, plot->boxes.count);
    uint32_t count = 0;
    EACH (box, plot->boxes) {
        level_box part = *box;
        part.min =
            (point){MAX(box->min.x, square.min.x), MAX(box->min.y, square.min.y), box->min.z};
        part.max =
            (point){MIN(box->max.x, square.max.x), MIN(box->max.y, square.max.y), box->max.z};
        part.walkable = true; /* sight doesn't ask, and a default takes no bytes */
        if (part.min.x < part.max.x && part.min.y < part.max.y)
            kept[count++] = part;
    }
    return (box_list){kept, count};
}

/* Triangles stay whole, since cutting them would round their corners and open cracks. `places` has
 * a 0 for each vertex of the level's mesh, before and after. */
static void copy_facets(const bake_state *bake, const plot *plot, uint32_t *places,
                        sector_spec *out) {
    const level_mesh *whole = bake->request->spec->mesh;
    ARRAY(uint32_t) used = {0};
    level_mesh part = {.faces.items = TAKE(bake->arena, mesh_face, plot->facets.count)};
    EACH (number, plot->facets) {
        const facet *each = &bake->facets.items[*number];
        point corners[3];
        facet_corners(whole, each, corners);
        if (!plot_has_triangle(bake, plot, corners))
            continue;
        mesh_face face = {TAKE(bake->arena, int64_t, 3), 3};
        for (int i = 0; i < 3; i++) {
            if (!places[each->vertices[i]]) {
                array_push(used, each->vertices[i]);
                places[each->vertices[i]] = used.count;
            }
            face.items[i] = places[each->vertices[i]] - 1;
        }
        part.faces.items[part.faces.count++] = face;
    }
    part.vertices.items = TAKE(bake->arena, point, used.count);
    EACH (vertex, used) {
        part.vertices.items[part.vertices.count++] = whole->vertices.items[*vertex];
        places[*vertex] = 0;
    }
    part.layer = whole->layer;
    out->meshes.items = arena_copy(bake->arena, &part, 1, sizeof part);
    out->meshes.count = part.faces.count > 0;
    array_free(used);
}

static status check_counts(const bake_state *bake, const sector_spec *sector, int64_t *total) {
    uint32_t most = sector->polygons.count;
    *total += most;
    EACH (navmesh, sector->navmeshes) {
        most = MAX(most, navmesh->polygons.count);
        *total += navmesh->polygons.count;
    }
    if (*total > LEVEL_POLYGONS_MAX)
        return REFUSE(bake->error, "level_too_large", "the limit is %d polygons",
                      LEVEL_POLYGONS_MAX);
    if (most > sector_polygons_shape.max || sector->boxes.count > level_boxes_shape.max ||
        (sector->meshes.count && sector->meshes.items->faces.count > MESH_FACES_MAX))
        return REFUSE(bake->error, "level_too_large",
                      "sector (%d, %d) has more than %d polygons, %d boxes or %d triangles; try a "
                      "smaller \"sector_size\"",
                      (int)sector->column, (int)sector->row, (int)sector_polygons_shape.max,
                      (int)level_boxes_shape.max, MESH_FACES_MAX);
    return STATUS_OK;
}

static status bake_plot(const bake_state *bake, plot *plot, sector_spec *out) {
    if (bake->request->spec->grid)
        grid_boxes(&bake->settings.grid, plot_extent(bake, plot, bake->margin), &plot->boxes);
    *out = (sector_spec){plot->column, plot->row, .boxes = cut_boxes(bake, plot)};
    out->navmeshes.items = TAKE(bake->arena, sector_navmesh, bake->settings.navmesh_count - 1);
    for (uint32_t i = 0; i < bake->settings.navmesh_count; i++) {
        const navmesh_spec *navmesh = &bake->settings.navmeshes[i];
        polygon_array *made = &plot->polygons[i];
        if (!bake->posted)
            TRY(survey_plot(bake, plot, navmesh, made));
        polygon_list kept = {arena_copy(bake->arena, made->items, made->count, sizeof(polygon)),
                             made->count};
        if (i)
            out->navmeshes.items[out->navmeshes.count++] = (sector_navmesh){navmesh->name, kept};
        else
            out->polygons = kept;
    }
    return STATUS_OK;
}

static void plot_free(plot *plot) {
    array_free(plot->boxes);
    array_free(plot->facets);
    for (uint32_t i = 0; i < NAVMESHES_MAX; i++)
        array_free(plot->polygons[i]);
}

static status refuse_unwalkable(const bake_state *bake) {
    return REFUSE(bake->error, "nothing_walkable", "nothing in the level is walkable: %s",
                  bake->request->spec->mesh
                      ? "no face that looks up is flat and wide enough. Check which axis is \"up\" "
                        "(y or z; --up), the \"scale\", and the faces' winding"
                      : "no floor is wide enough for an agent, with room above it");
}

static status bake_all(bake_state *bake, uint32_t *places, sector_list *out) {
    for (uint32_t i = 0; !bake->posted && i < bake->settings.navmesh_count; i++) {
        const navmesh_spec *navmesh = &bake->settings.navmeshes[i];
        TRY(check_navmesh(bake, navmesh));
        bake->margin = MAX(bake->margin, navmesh->radius + (SPARE_COLUMNS + 1) * navmesh->cell);
    }
    TRY(plots_gather(bake));
    *out = (sector_list){TAKE(bake->arena, sector_spec, bake->plots.count), 0};
    int64_t polygons = 0;
    EACH (plot, bake->plots) {
        if (!plot->occupied)
            continue;
        sector_spec *sector = &out->items[out->count++];
        TRY(bake_plot(bake, plot, sector));
        if (plot->facets.count)
            copy_facets(bake, plot, places, sector);
        TRY(check_counts(bake, sector, &polygons));
        plot_free(plot);
    }
    bool whole = !bake->request->changed && !bake->request->obstacles.count;
    return polygons || bake->posted || !whole ? STATUS_OK : refuse_unwalkable(bake);
}

status bake_sectors(const bake_request *request, arena *arena, sector_list *out, error *error) {
    const level_mesh *mesh = request->spec->mesh;
    bake_state bake = {request, level_settings_of(request->spec, request->units_per_metre),
                       level_is_posted(request->spec), .arena = arena, .error = error};
    if (mesh)
        facets_of_mesh(mesh, &bake.facets);
    uint32_t *places = memory_take(mesh ? mesh->vertices.count : 0, sizeof *places);
    status status = bake_all(&bake, places, out);
    free(places);
    EACH (plot, bake.plots)
        plot_free(plot);
    array_free(bake.plots);
    array_free(bake.facets);
    return status;
}
