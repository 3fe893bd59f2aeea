/* `GET /sql`. The whole answer is made before any is sent, so passing a limit is an error and never
 * a short file, and a slow client holds no read open. */
#include "http/api/api_sql.h"

#include "format/csv.h"
#include "history/common/history.h"
#include "history/lists/user_sql.h"
#include "http/api/api_tables.h"
#include "http/common/route.h"

static const char own_parameters[] = "q format timeout_ms";
static const shape timeout_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = SQL_TIMEOUT_MAX_MS};

static status read_request(exchange *exchange, bounded_query *query, error *error) {
    cell timeout = int_cell(SQL_TIMEOUT_DEFAULT_MS);
    TRY(exchange_option(exchange, "timeout_ms", &timeout_shape, &timeout, error));
    parameter *values = TAKE(&exchange->arena, parameter, exchange->query.count);
    uint32_t count = 0;
    EACH (given, exchange->query)
        if (!text_lists(own_parameters, given->key))
            values[count++] = *given;
    query->sql = exchange_parameter(exchange, "q");
    query->values = (parameter_list){values, count};
    query->reserved = own_parameters;
    query->timeout_ms = timeout.integer;
    return query->sql
               ? STATUS_OK
               : REFUSE(error, "missing_parameter", "expected a query, as the parameter \"q\"");
}

static bool is_stopping(void *exchange) {
    return !exchange_is_wanted(exchange, 0, 0);
}

static status read_at_one_moment(database *db, bounded_query *query, json_t **cuts, error *error) {
    TRY(database_run(db, "begin_read", NO_CELLS, error));
    TRY(user_sql_cuts(db, cuts, error));
    status status = bounded_sql_run(db, query, error);
    if (status)
        json_decref(*cuts);
    return status;
}

status api_sql_run(exchange *exchange, bounded_query *query, json_t **cuts, error *error) {
    database *db;
    TRY(read_request(exchange, query, error));
    TRY(exchange_settle(exchange, ALL_WORLDS, error));
    TRY(store_open_guest(host_store(exchange->host), &db, error));
    database_set_watch(db, is_stopping, exchange);
    status status = read_at_one_moment(db, query, cuts, error);
    store_close_guest(host_store(exchange->host), db);
    return status;
}

typedef struct {
    exchange *exchange;
    bounded_query query;
    bool json, csv; /* or else NDJSON */
    int64_t rows;
} sql_answer;

static void put_literal(buffer *out, const char *text) {
    put_raw(out, text, strlen(text));
}

static void put_opening(const sql_answer *reply) {
    if (reply->json)
        put_literal(&reply->exchange->content, "{\"items\":[");
    if (reply->csv)
        api_put_csv_header(&reply->exchange->content, reply->query.columns);
}

static status put_row(void *context, const json_t *row, bool *enough, error *error) {
    sql_answer *reply = context;
    exchange *exchange = reply->exchange;
    *enough = false;
    if (reply->rows == SQL_ROWS_MAX)
        return REFUSE(error, "too_many_rows",
                      "the answer passed the limit of %d rows; add a LIMIT, or use `muster sql`, "
                      "which has no limits",
                      SQL_ROWS_MAX);
    if (!reply->rows++)
        put_opening(reply);
    else if (reply->json)
        array_push(exchange->content, ',');
    if (reply->json)
        json_print(&exchange->content, row, false);
    else
        line_put_row(&exchange->content, reply->csv, reply->query.columns, row);
    if (exchange->spool.filed + exchange->content.count > SQL_REPLY_MIB << 20)
        return REFUSE(error, "reply_too_large",
                      "the answer passed the limit of %d MiB; select fewer rows or columns, or use "
                      "`muster sql`, which has no limits",
                      SQL_REPLY_MIB);
    spool_drain(&exchange->spool);
    return STATUS_OK;
}

static void put_member(buffer *out, const char *key, const json_t *value) {
    put_literal(out, ",\"");
    put_literal(out, key);
    put_literal(out, "\":");
    json_print(out, value, false);
}

static void finish(const sql_answer *reply, const json_t *cuts) {
    exchange *exchange = reply->exchange;
    if (!reply->rows)
        put_opening(reply);
    exchange->code = 200;
    exchange->pruned = api_describe_cuts(&exchange->arena, cuts);
    exchange->content_type = reply->json  ? "application/json"
                             : reply->csv ? "text/csv; charset=utf-8"
                                          : "application/x-ndjson";
    if (!reply->json)
        return;
    array_push(exchange->content, ']');
    put_member(&exchange->content, "columns", reply->query.columns);
    if (json_array_size(cuts))
        put_member(&exchange->content, "pruned", cuts);
    if (exchange->behind)
        put_member(&exchange->content, "behind", json_true());
    put_literal(&exchange->content, "}\n");
}

status api_sql(exchange *exchange, error *error) {
    cell format = text_cell("json");
    json_t *cuts;
    TRY(exchange_option(exchange, "format", &list_format_shape, &format, error));
    sql_answer reply = {exchange,
                        {.ignores_spare_values = exchange_is_at(exchange, "/sql"),
                         .take_row = put_row,
                         .context = &reply},
                        .json = text_equal(format.text, "json"),
                        .csv = text_equal(format.text, "csv")};
    status status = api_sql_run(exchange, &reply.query, &cuts, error);
    if (!status) {
        finish(&reply, cuts);
        json_decref(cuts);
    }
    json_decref(reply.query.parameters);
    json_decref(reply.query.columns);
    return status;
}
