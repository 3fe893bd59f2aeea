/* One session: its setup, its evaluations and its assignments. */
#include "history/common/history.h"
#include "report/models.h"

enum {
    EVALUATION_ROWS = 20,
    ASSIGNMENT_ROWS = 50,
};

/* Puts the plan and sources of a tick in place of the latest. */
static status put_setup_then(const page *page, json_t *session, int64_t tick) {
    static const char *const keys[] = {"plan_name", "plan", "unit_sources", "target_sources"};
    int64_t changed_tick = json_integer_at(session, "setup_tick");
    session_place place;
    TRY(history_locate_session(page->db, page->id, &place, page->error));
    tick = MAX(tick, place.start_tick);
    if (tick >= changed_tick)
        return STATUS_OK;
    json_put(session, "changed_tick", json_integer(changed_tick));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_del(session, keys[i]);
    return history_put_setup(page->db, &place, tick, shape_write_whole_thrifty, session,
                             page->error);
}

status model_session(const page *page) {
    int64_t tick = LATEST_TICK;
    TRY(page_put_session(page));
    json_t *row = json_object_get(page->model, "session");
    TRY(page_moment(page, json_integer_at(row, "world_id"), "tick", &tick));
    if (tick != LATEST_TICK) {
        json_put(page->model, "view_tick", json_integer(tick));
        TRY(put_setup_then(page, row, tick));
    }
    parameter session = {"session_id", page_digits(page, page->id)},
              until = {"to", tick == LATEST_TICK ? NULL : page_digits(page, tick)},
              unit = {"unit", page_parameter(page, "unit")}, newest_first = {"order", "desc"};
    page_table evaluations = {"evaluations", "evaluations",
                              PARAMETERS(session, until, newest_first), EVALUATION_ROWS},
               assignments = {"assignments", "assignments",
                              PARAMETERS(session, unit, until, newest_first), ASSIGNMENT_ROWS,
                              .hurried = unit.value != NULL};
    json_put(page->model, "wanted_unit", json_text(unit.value));
    TRY(page_put_list(page, evaluations, page->model));
    return page_put_list(page, assignments, page->model);
}
