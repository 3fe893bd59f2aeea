/* The routes that explain: why, and compare. */
#include "history/compare.h"
#include "history/why.h"
#include "http/route.h"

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
    cell unit, target;
    database *db;
    json_t *answer;
    TRY(read_parameter(exchange, "unit", &name_shape, true, &unit, error));
    TRY(read_parameter(exchange, "target", &name_shape, false, &target, error));
    why_question question = {exchange->numbers[0], .unit = unit.text, .target = target.text};
    TRY(exchange_read(exchange, question.world, &db, error));
    status status = exchange_tick(exchange, db, &question.tick, error);
    if (!status && !(status = history_why(db, question, &answer, error)))
        exchange_json(exchange, 200, answer);
    return exchange_read_end(exchange, db, status);
}

status api_compare(exchange *exchange, error *error) {
    cell a, b;
    database *db;
    json_t *comparison;
    TRY(read_parameter(exchange, "a", &whole_shape, true, &a, error));
    TRY(read_parameter(exchange, "b", &whole_shape, true, &b, error));
    exchange->behind = !host_settle(exchange->host, a.integer);
    TRY(exchange_read(exchange, b.integer, &db, error));
    status status = exchange_read_at_length(db, error);
    if (!status && !(status = history_compare(db, a.integer, b.integer, &comparison, error)))
        exchange_json(exchange, 200, comparison);
    return exchange_read_end(exchange, db, status);
}
