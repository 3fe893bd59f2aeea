/* The pages that replay, fork and compare. Each of those runs as a job, and its page shows the
 * progress and refreshes itself until there is a result. */
#include "format/json_pieces.h"
#include "history/common/history.h"
#include "http/api/job_kinds.h"
#include "http/pages/form.h"
#include "http/pages/pages.h"
#include "report/model_replay.h"
#include "report/model_setup.h"

#include <inttypes.h>

enum {
    PATIENCE_US = 100000 /* so that short work shows no progress at all */
};

/* Takes the model. */
static status show_model(exchange *exchange, const char *name, status fill(const page *),
                         json_t *model, error *error) {
    database *db;
    int64_t world = json_integer_at(model, "world_id");
    if (!json_object_get(model, "job"))
        json_put(model, "running_jobs", jobs_running(exchange->host, world));
    status status = exchange_read(exchange, world, &db, error);
    if (status)
        json_decref(model);
    return status ? status : pages_show(exchange, db, name, fill, model, error);
}

static json_t *model_of_world(const exchange *exchange) {
    return json_pack("{sI}", "world_id", (json_int_t)exchange->numbers[0]);
}

static status show_last_replay(exchange *exchange, error *error) {
    return show_model(exchange, "replay", model_last_replay, model_of_world(exchange), error);
}

/* Takes the order's body. */
static status start(exchange *exchange, job_order order, job_work *work, status outcome,
                    int64_t *id, error *error) {
    json_t *job = NULL;
    if (!outcome && !(outcome = api_find_subject(exchange, &order, error)))
        outcome = jobs_start(exchange->host, order, work, &job, error);
    *id = json_integer_at(job, "id");
    json_decref(job);
    json_decref(order.body);
    return outcome;
}

static status start_replay(exchange *exchange, job_order order, error *error) {
    int64_t id;
    order.body = json_object();
    status status = form_put_tick(exchange, order.world, "from", order.body, error);
    if (!status)
        status = form_put_tick(exchange, order.world, "to", order.body, error);
    TRY(start(exchange, order, job_replay, status, &id, error));
    return pages_redirect(exchange, "/jobs/%" PRId64, id);
}

static status replay_world(exchange *exchange, error *error) {
    return start_replay(exchange, (job_order){"replay", .world = exchange->numbers[0]}, error);
}

static status replay_session(exchange *exchange, error *error) {
    return start_replay(exchange, (job_order){"replay", .session_id = exchange->numbers[0]}, error);
}

static status show_fork(exchange *exchange, error *error) {
    return show_model(exchange, "fork", model_setup, model_of_world(exchange), error);
}

/* Reads the edit in a posted form of settings, into the model. */
static status read_edit(exchange *exchange, json_t *model, error *error) {
    database *db;
    json_put(model, "typed", form_all(exchange));
    TRY(exchange_read(exchange, exchange->numbers[0], &db, error));
    page form = {db,
                 exchange->numbers[0],
                 .arena = &exchange->arena,
                 .model = model,
                 .error = error,
                 .extensions = host_extensions(exchange->host)};
    return exchange_read_end(exchange, db, model_setup_edit(&form));
}

/* Shows the form again, unless it is to be tried and can be. */
static status post_settings(exchange *exchange, error *error) {
    json_t *model = model_of_world(exchange);
    status status = read_edit(exchange, model, error);
    json_t *edit = json_object_get(model, "edit");
    if (!status && !json_given(edit, "patch"))
        return show_model(exchange, "fork", model_setup, model, error);
    int64_t id;
    job_order order = {"trial", exchange->numbers[0], .body = json_incref(edit)};
    json_decref(model);
    TRY(start(exchange, order, job_trial, status, &id, error));
    return pages_redirect(exchange, "/jobs/%" PRId64, id);
}

/* Gives the form back as it was sent, so that the edit isn't lost. */
static status refuse_ops(exchange *exchange, json_t *patch, const char *ops, error *cause) {
    unsigned code = exchange_code_for(cause->status);
    json_t *model = json_pack("{sI sO? sO? so s{so}}", "world_id", (json_int_t)exchange->numbers[0],
                              "view_tick", json_object_get(patch, "tick"), "edited_from",
                              json_object_get(patch, "edited_from"), "ops_text", json_text(ops),
                              "refusal", "detail", json_text(cause->message));
    json_decref(patch);
    TRY(show_model(exchange, "fork", model_of_job, model, cause));
    exchange->code = code;
    return STATUS_OK;
}

static status start_fork(exchange *exchange, error *error) {
    const char *text = form_text(exchange, "ops");
    job_order order = {"fork", exchange->numbers[0], .body = json_object()};
    json_t *ops = NULL;
    if (form_put_tick(exchange, order.world, "tick", order.body, error) ||
        form_put_number(exchange, "edited_from", order.body, error) ||
        (text && json_parse_in_pieces(&exchange->arena,
                                      (bytes){(const uint8_t *)text, strlen(text)}, &ops, error)))
        return refuse_ops(exchange, order.body, text, error);
    if (ops)
        json_put(order.body, "ops", ops);
    int64_t id;
    TRY(start(exchange, order, job_fork, STATUS_OK, &id, error));
    return pages_redirect(exchange, "/jobs/%" PRId64, id);
}

/* A model with the job, once it has ended or the asker has waited long enough. */
static status await_job(exchange *exchange, int64_t id, json_t **model, error *error) {
    json_t *job;
    jobs_await(exchange->host, id, PATIENCE_US);
    TRY(jobs_get(exchange->host, id, false, &job, error));
    *model = json_pack("{sO so}", "world_id", json_object_get(job, "world_id"), "job", job);
    return STATUS_OK;
}

static status show_job(exchange *exchange, error *error) {
    json_t *model;
    TRY(await_job(exchange, exchange->numbers[0], &model, error));
    const json_t *job = json_object_get(model, "job"), *result = json_object_get(job, "result"),
                 *request = json_object_get(job, "request");
    const char *kind = json_text_at(job, "kind");
    if (text_equal(kind, "replay"))
        return show_model(exchange, "replay", model_of_job, model, error);
    if (text_equal(kind, "trial"))
        return show_model(exchange, "fork", model_trial, model, error);
    if (text_equal(kind, "fork") &&
        (json_is_null(result) || json_array_size(json_object_get(result, "replaced"))))
        return show_model(exchange, "fork", model_of_job, model, error);
    bool forked = text_equal(kind, "fork");
    int64_t a = json_integer_at(job, "world_id"),
            b = forked ? json_integer_at(result, "id") : json_integer_at(request, "b");
    json_decref(model);
    return pages_redirect(exchange, "/compare?a=%" PRId64 "&b=%" PRId64, a, b);
}

static status cancel_job(exchange *exchange, error *error) {
    json_t *job;
    TRY(jobs_get(exchange->host, exchange->numbers[0], true, &job, error));
    json_decref(job);
    return pages_redirect(exchange, "/jobs/%" PRId64, exchange->numbers[0]);
}

/* The latest comparison of the two worlds, which is started if there is none, or `again`. */
static status find_comparison(exchange *exchange, bool again, int64_t *id, error *error) {
    cell ids[2];
    for (int side = 0; side < 2; side++) {
        parameter given = {side ? "b" : "a"};
        if (!(given.value = exchange_parameter(exchange, given.key)))
            return REFUSE(error, "missing_parameter", "it needs the parameter \"%s\"", given.key);
        TRY(parameter_read(given, &whole_shape, &exchange->arena, &ids[side], error));
    }
    job_order order;
    TRY(api_order_comparison(exchange, ids[0].integer, ids[1].integer, &order, error));
    if (again || !(*id = jobs_find(exchange->host, &order)))
        return start(exchange, order, job_compare, STATUS_OK, id, error);
    json_decref(order.body);
    return STATUS_OK;
}

static status show_comparison(exchange *exchange, error *error) {
    int64_t id;
    json_t *model;
    TRY(find_comparison(exchange, false, &id, error));
    TRY(await_job(exchange, id, &model, error));
    return show_model(exchange, "compare", model_comparison, model, error);
}

static status compare_again(exchange *exchange, error *error) {
    int64_t id;
    TRY(find_comparison(exchange, true, &id, error));
    return pages_redirect(exchange, "/jobs/%" PRId64, id);
}

const route replay_pages[] = {
    {"GET", "/worlds/{id}/replay", show_last_replay, "A world's last verdict", "from to"},
    {"POST", "/worlds/{id}/replay", replay_world, "Start to replay a world"},
    {"POST", "/sessions/{id}/replay", replay_session, "Start to replay a session"},
    {"GET", "/worlds/{id}/fork", show_fork, "A world's plans, to edit",
     "tick at setting session problem"},
    {"POST", "/worlds/{id}/settings", post_settings, "Check an edit of them, or try it"},
    {"POST", "/worlds/{id}/fork", start_fork, "Start to fork a world"},
    {"GET", "/jobs/{id}", show_job, "A job's progress, and then its result", "problems"},
    {"POST", "/jobs/{id}/cancel", cancel_job, "Cancel a job"},
    {"GET", "/compare", show_comparison, "Two worlds, side by side", "a b"},
    {"POST", "/compare", compare_again, "Compare them again", "a b"},
    {0},
};
