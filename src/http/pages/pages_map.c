/* The map. The server settles only which tick it opens on; its scripts read the public API. */
#include "history/playback/seeking.h"
#include "http/pages/pages.h"
#include "report/map_data.h"

static status model_map(const page *page) {
    int64_t tick = json_integer_at(page->model, "view_tick");
    TRY(page_put_world(page, page->id));
    if (tick == LATEST_TICK)
        TRY(history_opening_tick(page->db, page->id, &tick, page->error));
    TRY(history_resolve_tick(page->db, page->id, &tick, page->error));
    json_put(page->model, "view_tick", json_integer(tick));
    json_put(page->model, "scripts", map_scripts());
    return STATUS_OK;
}

static status show_map(exchange *exchange, error *error) {
    database *db;
    int64_t tick;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    status status = exchange_tick(exchange, db, &tick, error);
    if (status)
        return exchange_read_end(exchange, db, status);
    return pages_show(exchange, db, "map", model_map,
                      json_pack("{sI}", "view_tick", (json_int_t)tick), error);
}

const route map_pages[] = {
    {"GET", "/worlds/{id}/map", show_map, "The world from above, played back",
     "tick at unit target cover floor x y zoom from to follow speed hide"},
    {0},
};
