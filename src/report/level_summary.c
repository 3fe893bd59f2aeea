#include "format/shape_json.h"
#include "report/level_picture.h"

/* Some of a navmesh's polygons. */
typedef struct {
    int64_t polygons;
    double area;
    extent bounds;
    uint32_t number;
} region;
typedef ARRAY(region) region_array;

static void region_add(region *region, polygon corners) {
    extent own = extent_of(corners.items, corners.count);
    region->bounds = region->polygons++ ? extent_join(region->bounds, own) : own;
    region->area += fabs(polygon_area(corners));
}

static json_t *region_summary(const region *region) {
    return json_pack("{sI sf so}", "polygons", (json_int_t)region->polygons, "walkable_area",
                     round(region->area / LENGTH_SCALE) / LENGTH_SCALE, "bounds",
                     region->polygons ? json_pack("{so so}", "min", json_point(region->bounds.min),
                                                  "max", json_point(region->bounds.max))
                                      : json_null());
}

static int compare_largest_first(const void *first, const void *second) {
    const region *a = first, *b = second;
    return a->area != b->area ? (a->area < b->area) - (a->area > b->area)
                              : (a->number > b->number) - (a->number < b->number);
}

/* Cutting a polygon at a sector's corner can leave a crumb that is too small to be linked. */
static bool is_crumb(const region *island, int64_t metre) {
    return plan_distance(island->bounds.min, island->bounds.max) <= (double)metre / 100;
}

static json_t *islands_summary(region_array islands, int64_t metre) {
    json_t *all = json_array();
    if (islands.count)
        qsort(islands.items, islands.count, sizeof(region), compare_largest_first);
    EACH (island, islands)
        if (island->polygons && !is_crumb(island, metre))
            json_array_append_new(all, region_summary(island));
    return all;
}

static json_t *navmesh_summary(level *level, const level_settings *settings, uint32_t navmesh) {
    const name *called = settings->navmeshes[navmesh].name;
    region whole = {0};
    region_array islands = {0};
    for (uint32_t sector = 0; sector < level_sector_count(level); sector++) {
        polygon_list polygons = sector_polygons(level_sector(level, sector), called);
        for (uint32_t i = 0; i < polygons.count; i++) {
            uint32_t number = level_continent(level, navmesh, sector, i);
            while (islands.count <= number) {
                region next = {.number = islands.count};
                array_push(islands, next);
            }
            region_add(&islands.items[number], polygons.items[i]);
            region_add(&whole, polygons.items[i]);
        }
    }
    json_t *summary = region_summary(&whole);
    json_put(summary, "islands", islands_summary(islands, settings->metre));
    array_free(islands);
    return summary;
}

json_t *level_summary(level *level, const level_settings *settings) {
    json_t *summary = json_pack("{si}", "sectors", (int)level_sector_count(level));
    json_t *navmeshes = json_array();
    for (uint32_t i = 0; i < settings->navmesh_count; i++) {
        json_t *each = navmesh_summary(level, settings, i);
        if (i == settings->cover_navmesh)
            json_object_update(summary, each);
        json_put(each, "name", json_text(name_text(settings->navmeshes[i].name)));
        json_array_append_new(navmeshes, each);
    }
    int counts[COVER_HIGH + 1] = {0};
    for (uint32_t i = 0; i < level_group_count(level); i++)
        EACH (cover, level_group(level, i)->points)
            counts[cover->quality]++;
    json_put(summary, "cover",
             json_pack("{si si si}", "points", counts[COVER_LOW] + counts[COVER_HIGH], "low",
                       counts[COVER_LOW], "high", counts[COVER_HIGH]));
    json_put(summary, "navmeshes", navmeshes);
    return summary;
}
