/* One world as it stood on a tick. */
#include "history/common/columns.h"
#include "history/common/history.h"
#include "report/models.h"

enum {
    STATE_ROWS = 100,
    EVENT_ROWS = 25,
    EVENT_TICKS = 600, /* events have no index by unit, so the search for them is bounded */
};

static status put_state(const page *page, int64_t tick) {
    static const char *const tables[] = {"actors", "assignments", "reservations",
                                         "squads", "claims",      NULL};
    json_t *state;
    state_request request = {page->id, tick, "sessions,directors,cover,smart_objects,obstacles",
                             .page_rows = STATE_ROWS};
    TRY(page_read_state(page, request, tables, &state));
    json_put(page->model, "state", state);
    for (const char *const *table = tables; *table; table++)
        TRY(page_put_slice(page, *table, json_object_get(state, *table), STATE_ROWS));
    return STATUS_OK;
}

static void put_steps(const page *page, int64_t tick) {
    const json_t *world = json_object_get(page->model, "world");
    if (tick > json_integer_at(world, "first_tick"))
        json_put(page->model, "previous_tick", json_integer(tick - 1));
    if (tick < json_integer_at(world, "recorded_tick"))
        json_put(page->model, "next_tick", json_integer(tick + 1));
    /* Following stops by itself once there can be nothing new to see. */
    json_put(page->model, "following",
             json_boolean(page_parameter(page, "follow") && !page_parameter(page, "tick") &&
                          !page_parameter(page, "at") &&
                          text_equal(json_text_at(world, "status"), "live")));
}

static status put_events(const page *page, int64_t tick) {
    int64_t first = MAX(tick - EVENT_TICKS + 1,
                        json_integer_at(json_object_get(page->model, "world"), "first_tick"));
    parameter_list filters = PARAMETERS(
        {"world_id", page_digits(page, page->id)}, {"from", page_digits(page, first)},
        {"to", page_digits(page, tick)}, {"unit", page_parameter(page, "unit")}, {"order", "desc"});
    json_put(page->model, "events_from", json_integer(first));
    return page_put_list(page, (page_table){"events", "events", filters, EVENT_ROWS}, page->model);
}

status model_state(const page *page) {
    int64_t tick;
    json_t *played;
    TRY(page_asked_tick(page, &tick));
    TRY(page_put_world(page, page->id));
    TRY(put_state(page, tick));
    TRY(columns_first(page->db, "state_played_at", CELLS(int_cell(page->id), int_cell(tick)), NULL,
                      &played, page->error));
    json_object_update_new(page->model, played);
    put_steps(page, tick);
    json_put(page->model, "view_tick", json_integer(tick));
    json_put(page->model, "wanted_unit", json_text(page_parameter(page, "unit")));
    return put_events(page, tick);
}
