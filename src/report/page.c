/* What all pages share: parameters, links, and tables that are read a page at a time. */
#include "report/page.h"

#include "history/common/history.h"
#include "history/common/wall_time.h"
#include "history/lists/subjects.h"
#include "os/clock.h"
#include "report/formatter.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    HURRIED_SCAN_US = 80000
};

const char *page_parameter(const page *page, const char *key) {
    EACH (given, page->parameters)
        if (strcmp(given->key, key) == 0 && given->value[0])
            return given->value;
    return NULL;
}

status page_number(const page *page, const char *key, int64_t *out) {
    parameter given = {key, page_parameter(page, key)};
    cell read = int_cell(*out);
    if (given.value)
        TRY(parameter_read(given, &whole_shape, page->arena, &read, page->error));
    *out = read.integer;
    return STATUS_OK;
}

status page_name(const page *page, const char *key, const char **out) {
    parameter given = {key, page_parameter(page, key)};
    cell read = NULL_CELL;
    if (given.value)
        TRY(parameter_read(given, &name_shape, page->arena, &read, page->error));
    *out = read.text;
    return STATUS_OK;
}

status page_moment(const page *page, int64_t world, const char *key, int64_t *out) {
    const char *at = page_parameter(page, "at"), *given = page_parameter(page, key);
    if (at && given)
        return REFUSE(page->error, "bad_parameter",
                      "expected at most one of the parameters \"%s\" and \"at\"", key);
    if (!at && !given)
        return STATUS_OK;
    const char *time = given && strchr(given, ':') ? given : at;
    TRY(time ? wall_time_find(page->db, world, time, out, page->error)
             : page_number(page, key, out));
    return history_resolve_tick(page->db, world, out, page->error);
}

status page_asked_tick(const page *page, int64_t *out) {
    *out = LATEST_TICK;
    TRY(page_moment(page, page->id, "tick", out));
    return history_resolve_tick(page->db, page->id, out, page->error);
}

const char *page_digits(const page *page, int64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    return arena_text(page->arena, digits, strlen(digits));
}

status page_put_world(const page *page, int64_t world) {
    json_t *row;
    TRY(history_world(page->db, world, &row, page->error));
    json_put(page->model, "world", row);
    return STATUS_OK;
}

status page_put_session(const page *page) {
    json_t *row;
    TRY(history_session(page->db, page->id, shape_write_whole_thrifty, &row, page->error));
    json_put(page->model, "session", row);
    return page_put_world(page, json_integer_at(row, "world_id"));
}

/* Adds to a query string that has its `?`. */
static void put_parameter(buffer *link, parameter added) {
    if (!added.value || !added.value[0])
        return;
    if (*array_last(*link) != '?')
        array_push(*link, '&');
    formatter_put_url(link, (bytes){(const uint8_t *)added.key, strlen(added.key)});
    array_push(*link, '=');
    formatter_put_url(link, (bytes){(const uint8_t *)added.value, strlen(added.value)});
}

/* A link to this page with a table moved to another place, or to its start. */
static json_t *link_to(const page *page, parameter place) {
    buffer link = {0};
    array_push(link, '?');
    EACH (given, page->parameters)
        if (strcmp(given->key, place.key) != 0)
            put_parameter(&link, *given);
    put_parameter(&link, place);
    return formatter_finish(&link);
}

static json_t *link_to_api(const page_table *table) {
    static const char prefix[] = "/api/v1/";
    buffer link = {0};
    put_raw(&link, prefix, sizeof prefix - 1);
    put_raw(&link, table->list, strlen(table->list));
    array_push(link, '?');
    EACH (filter, table->filters)
        put_parameter(&link, *filter);
    return formatter_finish(&link);
}

static status read_table(const page *page, const page_table *table, parameter_list asked,
                         json_t **out) {
    list_query query;
    status status = list_parse(page->db, list_find(table->list), asked, &query, page->error);
    if (table->hurried || table->patient)
        query.budget_us = table->patient ? NO_DEADLINE : HURRIED_SCAN_US;
    if (!status)
        status = subjects_check_list(page->db, &query, page->error);
    if (!status)
        status = list_page(page->db, &query, out, page->error);
    list_query_free(&query);
    return status;
}

status page_put_list(const page *page, page_table table, json_t *into) {
    const char *cursor = page_parameter(page, table.key);
    parameter *asked = TAKE(page->arena, parameter, table.filters.count + 2);
    uint32_t count = 0;
    EACH (filter, table.filters)
        if (filter->value)
            asked[count++] = *filter;
    asked[count++] = (parameter){"limit", page_digits(page, table.limit)};
    if (cursor)
        asked[count++] = (parameter){"cursor", cursor};

    json_t *found;
    TRY(read_table(page, &table, (parameter_list){asked, count}, &found));
    parameter next = {table.key, json_text_at(found, "next")}, first = {table.key};
    json_put(found, "next", next.value ? link_to(page, next) : json_null());
    json_put(found, "first", cursor ? link_to(page, first) : json_null());
    json_put(found, "api", link_to_api(&table));
    json_put(into, table.key, found);
    return STATUS_OK;
}

status page_put_slice(const page *page, const char *key, const json_t *all, int64_t limit) {
    int64_t total = (int64_t)json_array_size(all), start = 0;
    TRY(page_number(page, key, &start));
    if (start >= total) /* the array may have shrunk since the link was made */
        start = MAX(total - limit, 0);
    int64_t end = MIN(start + limit, total);
    json_t *items = json_array();
    for (int64_t i = start; i < end; i++)
        json_array_append(items, json_array_get(all, (size_t)i));
    parameter next = {key, page_digits(page, end)}, first = {key};
    json_put(page->model, key,
             json_pack("{so sb sI sI sI so? so?}", "items", items, "cut", end - start < total,
                       "total", (json_int_t)total, "from", (json_int_t)start + 1, "to",
                       (json_int_t)end, "next", end < total ? link_to(page, next) : NULL, "first",
                       start ? link_to(page, first) : NULL));
    return STATUS_OK;
}

static status mark_dead(const page *page, int64_t tick, json_t *actors) {
    json_t *dead = json_object(), *actor;
    size_t i;
    rows found = database_rows(page->db, "state_dead", CELLS(int_cell(page->id), int_cell(tick)));
    while (rows_next(&found))
        json_object_set_new(dead, rows_text(&found, "unit"), json_true());
    json_array_foreach (actors, i, actor)
        if (json_is_object(actor))
            json_put(actor, "dead", json_boolean(json_object_get(dead, json_text_at(actor, "id"))));
    json_decref(dead);
    return rows_end(&found, page->error);
}

status page_read_state(const page *page, state_request request, const char *const *parts,
                       json_t **out) {
    json_t *starts = json_object(), *state = NULL;
    status status = STATUS_OK;
    for (; !status && *parts; parts++) {
        int64_t start = 0;
        status = page_number(page, *parts, &start);
        json_put(starts, *parts, json_integer(start));
    }
    request.page_starts = starts;
    if (!status)
        status = history_state(page->db, request, &state, page->error);
    json_decref(starts);
    TRY(status);
    return history_give(mark_dead(page, request.tick, json_object_get(state, "actors")), state,
                        out);
}

static void mark_cut_ticks(json_t *value, int64_t first_tick) {
    static const char *const marks[][2] = {{"start_tick", "start_cut"}, {"end_tick", "end_cut"}};
    const char *key;
    size_t index;
    json_t *inner;
    json_array_foreach (value, index, inner)
        mark_cut_ticks(inner, first_tick);
    json_object_foreach (value, key, inner)
        mark_cut_ticks(inner, first_tick);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const json_t *tick = json_object_get(value, marks[i][0]);
        if (tick)
            json_put(value, marks[i][1],
                     json_boolean(json_is_integer(tick) && json_integer_value(tick) < first_tick));
    }
}

void page_mark_cut_ticks(const page *page) {
    const json_t *world = json_object_get(page->model, "world");
    if (world)
        mark_cut_ticks(page->model, json_integer_at(world, "first_tick"));
}
