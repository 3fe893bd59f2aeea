/* How boxes, meshes and polygons are written, and what makes one valid. */
#include "engine/level/geometry.h"

status level_box_check(const level_box *box, error *error) {
    bool tall_enough = box->walkable ? box->max.z >= box->min.z : box->max.z > box->min.z;
    if (box->max.x > box->min.x && box->max.y > box->min.y && tall_enough)
        return STATUS_OK;
    return error_within(error,
                        REFUSE(error, "bad_box", "expected more than \"min\" in %s",
                               box->max.x <= box->min.x   ? "X"
                               : box->max.y <= box->min.y ? "Y"
                                                          : "Z, which is up"),
                        "max");
}

static status check_box(const void *value, error *error) {
    return level_box_check(value, error);
}

static const field box_fields[] = {
    {FIELD(level_box, min, point_shape), .required = true, .help = "Its lowest corner."},
    {FIELD(level_box, max, point_shape), .required = true, .help = "Its highest corner."},
    {FIELD(level_box, layer, name_shape), .help = "Its collision layer. Every one by default."},
    {FIELD(level_box, walkable, flag_shape), .fallback = true, .help = "Whether its top is."},
    {0},
};
static const shape box_shape = {OBJECT("box", level_box, box_fields), .check = check_box,
                                .help = "A solid box, square to the axes."};
const shape level_boxes_shape = {LIST_OF(box_shape), .name = "boxes", .max = 100000};

status mesh_count_face(int64_t *pairs, int64_t corners, error *error) {
    if ((*pairs += corners * corners) <= MESH_CORNER_PAIRS_MAX)
        return STATUS_OK;
    return REFUSE(error, "level_too_large",
                  "the limit is %d for the sum of each face's corners, squared; export triangles",
                  MESH_CORNER_PAIRS_MAX);
}

static status check_faces(const void *value, error *error) {
    const level_mesh *mesh = value;
    int64_t pairs = 0;
    for (uint32_t i = 0; i < mesh->faces.count; i++) {
        status status = mesh_count_face(&pairs, mesh->faces.items[i].count, error);
        EACH (index, mesh->faces.items[i]) {
            if (!status && *index >= mesh->vertices.count)
                status = REFUSE(error, "out_of_range",
                                "there is no vertex %d: the mesh has %u, numbered from 0",
                                (int)*index, mesh->vertices.count);
        }
        if (status)
            return error_within(error, error_within_item(error, status, i), "faces");
    }
    return STATUS_OK;
}

static const shape vertices_shape = {LIST_OF(point_shape), .name = "vertices", .min = 3,
                                     .max = MESH_VERTICES_MAX};
static const shape index_shape = {SHAPE_NUMBER, .scale = 1, .max = INT32_MAX};
static const shape face_shape = {LIST_OF(index_shape), .name = "corners", .min = 3,
                                 .max = FACE_CORNERS_MAX};
static const shape faces_shape = {LIST_OF(face_shape), .name = "faces", .min = 1,
                                  .max = MESH_FACES_MAX};

static const field mesh_fields[] = {
    {FIELD(level_mesh, vertices, vertices_shape), .required = true, .help = "Numbered from 0."},
    {FIELD(level_mesh, faces, faces_shape), .required = true,
     .help = "Each one's vertices. A floor's go round from +X toward +Y."},
    {FIELD(level_mesh, layer, name_shape), .help = "Its collision layer. Every one by default."},
    {0},
};
const shape level_mesh_shape = {OBJECT("mesh", level_mesh, mesh_fields), .check = check_faces,
                                .help = "Flat faces, which may be concave."};

static const shape triangle_shape = {LIST_OF(index_shape), .name = "corners", .min = 3, .max = 3};
static const shape triangles_shape = {LIST_OF(triangle_shape), .name = "triangles", .min = 1,
                                      .max = MESH_FACES_MAX};

static const field triangle_mesh_fields[] = {
    {FIELD(level_mesh, vertices, vertices_shape), .required = true, .help = "Numbered from 0."},
    {FIELD(level_mesh, faces, triangles_shape), .required = true, .help = "Three vertices each."},
    {FIELD(level_mesh, layer, name_shape), .help = "Its collision layer. Every one by default."},
    {0},
};
static const shape triangle_mesh_shape = {OBJECT("triangle mesh", level_mesh, triangle_mesh_fields),
                                          .check = check_faces,
                                          .help = "Triangles that block sight from both sides."};
const shape sector_meshes_shape = {LIST_OF(triangle_mesh_shape), .name = "meshes", .max = 64};

static status check_convex(const void *value, error *error) {
    if (polygon_is_convex(*(const polygon *)value))
        return STATUS_OK;
    return REFUSE(error, "not_convex",
                  "expected a polygon that, seen from above, is convex, has some area, and has no "
                  "corner twice");
}

static const shape polygon_shape = {LIST_OF(point_shape), .name = "corners", .min = 3,
                                    .max = POLYGON_CORNERS_MAX, .check = check_convex};
const shape level_polygons_shape = {LIST_OF(polygon_shape), .name = "polygons", .max = 500000};

static const shape piece_shape = {LIST_OF(point_shape), .name = "corners", .min = 3,
                                  .max = PIECE_CORNERS_MAX, .check = check_convex};
const shape sector_polygons_shape = {LIST_OF(piece_shape), .name = "polygons", .max = 65536};
