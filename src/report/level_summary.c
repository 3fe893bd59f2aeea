#include "format/shape_json.h"
#include "report/level_picture.h"

static json_t *navmesh_summary(const level *level, const name *navmesh) {
    int64_t count = 0;
    double area = 0;
    extent all = {0};
    for (uint32_t i = 0; i < level_sector_count(level); i++) {
        polygon_list polygons = sector_polygons(level_sector(level, i), navmesh);
        EACH (corners, polygons) {
            extent own = extent_of(corners->items, corners->count);
            all = count++ ? extent_join(all, own) : own;
            area += fabs(polygon_area(*corners));
        }
    }
    return json_pack(
        "{sI sf so}", "polygons", (json_int_t)count, "walkable_area",
        round(area / LENGTH_SCALE) / LENGTH_SCALE, "bounds",
        count ? json_pack("{so so}", "min", json_point(all.min), "max", json_point(all.max))
              : json_null());
}

json_t *level_summary(const level *level, const level_settings *settings) {
    json_t *summary = json_pack("{si}", "sectors", (int)level_sector_count(level));
    json_t *navmeshes = json_array();
    for (uint32_t i = 0; i < settings->navmesh_count; i++) {
        json_t *each = navmesh_summary(level, settings->navmeshes[i].name);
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
