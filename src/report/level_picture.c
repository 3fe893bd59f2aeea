/* The model for www/pages/level_picture/page.html. Every shape is a list of points in pixels.
 * Shapes are sorted into storeys by height, and the higher are drawn over the lower. */
#include "report/level_picture.h"

#include "bake/facets.h"
#include "report/formatter.h"
#include "report/template.h"

#include <stdio.h>

enum {
    STOREYS = 12,
    PLAN_PIXELS = 1100, /* along the longer side; a large level gets more, for zooming into */
    PIXELS_PER_METRE_MIN = 3,
    PAGE_PIXELS_MIN = 760,
};

typedef enum {
    PART_GROUND,
    PART_LOW_WALLS,
    PART_WALLS,
    PART_FACES, /* a mesh's steep ones */
    PART_POLYGONS,
    PART_LOW_COVER,
    PART_HIGH_COVER,
    PARTS
} part;
static const char *const part_keys[PARTS] = {"ground",   "low_walls", "walls",     "faces",
                                             "polygons", "low_cover", "high_cover"};

typedef struct {
    const level_picture *picture;
    extent all;
    double scale; /* pixels for each thousandth */
    json_t *parts[STOREYS][PARTS];
} level_painter;

static extent sector_extent(const sector_spec *sector, const name *navmesh, extent all) {
    polygon_list polygons = sector_polygons(sector, navmesh);
    EACH (corners, polygons)
        all = extent_join(all, extent_of(corners->items, corners->count));
    EACH (box, sector->boxes)
        all = extent_join(all, (extent){box->min, box->max});
    EACH (mesh, sector->meshes)
        all = extent_join(all, extent_of(mesh->vertices.items, mesh->vertices.count));
    return all;
}

static double pixel_x(const level_painter *painter, point at) {
    return round(((double)at.x - painter->all.min.x) * painter->scale * 10) / 10;
}

static double pixel_y(const level_painter *painter, point at) {
    return round(((double)at.y - painter->all.min.y) * painter->scale * 10) / 10;
}

static json_t *points_of(const level_painter *painter, const point *points, uint32_t count) {
    buffer text = {0};
    for (uint32_t i = 0; i < count; i++) {
        char pair[64];
        int length = snprintf(pair, sizeof pair, "%s%g,%g", i ? " " : "",
                              pixel_x(painter, points[i]), pixel_y(painter, points[i]));
        put_raw(&text, pair, (size_t)length);
    }
    return formatter_finish(&text);
}

static void add_shape(level_painter *painter, part part, int32_t z, const point *points,
                      uint32_t count) {
    int64_t height = (int64_t)painter->all.max.z - painter->all.min.z;
    int64_t each = MAX(height / STOREYS + 1, painter->picture->settings->metre / 2);
    int64_t storey = MAX(0, MIN(((int64_t)z - painter->all.min.z) / each, STOREYS - 1));
    json_array_append_new(painter->parts[storey][part], points_of(painter, points, count));
}

/* A box with floor on top is covered by its polygons, so only its height tells what it is. */
static void add_box(level_painter *painter, const level_box *box) {
    const level_settings *settings = painter->picture->settings;
    int64_t height = (int64_t)box->max.z - box->min.z;
    int64_t narrowest = MIN((int64_t)box->max.x - box->min.x, (int64_t)box->max.y - box->min.y);
    part part = height >= settings->cover.stand_height ? PART_WALLS
                : height < settings->cover.crouch_height || narrowest > 8 * settings->metre
                    ? PART_GROUND
                    : PART_LOW_WALLS;
    point corners[4] = {box->min, {box->max.x, box->min.y}, box->max, {box->min.x, box->max.y}};
    add_shape(painter, part, part == PART_GROUND ? box->max.z : box->min.z, corners, 4);
}

static void add_mesh(level_painter *painter, const level_mesh *mesh) {
    EACH (each, mesh->faces) {
        plan_face face = plan_face_of(mesh, each->items);
        if (face.is_floor)
            add_shape(painter, PART_GROUND, face.bottom, face.corners, 3);
        else if (face.is_wall && face.height >= painter->picture->settings->cover.crouch_height)
            add_shape(painter, PART_FACES, face.bottom, face.corners, 3);
    }
}

static void add_sector(level_painter *painter, const sector_spec *sector, const name *navmesh) {
    EACH (box, sector->boxes)
        add_box(painter, box);
    EACH (mesh, sector->meshes)
        add_mesh(painter, mesh);
    polygon_list polygons = sector_polygons(sector, navmesh);
    EACH (corners, polygons)
        add_shape(painter, PART_POLYGONS, extent_of(corners->items, corners->count).max.z,
                  corners->items, corners->count);
}

/* A tick from where the agent stands toward its wall. It goes over the floor that it stands on. */
static void add_cover(level_painter *painter, const cover_point *cover) {
    const level_settings *settings = painter->picture->settings;
    double reach = (double)settings->cover_inset / AMOUNT_SCALE;
    point at = cover->position;
    point ends[2] = {
        at, point_round(at.x + cover->facing.x * reach, at.y + cover->facing.y * reach, 0)};
    if (cover->quality != COVER_NONE)
        add_shape(painter, cover->quality == COVER_LOW ? PART_LOW_COVER : PART_HIGH_COVER,
                  (int32_t)(at.z + settings->metre), ends, 2);
}

static json_t *storeys_of(level_painter *painter) {
    const level *level = painter->picture->level;
    const level_settings *settings = painter->picture->settings;
    json_t *storeys = json_array();
    for (int i = 0; i < STOREYS; i++) {
        json_t *storey = json_pack("{si}", "number", i);
        for (int j = 0; j < PARTS; j++)
            json_put(storey, part_keys[j], painter->parts[i][j] = json_array());
        json_array_append_new(storeys, storey);
    }
    for (uint32_t i = 0; i < level_sector_count(level); i++)
        add_sector(painter, level_sector(level, i),
                   settings->navmeshes[settings->cover_navmesh].name);
    for (uint32_t i = 0; i < level_group_count(level); i++)
        EACH (cover, level_group(level, i)->points)
            add_cover(painter, cover);
    return storeys;
}

static json_t *paths_of(const level_painter *painter) {
    json_t *paths = json_array();
    EACH (each, painter->picture->paths) {
        if (!each->count)
            continue;
        point from = each->items[0], to = *array_last(*each);
        json_array_append_new(paths,
                              json_pack("{so s[{sf sf} {sf sf}]}", "points",
                                        points_of(painter, each->items, each->count), "ends", "x",
                                        pixel_x(painter, from), "y", pixel_y(painter, from), "x",
                                        pixel_x(painter, to), "y", pixel_y(painter, to)));
    }
    return paths;
}

/* Everything but the plan is drawn `zoom` times its size, to keep in proportion with a large one.
 */
static json_t *page_of(level_painter *painter) {
    const level_settings *settings = painter->picture->settings;
    extent all = painter->all;
    double side = MAX(MAX((double)all.max.x - all.min.x, (double)all.max.y - all.min.y), 1);
    double zoom =
        MIN(MAX(1, side / (double)settings->metre * PIXELS_PER_METRE_MIN / PLAN_PIXELS), 8);
    painter->scale = zoom * PLAN_PIXELS / side;
    double metre = painter->scale * (double)settings->metre;
    double bar = pow(10, floor(log10(side / LENGTH_SCALE / 6)));
    return json_pack("{sf sf sf sf sf sf sf sf}", "width",
                     ceil(MAX(pixel_x(painter, all.max) / zoom, PAGE_PIXELS_MIN)) + 48, "height",
                     ceil(pixel_y(painter, all.max) / zoom) + 124, "shrink", 1 / zoom, "tick",
                     round(MAX(1.5, MIN(metre / 4, 6)) * 10) / 10, "line", 2 * zoom, "dot",
                     4 * zoom, "bar", bar, "bar_pixels",
                     round(bar * LENGTH_SCALE * painter->scale / zoom));
}

status level_picture_draw(const level_picture *picture, buffer *out, error *error) {
    const level_settings *settings = picture->settings;
    level_painter painter = {
        picture, {{LENGTH_MAX, LENGTH_MAX, LENGTH_MAX}, {-LENGTH_MAX, -LENGTH_MAX, -LENGTH_MAX}}};
    for (uint32_t i = 0; i < level_sector_count(picture->level); i++)
        painter.all = sector_extent(level_sector(picture->level, i),
                                    settings->navmeshes[settings->cover_navmesh].name, painter.all);
    if (painter.all.min.x > painter.all.max.x)
        painter.all = (extent){0};
    json_t *model = level_summary(picture->level, settings);
    json_put(model, "title", json_text(picture->title));
    json_put(model, "page", page_of(&painter));
    json_put(model, "storeys", storeys_of(&painter));
    json_put(model, "paths", paths_of(&painter));
    status status = template_render("level_picture", model, out, error);
    json_decref(model);
    return status;
}
