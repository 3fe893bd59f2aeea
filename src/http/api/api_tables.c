#include "http/api/api_tables.h"

#include "format/csv.h"
#include "history/common/columns.h"
#include "history/state/timeline.h"
#include "http/common/route.h"

#include <inttypes.h>

const char *const state_tables[] = {"actors",       "sessions", "directors", "assignments",
                                    "reservations", "claims",   "squads",    "smart_objects",
                                    "obstacles",    "cover",    NULL};
const char *const evaluation_tables[] = {"sources", "targets",  "dropped", "batches",
                                         "filters", "capacity", "commits", NULL};
const char *const query_run_tables[] = {"tests", "points", NULL};

enum {
    HEADER_CUTS_MAX = 100
};

static const shape limit_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = PAGE_MAX};

const char *api_describe_cuts(arena *home, const json_t *cuts) {
    buffer text = {0};
    for (size_t i = 0; i < MIN(json_array_size(cuts), (size_t)HEADER_CUTS_MAX); i++) {
        const json_t *cut = json_array_get(cuts, i);
        char item[48];
        int length = snprintf(item, sizeof item, "%s%" PRId64 "=%" PRId64, i ? ", " : "",
                              json_integer_at(cut, "world_id"), json_integer_at(cut, "first_tick"));
        put_raw(&text, item, (size_t)length);
    }
    if (json_array_size(cuts) > HEADER_CUTS_MAX)
        put_raw(&text, ", more", strlen(", more"));
    const char *kept = text.count ? arena_text(home, (const char *)text.items, text.count) : NULL;
    array_free(text);
    return kept;
}

void api_put_csv_header(buffer *out, const json_t *columns) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.";
    json_t *names = json_object(), *column;
    bool quoted = false;
    size_t i;
    json_array_foreach (columns, i, column) {
        const char *name = json_string_value(column);
        quoted |= !*name || name[strspn(name, plain)];
        json_put(names, name, json_incref(column));
    }
    csv_put_row(out, columns, quoted ? names : NULL);
    json_decref(names);
}

static void answer_text(exchange *exchange, const char *format, const json_t *columns,
                        const json_t *items) {
    bool csv = text_equal(format, "csv");
    exchange->code = 200;
    exchange->content_type = csv ? "text/csv; charset=utf-8" : "application/x-ndjson";
    if (csv && json_array_size(columns))
        csv_put_row(&exchange->content, columns, NULL);
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *row = csv ? json_row(items, i) : json_incref(json_array_get(items, i));
        line_put_row(&exchange->content, csv, columns, row);
        json_decref(row);
        spool_drain(&exchange->spool);
    }
}

/* A table that each batch has is taken from them all, with the batch's name in each row. */
static json_t *find_table(const json_t *document, const char *part) {
    json_t *own = json_object_get(document, part), *batch;
    if (own)
        return json_incref(own);
    json_t *items = json_array();
    size_t i;
    json_array_foreach (json_object_get(document, "batches"), i, batch) {
        JSON_EACH_ROW (row, json_object_get(batch, part)) {
            json_t *named = json_pack("{sO}", "batch", json_object_get(batch, "name"));
            json_object_update(named, row);
            json_add_row(items, named);
        }
        json_object_del(batch, part);
    }
    return items;
}

static void answer_table(exchange *exchange, const char *format, json_t *items) {
    if (text_equal(format, "json")) {
        exchange_json(exchange, 200, json_pack("{sO sn}", "items", items, "next"));
        return;
    }
    json_t *columns = json_array(), *first = json_unpacked(json_array_get(items, 0)), *value;
    const char *key;
    json_object_foreach (first, key, value) {
        json_array_append_new(columns, json_string(key));
    }
    answer_text(exchange, format, columns, items);
    json_decref(columns);
    json_decref(first);
}

static status answer_document(exchange *exchange, json_t *document, const char *const *tables,
                              error *error) {
    const shape part_shape = {WORD_OF(tables)};
    cell part = NULL_CELL, format = text_cell("json");
    TRY(exchange_option(exchange, "part", &part_shape, &part, error));
    TRY(exchange_option(exchange, "format", &list_format_shape, &format, error));
    if (!part.kind && !text_equal(format.text, "json"))
        return REFUSE(error, "missing_parameter", "%s needs the parameter \"part\"", format.text);
    if (!part.kind) {
        exchange_json(exchange, 200, json_incref(document));
        return STATUS_OK;
    }
    json_t *items = find_table(document, part.text);
    answer_table(exchange, format.text, items);
    json_decref(items);
    return STATUS_OK;
}

status api_answer_document(exchange *exchange, json_t *document, const char *const *tables,
                           error *error) {
    status status = answer_document(exchange, document, tables, error);
    json_decref(document);
    return status;
}

/* CSV and NDJSON have no place for `next`, so they are refused rather than cut short. */
static status answer_timeline(exchange *exchange, const char *format, json_t *timeline,
                              error *error) {
    if (text_equal(format, "json")) {
        exchange_json(exchange, 200, json_incref(timeline));
        return STATUS_OK;
    }
    if (!json_is_null(json_object_get(timeline, "next")))
        return REFUSE(error, "range_too_long",
                      "one reply reaches only to tick %" PRId64 "; give that as \"to\"",
                      json_integer_at(timeline, "to"));
    json_t *columns = columns_names(&span_reply);
    answer_text(exchange, format, columns, json_object_get(timeline, "items"));
    json_decref(columns);
    return STATUS_OK;
}

status api_timeline(exchange *exchange, error *error) {
    cell unit = NULL_CELL, from = int_cell(0), to = int_cell(KEY_MAX), limit = int_cell(PAGE_MAX),
         format = text_cell("json");
    TRY(exchange_option(exchange, "unit", &name_shape, &unit, error));
    TRY(exchange_option(exchange, "from", &whole_shape, &from, error));
    TRY(exchange_option(exchange, "to", &whole_shape, &to, error));
    TRY(exchange_option(exchange, "limit", &limit_shape, &limit, error));
    TRY(exchange_option(exchange, "format", &list_format_shape, &format, error));
    if (!unit.kind)
        return REFUSE(error, "missing_parameter", "it needs the parameter \"unit\"");
    timeline_question question = {exchange->numbers[0], unit.text,     from.integer,
                                  to.integer,           limit.integer, .packs = true};
    database *db;
    json_t *timeline = NULL;
    TRY(exchange_read(exchange, question.world, &db, error));
    TRY(exchange_read_end(exchange, db, history_timeline(db, question, &timeline, error)));
    status status = answer_timeline(exchange, format.text, timeline, error);
    json_decref(timeline);
    return status;
}
