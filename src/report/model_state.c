/* One world as it stood on a tick. */
#include "history/history.h"
#include "report/models.h"

enum {
    SESSION_ROWS = 25,
    STATE_ROWS = 100,
    EVENT_ROWS = 25,
};

static status put_state(const page *page, int64_t *tick) {
    static const char *const tables[] = {"actors", "assignments", "reservations", "squads",
                                         "claims"};
    json_t *state;
    TRY(history_state(page->db, page->id, *tick, "cover,smart_objects,obstacles", &state,
                      page->error));
    json_put(page->model, "state", state);
    *tick = json_integer_at(state, "tick");
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        TRY(page_put_slice(page, tables[i], json_object_get(state, tables[i]), STATE_ROWS));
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
                          text_equal(json_text_at(world, "status"), "live")));
}

status model_state(const page *page) {
    int64_t tick = LATEST_TICK;
    TRY(page_number(page, "tick", &tick));
    TRY(page_put_world(page, page->id));
    TRY(put_state(page, &tick));
    put_steps(page, tick);

    parameter world = {"world_id", page_digits(page, page->id)},
              until = {"to", page_digits(page, tick)},
              unit = {"unit", page_parameter(page, "unit")};
    json_put(page->model, "wanted_unit", json_text(unit.value));
    TRY(page_put_list(page, (page_table){"sessions", "sessions", PARAMETERS(world), SESSION_ROWS},
                      page->model));
    return page_put_list(page,
                         (page_table){"events", "events",
                                      PARAMETERS(world, until, unit, {"order", "desc"}),
                                      EVENT_ROWS},
                         page->model);
}
