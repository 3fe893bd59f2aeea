/* The model for www/pages/level_picture.html. Every shape is a list of points in pixels. Shapes are
 * sorted into storeys by height, and the higher are drawn over the lower. */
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
} drawing;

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

static double pixel_x(const drawing *job, point at) {
    return round(((double)at.x - job->all.min.x) * job->scale * 10) / 10;
}

static double pixel_y(const drawing *job, point at) {
    return round(((double)at.y - job->all.min.y) * job->scale * 10) / 10;
}

static json_t *points_of(const drawing *job, const point *points, uint32_t count) {
    buffer text = {0};
    for (uint32_t i = 0; i < count; i++) {
        char pair[64];
        int length = snprintf(pair, sizeof pair, "%s%g,%g", i ? " " : "", pixel_x(job, points[i]),
                              pixel_y(job, points[i]));
        put_raw(&text, pair, (size_t)length);
    }
    return formatter_finish(&text);
}

static void add_shape(drawing *job, part part, int32_t z, const point *points, uint32_t count) {
    int64_t height = (int64_t)job->all.max.z - job->all.min.z;
    int64_t each = MAX(height / STOREYS + 1, job->picture->settings->metre / 2);
    int64_t storey = MAX(0, MIN(((int64_t)z - job->all.min.z) / each, STOREYS - 1));
    json_array_append_new(job->parts[storey][part], points_of(job, points, count));
}

/* A box with floor on top is covered by its polygons, so only its height tells what it is. */
static void add_box(drawing *job, const level_box *box) {
    const level_settings *settings = job->picture->settings;
    int64_t height = (int64_t)box->max.z - box->min.z;
    int64_t narrowest = MIN((int64_t)box->max.x - box->min.x, (int64_t)box->max.y - box->min.y);
    part part = height >= settings->cover.stand_height ? PART_WALLS
                : height < settings->cover.crouch_height || narrowest > 8 * settings->metre
                    ? PART_GROUND
                    : PART_LOW_WALLS;
    point corners[4] = {box->min, {box->max.x, box->min.y}, box->max, {box->min.x, box->max.y}};
    add_shape(job, part, part == PART_GROUND ? box->max.z : box->min.z, corners, 4);
}

static void add_mesh(drawing *job, const level_mesh *mesh) {
    EACH (each, mesh->faces) {
        plan_face face = plan_face_of(mesh, each->items);
        if (face.is_floor)
            add_shape(job, PART_GROUND, face.bottom, face.corners, 3);
        else if (face.is_wall && face.height >= job->picture->settings->cover.crouch_height)
            add_shape(job, PART_FACES, face.bottom, face.corners, 3);
    }
}

static void add_sector(drawing *job, const sector_spec *sector, const name *navmesh) {
    EACH (box, sector->boxes)
        add_box(job, box);
    EACH (mesh, sector->meshes)
        add_mesh(job, mesh);
    polygon_list polygons = sector_polygons(sector, navmesh);
    EACH (corners, polygons)
        add_shape(job, PART_POLYGONS, extent_of(corners->items, corners->count).max.z,
                  corners->items, corners->count);
}

/* A tick from where the agent stands toward its wall. It goes over the floor that it stands on. */
static void add_cover(drawing *job, const cover_point *cover) {
    const level_settings *settings = job->picture->settings;
    double reach = (double)settings->cover_inset / AMOUNT_SCALE;
    point at = cover->position;
    point ends[2] = {
        at, point_round(at.x + cover->facing.x * reach, at.y + cover->facing.y * reach, 0)};
    if (cover->quality != COVER_NONE)
        add_shape(job, cover->quality == COVER_LOW ? PART_LOW_COVER : PART_HIGH_COVER,
                  (int32_t)(at.z + settings->metre), ends, 2);
}

static json_t *storeys_of(drawing *job) {
    const level *level = job->picture->level;
    const level_settings *settings = job->picture->settings;
    json_t *storeys = json_array();
    for (int i = 0; i < STOREYS; i++) {
        json_t *storey = json_pack("{si}", "number", i);
        for (int j = 0; j < PARTS; j++)
            json_put(storey, part_keys[j], job->parts[i][j] = json_array());
        json_array_append_new(storeys, storey);
    }
    for (uint32_t i = 0; i < level_sector_count(level); i++)
        add_sector(job, level_sector(level, i), settings->navmeshes[settings->cover_navmesh].name);
    for (uint32_t i = 0; i < level_group_count(level); i++)
        EACH (cover, level_group(level, i)->points)
            add_cover(job, cover);
    return storeys;
}

static json_t *paths_of(const drawing *job) {
    json_t *paths = json_array();
    EACH (each, job->picture->paths) {
        if (!each->count)
            continue;
        point from = each->items[0], to = *array_last(*each);
        json_array_append_new(paths, json_pack("{so s[{sf sf} {sf sf}]}", "points",
                                               points_of(job, each->items, each->count), "ends",
                                               "x", pixel_x(job, from), "y", pixel_y(job, from),
                                               "x", pixel_x(job, to), "y", pixel_y(job, to)));
    }
    return paths;
}

/* Everything but the plan is drawn `zoom` times its size, to keep in proportion with a large one.
 */
static json_t *page_of(drawing *job) {
    const level_settings *settings = job->picture->settings;
    extent all = job->all;
    double side = MAX(MAX((double)all.max.x - all.min.x, (double)all.max.y - all.min.y), 1);
    double zoom =
        MIN(MAX(1, side / (double)settings->metre * PIXELS_PER_METRE_MIN / PLAN_PIXELS), 8);
    job->scale = zoom * PLAN_PIXELS / side;
    double metre = job->scale * (double)settings->metre;
    double bar = pow(10, floor(log10(side / LENGTH_SCALE / 6)));
    return json_pack("{sf sf sf sf sf sf sf sf}", "width",
                     ceil(MAX(pixel_x(job, all.max) / zoom, PAGE_PIXELS_MIN)) + 48, "height",
                     ceil(pixel_y(job, all.max) / zoom) + 124, "shrink", 1 / zoom, "tick",
                     round(MAX(1.5, MIN(metre / 4, 6)) * 10) / 10, "line", 2 * zoom, "dot",
                     4 * zoom, "bar", bar, "bar_pixels",
                     round(bar * LENGTH_SCALE * job->scale / zoom));
}

status level_picture_draw(const level_picture *picture, buffer *out, error *error) {
    const level_settings *settings = picture->settings;
    drawing job = {picture,
                   {{LENGTH_MAX, LENGTH_MAX, LENGTH_MAX}, {-LENGTH_MAX, -LENGTH_MAX, -LENGTH_MAX}}};
    for (uint32_t i = 0; i < level_sector_count(picture->level); i++)
        job.all = sector_extent(level_sector(picture->level, i),
                                settings->navmeshes[settings->cover_navmesh].name, job.all);
    if (job.all.min.x > job.all.max.x)
        job.all = (extent){0};
    json_t *model = level_summary(picture->level, settings);
    json_put(model, "title", json_text(picture->title));
    json_put(model, "page", page_of(&job));
    json_put(model, "storeys", storeys_of(&job));
    json_put(model, "paths", paths_of(&job));
    status status = template_render("level_picture", model, out, error);
    json_decref(model);
    return status;
}
