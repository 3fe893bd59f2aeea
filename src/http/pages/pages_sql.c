/* The SQL page: a query, the start of its answer, examples, and what there is to query. */
#include "history/common/columns.h"
#include "history/lists/virtual_tables.h"
#include "http/api/api_sql.h"
#include "http/pages/pages.h"

enum {
    SHOWN_ROWS = 500,
    SHOWN_CELLS = 20000,
    SHOWN_BYTES = 1 << 20,
};

static const struct {
    const char *title, *query; /* in sql/queries/sql_page.sql */
    const char *values;        /* the rest of its address */
} examples[] = {
    {"Which worlds are there?", "example_worlds", ""},
    {"How do builds compare, outcome by outcome?", "example_builds", "&label=build"},
    {"How does each command end, and why?", "example_commands", "&world=1"},
    {"At which step does each batch run out?", "example_batches", "&world=1"},
    {"Which pairs scored well, but weren’t chosen?", "example_pairs", "&world=1&until=100"},
    {"Where do actors spend their time?", "example_places", "&world=1&square=5&until=1000"},
};

static json_t *describe_examples(void) {
    json_t *all = json_array();
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        bytes sql = database_query_text(examples[i].query);
        json_array_append_new(all, json_pack("{ss ss% ss}", "title", examples[i].title, "sql",
                                             sql.data, sql.size, "values", examples[i].values));
    }
    return all;
}

/* A view that can't be read says why, and leaves the rest of the page to be used. */
static void put_columns(database *db, json_t *view) {
    error fault;
    if (columns_put_all(view, "columns", db, "view_columns",
                        CELLS(text_cell(json_text_at(view, "name"))), NULL, &fault))
        json_put(view, "unreadable", json_text(fault.message));
}

static status put_views(exchange *exchange, json_t *model, error *error) {
    database *db;
    TRY(store_borrow_reader(host_store(exchange->host), &db, error));
    status status = virtual_tables_add(db, error);
    if (!status)
        status = columns_put_all(model, "views", db, "shown_views", NO_CELLS, NULL, error);
    const json_t *views = json_object_get(model, "views");
    for (size_t i = 0; !status && i < json_array_size(views); i++)
        put_columns(db, json_array_get(views, i));
    return exchange_read_end(exchange, db, status);
}

typedef struct {
    bounded_query query;
    json_t *rows;
    size_t cells, bytes;
    bool more;
} shown_answer;

static status show_row(void *context, const json_t *row, bool *enough, error *error) {
    (void)error;
    shown_answer *shown = context;
    *enough = shown->more = json_array_size(shown->rows) == SHOWN_ROWS ||
                            shown->cells >= SHOWN_CELLS || shown->bytes >= SHOWN_BYTES;
    if (*enough)
        return STATUS_OK;
    json_t *cells = json_array(), *column;
    size_t i;
    json_array_foreach (shown->query.columns, i, column) {
        json_t *value = json_object_get(row, json_string_value(column));
        shown->cells++;
        shown->bytes += json_string_length(value);
        json_array_append_new(cells, json_pack("{sO sb sb}", "value", value, "number",
                                               json_is_number(value), "null", json_is_null(value)));
    }
    json_array_append_new(shown->rows, json_pack("{so}", "cells", cells));
    return STATUS_OK;
}

/* A column's heading stands over its numbers. */
static json_t *describe_columns(const shown_answer *shown) {
    json_t *all = json_array(), *column,
           *first = json_object_get(json_array_get(shown->rows, 0), "cells");
    size_t i;
    json_array_foreach (shown->query.columns, i, column)
        json_array_append_new(
            all, json_pack("{sO sb}", "name", column, "number",
                           json_is_true(json_object_get(json_array_get(first, i), "number"))));
    return all;
}

static json_t *input_of(const char *name, const char *value) {
    return json_pack("{so so}", "name", json_text(name), "value", json_text(value));
}

/* If the query couldn't be read, what was typed is kept for the next try. */
static json_t *describe_inputs(const exchange *exchange, const bounded_query *query) {
    json_t *all = json_array(), *each;
    size_t i;
    json_array_foreach (query->parameters, i, each) {
        const char *name = json_string_value(each);
        json_array_append_new(all, input_of(name, exchange_parameter(exchange, name)));
    }
    if (!query->parameters)
        EACH (given, query->values)
            json_array_append_new(all, input_of(given->key, given->value));
    return all;
}

/* The form sends the inputs of the query as it was, so a value that is no longer used is no fault.
 */
static status put_answer(exchange *exchange, json_t *model, error *error) {
    shown_answer shown = {{.ignores_spare_values = true, .take_row = show_row, .context = &shown},
                          json_array()};
    json_t *cuts;
    status status = api_sql_run(exchange, &shown.query, &cuts, error);
    json_put(model, "inputs", describe_inputs(exchange, &shown.query));
    if (!status)
        json_put(model, "answer",
                 json_pack("{so sO sb so sb}", "columns", describe_columns(&shown), "rows",
                           shown.rows, "more", shown.more, "cuts", cuts, "behind",
                           exchange->behind));
    json_decref(shown.rows);
    json_decref(shown.query.parameters);
    json_decref(shown.query.columns);
    return status;
}

static status fill(exchange *exchange, json_t *model, unsigned *code, error *error) {
    const char *sql = exchange_parameter(exchange, "q");
    status status = sql && *sql ? put_answer(exchange, model, error) : STATUS_OK;
    if (status && status != STATUS_BAD_INPUT && !text_equal(error->code, "too_slow"))
        return status; /* which isn't the query's fault, and may be tried again */
    if (status && text_equal(error->code, "missing_parameter")) {
        json_put(model, "prompt", json_text(error->message));
    } else if (status) {
        json_put(model, "fault", json_text(error->message));
        *code = exchange_code_for(status);
    }
    json_put(model, "q", json_text(sql));
    json_put(model, "timeout_ms", json_text(exchange_parameter(exchange, "timeout_ms")));
    json_put(model, "examples", describe_examples());
    return put_views(exchange, model, error);
}

static status show_sql(exchange *exchange, error *error) {
    if (exchange_parameter(exchange, "format"))
        return api_sql(exchange, error);
    unsigned code = 200;
    json_t *model =
        json_pack("{s{si si si si}}", "limits", "seconds", SQL_TIMEOUT_DEFAULT_MS / 1000, "rows",
                  SQL_ROWS_MAX, "reply", SQL_REPLY_MIB, "memory", SQL_MEMORY_MIB);
    status status = fill(exchange, model, &code, error);
    if (!status)
        status = pages_render(exchange, code, "sql", model, error);
    json_decref(model);
    return status;
}

const route sql_pages[] = {
    {"GET", "/sql", show_sql, "Query the record with SQL", "*", .work = WORK_LONG},
    {0},
};
