#include "report/offline.h"

#include "history/findings/digest.h"
#include "report/map_data.h"
#include "report/models.h"
#include "report/template.h"
#include "store/worlds/catalogue.h"

enum {
    MAP_BYTES = 6 << 20, /* so that the file can be attached to a ticket */
    STEP_MAX = 5,
    WHOLE_TICKS_MAX = 12000,
    WINDOW_TICKS = 600,
    LEAD_TICKS = 100,
};

static status find_digest(database *db, int64_t world, json_t **out, error *error) {
    TRY(digest_find(db, world, out, error));
    status status = *out ? digest_update(db, *out, false, error) : STATUS_OK;
    if (!status && *out && !json_is_true(json_object_get(*out, "stale")))
        return STATUS_OK;
    json_decref(*out);
    return status ? status : digest_make(db, world, NULL, out, error);
}

/* Gives the tick to open on. */
static int64_t choose_range(const world_entry *known, map_data_request *map) {
    const json_t *worst = json_array_get(map->findings, 0);
    int64_t tick = worst ? json_integer_at(worst, "worst_tick")
                         : known->recorded_tick - WINDOW_TICKS + LEAD_TICKS;
    if (map->from < 0 && map->to < 0 &&
        known->recorded_tick - known->first_tick > WHOLE_TICKS_MAX) {
        map->from = MAX(tick - LEAD_TICKS, 0);
        map->to = map->from + WINDOW_TICKS;
    }
    map->from = MAX(map->from, known->first_tick);
    return worst && tick >= map->from && (map->to < 0 || tick <= map->to) ? tick : map->from;
}

static status put_map(const page *page, map_data_request map) {
    world_entry known;
    buffer data = {0};
    TRY(catalogue_get(page->db, page->id, &known, page->error));
    json_put(page->model, "view_tick", json_integer(choose_range(&known, &map)));
    status status = map_data_write(page->db, map, &data, page->error);
    if (!status) {
        json_put(page->model, "map_data",
                 json_stringn_nocheck((const char *)data.items, data.count));
        json_put(page->model, "map", json_loadb((const char *)data.items, data.count, 0, NULL));
        json_put(page->model, "scripts", map_scripts());
    }
    array_free(data);
    return status;
}

static status fill(const page *page, int64_t from, int64_t to) {
    json_t *findings;
    TRY(digest_findings(page->db, page->id, true, 0, &findings, page->error));
    json_put(json_object_get(page->model, "digest"), "findings", findings);
    TRY(database_run(page->db, "begin_read", NO_CELLS, page->error));
    TRY(model_world(page));
    TRY(put_map(page, (map_data_request){page->id, from, to, MAP_BYTES, STEP_MAX,
                                         json_object_get(findings, "worst")}));
    return database_run(page->db, "rollback", NO_CELLS, page->error);
}

status offline_report(database *db, int64_t world, int64_t from, int64_t to, buffer *out,
                      error *error) {
    json_t *digest;
    TRY(find_digest(db, world, &digest, error));
    arena arena = {0};
    page page = {db, world, .arena = &arena, .error = error,
                 .model =
                     json_pack("{so sb ss s[sss]}", "digest", digest, "offline", true, "version",
                               PACKAGE_VERSION, "styles", "muster.css", "overview.css", "map.css")};
    status status = fill(&page, from, to);
    if (!status)
        status = template_render("report", page.model, out, error);
    json_decref(page.model);
    arena_free(&arena);
    return status;
}
