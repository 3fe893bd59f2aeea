/* What the API's /sql shares with the page. */
#pragma once

#include "history/lists/bounded_sql.h"
#include "http/common/exchange.h"

enum {
    SQL_TIMEOUT_DEFAULT_MS = 10000,
    SQL_TIMEOUT_MAX_MS = 25000,
    SQL_ROWS_MAX = 100000,
    SQL_REPLY_MIB = 16,
};

/* Runs the request's `q`, with its other parameters as values. The caller sets the query's
 * `take_row`, and releases its names. On success it also owns `*cuts` (history/lists/pruned.h). */
status api_sql_run(exchange *exchange, bounded_query *query, json_t **cuts, error *error);
