/* The pages that show one piece of a world's history. */
#include "http/pages/pages.h"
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

static status show_timeline(exchange *exchange, error *error) {
    return pages_show_world(exchange, "timeline", model_timeline, error);
}

/* A misspelt name is a 404 that keeps the form, so that it can be put right. */
static status show_why(exchange *exchange, error *error) {
    database *db;
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    json_t *model = json_object();
    status status = pages_show(exchange, db, "why", model_why, json_incref(model), error);
    if (!status && json_object_get(model, "unknown"))
        exchange->code = exchange_code_for(STATUS_NOT_FOUND);
    json_decref(model);
    return status;
}

static status show_query_runs(exchange *exchange, error *error) {
    return pages_show_world(exchange, "query_runs", model_query_runs, error);
}

static status show_query_run(exchange *exchange, error *error) {
    return pages_show_world(exchange, "query_run", model_query_run, error);
}

const route history_pages[] = {
    {"GET", "/worlds/{id}/state", show_state, "A world's state on a tick", STATE_PARAMETERS},
    {"GET", "/sessions/{id}", show_session, "A session's plan and history", SESSION_PARAMETERS},
    {"GET", "/sessions/{id}/evaluations/{tick}", show_evaluation, "One evaluation's funnel",
     EVALUATION_PARAMETERS},
    {"GET", "/worlds/{id}/timeline", show_timeline, "A unit's timeline", TIMELINE_PARAMETERS},
    {"GET", "/worlds/{id}/why", show_why, "Why a unit did, or didn't do, something",
     WHY_PARAMETERS},
    {"GET", "/worlds/{id}/query_runs", show_query_runs, "A world's query runs",
     QUERY_RUNS_PARAMETERS},
    {"GET", "/worlds/{id}/query_runs/{run}", show_query_run, "One query run's tests and points"},
    {0},
};
