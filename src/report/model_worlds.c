/* The list of worlds: searched, narrowed by labels, and newest or most troubled first. */
#include "base/hash.h"
#include "history/common/history.h"
#include "history/findings/problem_tally.h"
#include "history/findings/summary.h"
#include "os/clock.h"
#include "report/models.h"

enum {
    WORLD_ROWS = 50,
    READING_US = 250000, /* that ranking spends on findings that aren't stored yet */
};

static const char *const sort_words[] = {"newest", "trouble", NULL};
static const shape sort_shape = {WORD_OF(sort_words)};

/* Each has the `others`, for the link that takes it away. */
static json_t *describe_labels(const page *page) {
    json_t *plain = json_array(), *all = json_array(), *label;
    size_t i;
    EACH (given, page->parameters)
        if (world_filter_key(given->key))
            json_array_append_new(plain, json_pack("{so so}", "key",
                                                   json_text(world_filter_key(given->key)), "value",
                                                   json_text(given->value)));
    json_array_foreach (plain, i, label) {
        json_t *own = json_copy(label), *others = json_copy(plain);
        json_array_remove(others, i);
        json_put(own, "others", others);
        json_array_append_new(all, own);
    }
    json_decref(plain);
    return all;
}

/* As the API's list of worlds takes them. */
static parameter_list read_filters(const page *page) {
    parameter *filters = TAKE(page->arena, parameter, page->parameters.count + 2);
    uint32_t count = 0;
    EACH (given, page->parameters)
        if (world_filter_key(given->key))
            filters[count++] = *given;
    const char *search = page_parameter(page, "search");
    if (search)
        filters[count++] = (parameter){"search", search};
    json_put(page->model, "wanted_labels", describe_labels(page));
    json_put(page->model, "search", json_text(search));
    json_put(page->model, "narrowed", json_boolean(count));
    filters[count++] = (parameter){"order", "desc"};
    return (parameter_list){filters, count};
}

typedef struct {
    int64_t world, harm_tenths;
} ranked_world;

typedef struct {
    bool searched;
    records matches; /* by id, if it was */
    ARRAY(ranked_world) worlds;
    int64_t unread; /* how many haven't been read to their ends */
} ranking;

static status find_matches(const page *page, list_query *query, records *out) {
    status status = STATUS_OK;
    while (!status && !query->ended) {
        json_t *found = json_array(), *row;
        size_t i;
        status = list_read(page->db, query, PAGE_DEFAULT, found, page->error);
        json_array_foreach (found, i, row)
            records_get(out, hash_mix((word)json_integer_at(row, "id")), sizeof(word));
        json_decref(found);
    }
    return status;
}

static bool is_match(void *context, const world_summary *world) {
    ranking *ranks = context;
    return !ranks->searched || records_find(&ranks->matches, hash_mix((word)world->world));
}

static status add_rank(void *context, const world_summary *summary, error *error) {
    (void)error;
    ranking *ranks = context;
    finding_harm harm = {0};
    problem_tally problem;
    for (decoder problems = summary->problems; problem_tally_next(&problems, &problem);)
        finding_harm_add(&harm, problem.harm);
    array_push(ranks->worlds, (ranked_world){summary->world, finding_harm_tenths(harm)});
    ranks->unread += summary->tick < summary->last_tick;
    return STATUS_OK;
}

static int compare_ranks(const void *left, const void *right) {
    const ranked_world *a = left, *b = right;
    if (a->harm_tenths != b->harm_tenths)
        return a->harm_tenths > b->harm_tenths ? -1 : 1;
    return (a->world < b->world) - (a->world > b->world);
}

static status rank(const page *page, parameter_list filters, ranking *out) {
    list_query query;
    out->searched = page_parameter(page, "search");
    status status = list_parse(page->db, list_find("worlds"), filters, &query, page->error);
    if (!status && out->searched)
        status = find_matches(page, &query, &out->matches);
    summary_visitor visitor = {is_match, add_rank, out, clock_steady_us() + READING_US};
    if (!status)
        status = summaries_visit(page->db, &query.worlds, 0, &visitor, page->error);
    list_query_free(&query);
    if (out->worlds.count)
        qsort(out->worlds.items, out->worlds.count, sizeof(ranked_world), compare_ranks);
    return status;
}

/* Fills in the rows of a page that has only ids. A world that was just deleted is left out. */
static status add_world_rows(const page *page, json_t *items) {
    for (size_t i = json_array_size(items); i--;) {
        json_t *item = json_array_get(items, i), *row;
        status status = history_world(page->db, json_integer_at(item, "id"), &row, page->error);
        if (status == STATUS_NOT_FOUND)
            json_array_remove(items, i);
        else if (status)
            return status;
        else
            json_object_update_new(item, row);
    }
    return STATUS_OK;
}

static json_t *shown_worlds(const page *page) {
    return json_object_get(json_object_get(page->model, "worlds"), "items");
}

static status put_by_trouble(const page *page, parameter_list filters) {
    ranking ranks = {0};
    json_t *all = json_array();
    status status = rank(page, filters, &ranks);
    EACH (each, ranks.worlds)
        json_array_append_new(all, json_pack("{sI so}", "id", (json_int_t)each->world, "harm",
                                             json_scaled(each->harm_tenths, 10)));
    json_put(page->model, "by_trouble", json_true());
    json_put(page->model, "unread_worlds", json_integer(ranks.unread));
    if (!status)
        status = page_put_slice(page, "worlds", all, WORLD_ROWS);
    json_decref(all);
    array_free(ranks.worlds);
    records_free(&ranks.matches);
    TRY(status);
    TRY(database_run(page->db, "begin_read", NO_CELLS, page->error));
    return add_world_rows(page, shown_worlds(page));
}

static status put_by_age(const page *page, parameter_list filters) {
    TRY(database_run(page->db, "begin_read", NO_CELLS, page->error));
    return page_put_list(page, (page_table){"worlds", "worlds", filters, WORLD_ROWS}, page->model);
}

status model_worlds(const page *page) {
    parameter given = {"sort", page_parameter(page, "sort")};
    cell sort = NULL_CELL;
    if (given.value)
        TRY(parameter_read(given, &sort_shape, page->arena, &sort, page->error));
    parameter_list filters = read_filters(page);
    TRY(text_equal(sort.text, "trouble") ? put_by_trouble(page, filters)
                                         : put_by_age(page, filters));
    for (size_t i = 0; i < json_array_size(shown_worlds(page)); i++)
        TRY(model_add_world_notes(page, json_array_get(shown_worlds(page), i)));
    return STATUS_OK;
}
