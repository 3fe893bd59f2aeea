/* The routes whose work may be long: replays, forks and comparisons, at once or as jobs. */
#include "history/common/history.h"
#include "http/api/job_kinds.h"
#include "http/common/route.h"
#include "store/worlds/catalogue.h"

status api_find_subject(exchange *exchange, job_order *order, error *error) {
    database *db;
    session_place place = {order->world};
    TRY(order->session_id ? exchange_read_session(exchange, order->session_id, &db, error)
                          : exchange_read(exchange, order->world, &db, error));
    status status = order->session_id ? history_locate_session(db, order->session_id, &place, error)
                                      : catalogue_get(db, order->world, &(world_entry){0}, error);
    order->world = place.world;
    return exchange_read_end(exchange, db, status);
}

static status perform(exchange *exchange, job_order order, job_work *work, error *error) {
    json_t *result;
    TRY(api_find_subject(exchange, &order, error));
    TRY(exchange_body(exchange, true, &order.body, error));
    bool later = exchange_prefers_job(exchange);
    order.progress = exchange_is_wanted;
    order.context = exchange;
    exchange->synced = true; /* a fork syncs itself, and the rest go on if syncs fail */
    status status = later ? jobs_start(exchange->host, order, work, &result, error)
                          : work(exchange->host, &order, &result, error);
    json_decref(order.body);
    TRY(status);
    if (later || work == job_fork)
        exchange_created(exchange, later ? 202 : 201, later ? "jobs" : "worlds", result);
    else
        exchange_json(exchange, 200, result);
    return STATUS_OK;
}

status api_replay_world(exchange *exchange, error *error) {
    return perform(exchange, (job_order){"replay", .world = exchange->numbers[0]}, job_replay,
                   error);
}

status api_replay_session(exchange *exchange, error *error) {
    return perform(exchange, (job_order){"replay", .session_id = exchange->numbers[0]}, job_replay,
                   error);
}

status api_fork(exchange *exchange, error *error) {
    return perform(exchange, (job_order){"fork", .world = exchange->numbers[0]}, job_fork, error);
}

status api_order_comparison(exchange *exchange, int64_t a, int64_t b, job_order *out,
                            error *error) {
    TRY(api_find_subject(exchange, &(job_order){.world = a}, error));
    TRY(api_find_subject(exchange, &(job_order){.world = b}, error));
    *out = (job_order){"compare", a,
                       .body = json_pack("{sI sI}", "a", (json_int_t)a, "b", (json_int_t)b)};
    return STATUS_OK;
}

status api_start_comparison(exchange *exchange, int64_t a, int64_t b, error *error) {
    job_order order;
    json_t *job;
    TRY(api_order_comparison(exchange, a, b, &order, error));
    status status = jobs_start(exchange->host, order, job_compare, &job, error);
    json_decref(order.body);
    if (!status)
        exchange_created(exchange, 202, "jobs", job);
    return status;
}

static status show_job(exchange *exchange, bool cancel, error *error) {
    json_t *job;
    TRY(jobs_get(exchange->host, exchange->numbers[0], cancel, &job, error));
    exchange_json(exchange, 200, job);
    return STATUS_OK;
}

status api_get_job(exchange *exchange, error *error) {
    return show_job(exchange, false, error);
}

status api_cancel_job(exchange *exchange, error *error) {
    return show_job(exchange, true, error);
}
