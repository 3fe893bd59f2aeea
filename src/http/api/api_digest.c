/* The routes that sum a world up: its digest, and its trends. */
#include "format/csv.h"
#include "history/common/columns.h"
#include "history/common/history.h"
#include "history/findings/trends.h"
#include "host/digests.h"
#include "http/common/route.h"
#include "os/clock.h"
#include "store/worlds/catalogue.h"

enum {
    TRENDS_DEADLINE_US = 25000000
};

static const char *const format_words[] = {"json", "csv", NULL};
static const shape format_shape = {WORD_OF(format_words)};
static const shape buckets_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = TREND_BUCKETS_MAX};

status api_digest(exchange *exchange, error *error) {
    json_t *digest;
    TRY(exchange_settle(exchange, exchange->numbers[0], error));
    TRY(digests_get(exchange->host, exchange->numbers[0], !exchange->behind, &digest, error));
    exchange->behind = json_integer_at(json_object_get(digest, "recording"), "ticks_behind") > 0;
    exchange_json(exchange, 200, digest);
    return STATUS_OK;
}

/* As in a list, bounds may lie beyond the world's ticks; but some tick must be within them. */
static status read_trends(database *db, trend_request request, json_t **out, error *error) {
    world_entry known;
    TRY(exchange_read_at_length(db, error));
    database_set_deadline(db, clock_steady_us() + TRENDS_DEADLINE_US);
    TRY(catalogue_get(db, request.world, &known, error));
    if (request.from > request.to)
        return REFUSE(error, "bad_parameter", "expected \"from\" to be at most \"to\"");
    TRY(catalogue_check_kept(&known, request.world, request.to, error));
    request.from = MAX(request.from, known.first_tick);
    request.to = MIN(request.to, known.recorded_tick);
    TRY(history_resolve_tick(db, request.world, &request.from, error));
    return trends_read(db, &request, out, NULL, error);
}

static status find_trends(exchange *exchange, json_t **out, error *error) {
    cell from = int_cell(0), to = int_cell(WHOLE_MAX), buckets = int_cell(TREND_BUCKETS);
    TRY(exchange_option(exchange, "from", &whole_shape, &from, error));
    TRY(exchange_option(exchange, "to", &whole_shape, &to, error));
    TRY(exchange_option(exchange, "buckets", &buckets_shape, &buckets, error));
    trend_request request = {exchange->numbers[0], from.integer, to.integer, buckets.integer};
    if (!request.from && request.to == WHOLE_MAX && request.buckets == TREND_BUCKETS) {
        json_t *digest;
        TRY(exchange_settle(exchange, request.world, error));
        TRY(digests_get(exchange->host, request.world, !exchange->behind, &digest, error));
        *out = json_incref(json_object_get(digest, "trends"));
        json_decref(digest);
        if (*out)
            return STATUS_OK;
    }
    database *db;
    TRY(exchange_read(exchange, request.world, &db, error));
    return exchange_read_end(exchange, db, read_trends(db, request, out, error));
}

status api_trends(exchange *exchange, error *error) {
    cell format = text_cell("json");
    json_t *trends = NULL;
    TRY(exchange_option(exchange, "format", &format_shape, &format, error));
    TRY(find_trends(exchange, &trends, error));
    if (!text_equal(format.text, "csv")) {
        exchange_json(exchange, 200, trends);
        return STATUS_OK;
    }
    json_t *columns = columns_names(&trend_reply), *items = json_object_get(trends, "items");
    exchange->code = 200;
    exchange->content_type = "text/csv; charset=utf-8";
    csv_put_row(&exchange->content, columns, NULL);
    for (size_t i = 0; i < json_array_size(items); i++)
        csv_put_row(&exchange->content, columns, json_array_get(items, i));
    json_decref(columns);
    json_decref(trends);
    return STATUS_OK;
}
