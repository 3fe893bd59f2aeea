/* The API's lists: a page of JSON, counts by group, or every row as CSV or NDJSON. */
#include "format/csv.h"
#include "history/cohorts/cohorts.h"
#include "history/common/columns.h"
#include "history/findings/problems.h"
#include "history/lists/pruned.h"
#include "history/lists/subjects.h"
#include "http/api/api_tables.h"
#include "http/common/route.h"
#include "os/clock.h"

enum {
    FINDINGS_READING_US = 20000000, /* after which the ticks that are left are said to be unread */
    STREAM_ROWS = 500,              /* which a client that stops reading leaves in memory */
    LONG_DEADLINE_US = 25000000,    /* for what must read a whole world before it can answer */
};

/* Findings may have to be worked out, and outcomes measured. Both make their own short reads. */
static bool reads_at_length(const list_kind *kind) {
    return kind->form == LIST_OF_FINDINGS || kind->form == LIST_OF_OUTCOMES;
}

static void put_rows(buffer *out, const json_t *columns, const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        line_put_row(out, columns != NULL, columns, json_array_get(rows, i));
}

/* Rows being sent. It has a connection only while it reads, so a slow client holds nothing up. */
typedef struct {
    store *store;
    list_query query;
    json_t *columns; /* for CSV */
    int64_t left;
} row_stream;

static status next_rows(void *context, buffer *out, bool *ended, error *error) {
    row_stream *stream = context;
    if ((*ended = stream->query.ended || !stream->left))
        return STATUS_OK;
    database *db;
    TRY(store_borrow_reader(stream->store, &db, error));
    json_t *rows = json_array();
    status status = reads_at_length(stream->query.kind)
                        ? STATUS_OK
                        : database_run(db, "begin_read", NO_CELLS, error);
    if (!status)
        status = list_read(db, &stream->query, MIN(stream->left, STREAM_ROWS), rows, error);
    store_return_reader(stream->store, db);
    stream->left -= (int64_t)json_array_size(rows);
    put_rows(out, stream->columns, rows);
    json_decref(rows);
    return status;
}

static void close_rows(void *context) {
    row_stream *stream = context;
    list_query_free(&stream->query);
    json_decref(stream->columns);
    free(stream);
}

/* `columns` is NULL for NDJSON. */
static void begin_text(exchange *exchange, const json_t *columns) {
    exchange->code = 200;
    exchange->content_type = columns ? "text/csv; charset=utf-8" : "application/x-ndjson";
    if (columns)
        api_put_csv_header(&exchange->content, columns);
}

/* An answer that isn't paged says once what it lacks, so no later cut may take from it. */
static status announce_cuts(exchange *exchange, database *db, list_query *query, json_t **out,
                            error *error) {
    if (query->after.world)
        TRY(pruned_check_overtaken(db, query, query->after, error));
    TRY(pruned_catch_up(db, query, error));
    TRY(pruned_ahead(db, query, out, error));
    query->one_answer = true;
    exchange->pruned = api_describe_cuts(&exchange->arena, *out);
    return STATUS_OK;
}

/* Takes the query over. */
static status stream_rows(exchange *exchange, list_query *query) {
    json_t *columns = query->format == FORMAT_CSV ? columns_names(query->kind->row) : NULL;
    row_stream *stream = NEW(row_stream);
    *stream = (row_stream){host_store(exchange->host), *query, columns,
                           query->limited ? query->limit : INT64_MAX};
    query->arena = query->findings_home = (arena){0};
    stream->query.reading_ends_us = 0; /* a file is to be whole */
    begin_text(exchange, columns);
    exchange->stream = (body_stream){next_rows, close_rows, stream};
    return STATUS_OK;
}

static status count_groups(exchange *exchange, database *db, list_query *query, json_t *cuts,
                           error *error) {
    json_t *groups, *columns = NULL;
    if (!reads_at_length(query->kind)) /* which already are */
        TRY(exchange_read_at_length(db, error));
    TRY(list_count_groups(db, query, clock_steady_us() + LONG_DEADLINE_US, &groups, error));
    while (query->limited && json_array_size(groups) > (size_t)query->limit)
        json_array_remove(groups, json_array_size(groups) - 1);
    if (query->format == FORMAT_JSON) {
        json_t *page = json_pack("{so sn}", "items", groups, "next");
        pruned_put(page, json_incref(cuts));
        exchange_json(exchange, 200, page);
        return STATUS_OK;
    }
    if (query->format == FORMAT_CSV) {
        columns = json_array();
        EACH (field, query->group_by)
            json_array_append_new(columns, json_string(*field));
        json_array_append_new(columns, json_string("count"));
    }
    begin_text(exchange, columns);
    put_rows(&exchange->content, columns, groups);
    json_decref(columns);
    json_decref(groups);
    return STATUS_OK;
}

static status answer_whole(exchange *exchange, database *db, list_query *query, error *error) {
    json_t *cuts = NULL;
    TRY(announce_cuts(exchange, db, query, &cuts, error));
    status status = query->group_by.count ? count_groups(exchange, db, query, cuts, error)
                                          : stream_rows(exchange, query);
    json_decref(cuts);
    return status;
}

static status answer(exchange *exchange, database *db, list_query *query, error *error) {
    TRY(subjects_check_list(db, query, error));
    if (query->group_by.count || query->format != FORMAT_JSON)
        return answer_whole(exchange, db, query, error);
    json_t *page;
    query->packs = true;
    TRY(list_page(db, query, &page, error));
    exchange_json(exchange, 200, page);
    return STATUS_OK;
}

static status answer_problems(exchange *exchange, database *db, list_query *query, error *error) {
    json_t *problems, *cuts;
    TRY(subjects_check_list(db, query, error));
    TRY(pruned_ahead(db, query, &cuts, error));
    status status = problems_read(db, query, &problems, error);
    if (!status) {
        pruned_put(problems, json_incref(cuts));
        exchange_json(exchange, 200, problems);
    }
    json_decref(cuts);
    return status;
}

static status read_list(exchange *exchange, const list_kind *kind,
                        status answer_with(struct exchange *, database *, list_query *, error *),
                        error *error) {
    database *db;
    list_query query;
    TRY(store_borrow_reader(host_store(exchange->host), &db, error));
    status status =
        exchange_read_end(exchange, db, list_parse(db, kind, exchange->query, &query, error));
    if (!status)
        status = query.session_id ? exchange_read_session(exchange, query.session_id, &db, error)
                                  : exchange_read(exchange, query.world, &db, error);
    if (!status) {
        if (reads_at_length(kind)) {
            query.reading_ends_us = clock_steady_us() + FINDINGS_READING_US;
            status = exchange_read_at_length(db, error);
            database_set_deadline(db, clock_steady_us() + LONG_DEADLINE_US);
        }
        status = exchange_read_end(exchange, db,
                                   status ? status : answer_with(exchange, db, &query, error));
    }
    list_query_free(&query);
    return status;
}

status api_list(exchange *exchange, const list_kind *kind, error *error) {
    return read_list(exchange, kind, answer, error);
}

status api_problems(exchange *exchange, error *error) {
    return read_list(exchange, list_find("findings"), answer_problems, error);
}

status api_read_cohorts(exchange *exchange, json_t **out, error *error) {
    database *db;
    TRY(exchange_read(exchange, ALL_WORLDS, &db, error));
    status status = exchange_read_at_length(db, error);
    database_set_deadline(db, clock_steady_us() + LONG_DEADLINE_US);
    if (!status)
        status =
            cohorts_get(db, exchange->query, clock_steady_us() + FINDINGS_READING_US, out, error);
    return exchange_read_end(exchange, db, status);
}

status api_cohorts(exchange *exchange, error *error) {
    json_t *cohorts = NULL;
    TRY(api_read_cohorts(exchange, &cohorts, error));
    exchange_json(exchange, 200, cohorts);
    return STATUS_OK;
}
