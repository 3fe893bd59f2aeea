/* One session: its setup, its evaluations and its assignments. */
#include "report/models.h"

enum {
    EVALUATION_ROWS = 20,
    ASSIGNMENT_ROWS = 50,
};

status model_session(const page *page) {
    parameter session = {"session_id", page_digits(page, page->id)},
              unit = {"unit", page_parameter(page, "unit")}, newest_first = {"order", "desc"};
    page_table evaluations = {"evaluations", "evaluations", PARAMETERS(session, newest_first),
                              EVALUATION_ROWS},
               assignments = {"assignments", "assignments", PARAMETERS(session, unit, newest_first),
                              ASSIGNMENT_ROWS};
    json_put(page->model, "wanted_unit", json_text(unit.value));
    TRY(page_put_session(page));
    TRY(page_put_list(page, evaluations, page->model));
    return page_put_list(page, assignments, page->model);
}
