/* The pages that show one piece of a world's history. */
#include "http/pages.h"
#include "report/models.h"

static status show_state(exchange *exchange, error *error) {
    return pages_show_world(exchange, "state", model_state, error);
}

static status show_session(exchange *exchange, error *error) {
    return pages_show_session(exchange, "session", model_session, error);
}

static status show_evaluation(exchange *exchange, error *error) {
    return pages_show_session(exchange, "evaluation", model_evaluation, error);
}

const route history_pages[] = {
    {"GET", "/worlds/{id}/state", show_state, "A world's state on a tick", STATE_PARAMETERS},
    {"GET", "/sessions/{id}", show_session, "A session's plan and history", SESSION_PARAMETERS},
    {"GET", "/sessions/{id}/evaluations/{tick}", show_evaluation, "One evaluation's funnel",
     EVALUATION_PARAMETERS},
    {0},
};
