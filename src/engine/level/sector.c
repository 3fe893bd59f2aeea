#include "engine/level/sector.h"

#include "base/hash.h"
#include "engine/level/level_spec.h"

static const field navmesh_fields[] = {
    {FIELD(sector_navmesh, name, name_shape), .required = true, .help = "One of the level's."},
    {FIELD(sector_navmesh, polygons, sector_polygons_shape), .help = "Its polygons here."},
    {0},
};
static const shape navmesh_shape = {OBJECT("sector navmesh", sector_navmesh, navmesh_fields),
                                    .help = "One navmesh's part of a sector."};

static status check_navmeshes(const void *value, error *error) {
    const any_list *list = value;
    return shape_check_names(list->items, list->count, sizeof(sector_navmesh), "navmesh", error);
}

static const shape navmeshes_shape = {LIST_OF(navmesh_shape), .name = "navmeshes",
                                      .max = NAVMESHES_MAX, .check = check_navmeshes};
static const shape place_shape = {SHAPE_NUMBER, .scale = 1, .min = -LENGTH_MAX, .max = LENGTH_MAX};

static const field sector_fields[] = {
    {FIELD(sector_spec, column, place_shape), .help = "Its least X, over `sector_size`."},
    {FIELD(sector_spec, row, place_shape), .help = "Its least Y, over `sector_size`."},
    {FIELD(sector_spec, polygons, sector_polygons_shape),
     .help = "Convex, and within its square. They serve each navmesh that isn't in `navmeshes`."},
    {FIELD(sector_spec, navmeshes, navmeshes_shape), .help = "Those with polygons of their own."},
    {FIELD(sector_spec, boxes, level_boxes_shape),
     .help = "They block sight. Give a solid to every sector that it reaches into."},
    {FIELD(sector_spec, meshes, sector_meshes_shape), .help = "They block sight likewise."},
    {0},
};
const shape sector_shape = {OBJECT("sector", sector_spec, sector_fields),
                            .help = "One square of a level: where to walk, and what blocks sight."};
const shape sectors_shape = {LIST_OF(sector_shape), .name = "sectors", .max = SECTORS_MAX};

polygon_list sector_polygons(const sector_spec *sector, const name *navmesh) {
    EACH (own, sector->navmeshes)
        if (text_equal(own->name->text, name_text(navmesh)))
            return own->polygons;
    return sector->polygons;
}

uint64_t sector_hash(int64_t column, int64_t row) {
    return hash_mix((uint64_t)column << 32 | (uint32_t)row);
}
