/* The routes that explain: why, and compare. */
#include "format/csv.h"
#include "history/checks/compare.h"
#include "history/why/why.h"
#include "http/common/route.h"

static status read_parameter(exchange *exchange, const char *key, const shape *shape, bool required,
                             cell *out, error *error) {
    const char *given = exchange_parameter(exchange, key);
    *out = NULL_CELL;
    if (given)
        return parameter_read((parameter){key, given}, shape, &exchange->arena, out, error);
    return required ? REFUSE(error, "missing_parameter", "it needs the parameter \"%s\"", key)
                    : STATUS_OK;
}

status api_why(exchange *exchange, error *error) {
    why_question question = {exchange->numbers[0]};
    database *db;
    json_t *answer;
    TRY(why_question_read(exchange->query, &exchange->arena, &question, error));
    if (!question.unit)
        return REFUSE(error, "missing_parameter", "it needs the parameter \"unit\"");
    TRY(exchange_read(exchange, question.world, &db, error));
    status status = exchange_tick(exchange, db, &question.tick, error);
    if (!status && !(status = history_why(db, question, &answer, error)))
        exchange_json(exchange, 200, answer);
    return exchange_read_end(exchange, db, status);
}

/* A row for each figure of two objects that have the same keys. */
static void put_figures(buffer *out, const json_t *columns, const char *group, json_t *a,
                        const json_t *b) {
    const char *key;
    json_t *value;
    json_object_foreach (a, key, value) {
        json_t *other = json_object_get(b, key),
               *row = json_pack("{ss? ss sO sO?}", "group", group, "figure", key, "a", value, "b",
                                other);
        if (json_is_object(value))
            put_figures(out, columns, key, value, other);
        else
            csv_put_row(out, columns, row);
        json_decref(row);
    }
}

static void answer_comparison(exchange *exchange, json_t *comparison, bool as_csv) {
    if (!as_csv) {
        exchange_json(exchange, 200, comparison);
        return;
    }
    json_t *columns = json_pack("[ssss]", "group", "figure", "a", "b");
    exchange->code = 200;
    exchange->content_type = "text/csv; charset=utf-8";
    csv_put_row(&exchange->content, columns, NULL);
    put_figures(&exchange->content, columns, NULL, json_object_get(comparison, "a"),
                json_object_get(comparison, "b"));
    json_decref(columns);
    json_decref(comparison);
}

status api_compare(exchange *exchange, error *error) {
    static const char *const formats[] = {"json", "csv", NULL};
    cell a, b, format;
    database *db;
    json_t *comparison;
    TRY(read_parameter(exchange, "a", &whole_shape, true, &a, error));
    TRY(read_parameter(exchange, "b", &whole_shape, true, &b, error));
    TRY(read_parameter(exchange, "format", &(shape){WORD_OF(formats)}, false, &format, error));
    if (exchange_prefers_job(exchange))
        return api_start_comparison(exchange, a.integer, b.integer, error);
    TRY(exchange_settle(exchange, a.integer, error));
    TRY(exchange_read(exchange, b.integer, &db, error));
    compare_request request = {a.integer, b.integer, exchange_is_wanted, exchange};
    status status = exchange_read_at_length(db, error);
    if (!status && !(status = history_compare(db, &request, &comparison, error)))
        answer_comparison(exchange, comparison, text_equal(format.text, "csv"));
    return exchange_read_end(exchange, db, status);
}
