/* The route that prunes a world. */
#include "history/common/history.h"
#include "host/prune.h"
#include "http/common/route.h"
#include "os/log.h"
#include "store/worlds/pruning.h"

static status read_before(exchange *exchange, int64_t *before, error *error) {
    json_t *body;
    TRY(exchange_body(exchange, true, &body, error));
    status status = prune_read_request(body, before, error);
    json_decref(body);
    return status;
}

status api_prune(exchange *exchange, error *error) {
    int64_t world = exchange->numbers[0], before = 0;
    TRY(read_before(exchange, &before, error));
    TRY(exchange_settle(exchange, world, error)); /* so that its latest checkpoint is there */
    TRY(prune_cut(exchange->host, world, before, CUT_BY_REQUEST, error));
    /* The cut stands, so from here on the request isn't refused. */
    if (prune_sweep(exchange->host, exchange_is_wanted, exchange, error))
        log_at(LOG_WARNING, "deleted history still takes space: %s", error->message);
    store_fold_log(host_store(exchange->host));

    database *db;
    json_t *row;
    TRY(exchange_read(exchange, world, &db, error));
    status status = history_world(db, world, &row, error);
    if (!status)
        exchange_json(exchange, 200, row);
    return exchange_read_end(exchange, db, status);
}
