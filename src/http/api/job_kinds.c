#include "http/api/job_kinds.h"

#include "fork/fork.h"
#include "history/checks/compare.h"
#include "history/checks/trial.h"
#include "os/clock.h"
#include "os/log.h"
#include "os/priority.h"
#include "replay/replay.h"

#include <inttypes.h>

/* The asker gets the verdict whether or not it can be kept. */
static void keep_verdict(host *host, const json_t *verdict) {
    buffer text = {0};
    error error;
    int64_t world = json_integer_at(verdict, "world_id");
    json_print(&text, verdict, false);
    if (store_run(host_store(host), "keep_verdict",
                  CELLS(int_cell(world), int_cell(json_integer_at(verdict, "to")),
                        int_cell(clock_wall_ms()), buffer_cell(&text)),
                  &error))
        log_at(LOG_WARNING, "world %" PRId64 ": its replay's verdict can't be kept: %s", world,
               error.message);
    array_free(text);
}

typedef struct {
    database *db;
    const replay_request *request;
    json_t **result;
    error *error;
    status status;
} replay_call;

static void call_replay(void *context) {
    replay_call *call = context;
    call->status = replay_run(call->db, call->request, call->result, call->error);
}

status job_replay(host *host, const job_order *order, json_t **result, error *error) {
    replay_request request = {order->session_id ? 0 : order->world, order->session_id,
                              .progress = order->progress, .context = order->context,
                              .extensions = host_extensions(host)};
    database *db;
    TRY(replay_read_range(order->body, &request, error));
    TRY(store_borrow_reader(host_store(host), &db, error));
    replay_call call = {db, &request, result, error};
    priority_run(PRIORITY_LOWEST, call_replay, &call);
    status status = call.status;
    store_return_reader(host_store(host), db);
    bool whole = !order->session_id && request.from < 0 && request.to < 0;
    if (!status && (whole || json_is_object(json_object_get(*result, "divergence"))))
        keep_verdict(host, *result);
    return status;
}

status job_fork(host *host, const job_order *order, json_t **result, error *error) {
    TRY(host_fork(host, &(fork_request){order->world, order->body, order->progress, order->context},
                  result, error));
    status status = store_sync(host_store(host), error);
    if (status) {
        json_decref(*result);
        *result = NULL;
    }
    return status;
}

status job_trial(host *host, const job_order *order, json_t **result, error *error) {
    job_order forking = *order;
    json_t *fork;
    database *db;
    forking.body = json_object_get(order->body, "patch");
    TRY(job_fork(host, &forking, &fork, error));
    status status = store_borrow_reader(host_store(host), &db, error);
    if (!status) {
        status = history_put_trial(db, fork, json_text_at(order->body, "problem"), error);
        store_return_reader(host_store(host), db);
    }
    return history_give(status, fork, result);
}

status job_compare(host *host, const job_order *order, json_t **result, error *error) {
    int64_t a = json_integer_at(order->body, "a"), b = json_integer_at(order->body, "b");
    database *db;
    TRY(store_borrow_reader(host_store(host), &db, error));
    status status = history_compare(db, &(compare_request){a, b, order->progress, order->context},
                                    result, error);
    store_return_reader(host_store(host), db);
    return status;
}
