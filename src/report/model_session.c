/* One session: its setup, its evaluations and its assignments. */
#include "history/common/history.h"
#include "report/models.h"

enum {
    EVALUATION_ROWS = 20,
    ASSIGNMENT_ROWS = 50,
};

status model_session(const page *page) {
    int64_t tick = -1;
    TRY(page_number(page, "tick", &tick));
    parameter session = {"session_id", page_digits(page, page->id)},
              until = {"to", tick < 0 ? NULL : page_digits(page, tick)},
              unit = {"unit", page_parameter(page, "unit")}, newest_first = {"order", "desc"};
    page_table evaluations = {"evaluations", "evaluations",
                              PARAMETERS(session, until, newest_first), EVALUATION_ROWS},
               assignments = {"assignments", "assignments",
                              PARAMETERS(session, unit, until, newest_first), ASSIGNMENT_ROWS,
                              .hurried = unit.value != NULL};
    json_put(page->model, "wanted_unit", json_text(unit.value));
    TRY(page_put_session(page));
    if (until.value) {
        int64_t world = json_integer_at(json_object_get(page->model, "world"), "id");
        TRY(history_resolve_tick(page->db, world, &tick, page->error));
        json_put(page->model, "view_tick", json_integer(tick));
    }
    TRY(page_put_list(page, evaluations, page->model));
    return page_put_list(page, assignments, page->model);
}
