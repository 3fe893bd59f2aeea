#include "history/checks/expectations.h"

#include "base/nearest.h"
#include "history/checks/expectation_names.h"
#include "history/common/columns.h"
#include "history/lists/outcomes.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>
#include <stdio.h>

static const list_kind *list_of(const expectation *expected) {
    const list_kind *kind = list_kinds;
    while (kind->name && !shape_word_equal(kind->name, expected->count->text))
        kind++;
    return kind->name ? kind : NULL;
}

static const char *text_of(const filter_value *value, arena *arena) {
    if (!value->has_number)
        return value->text ? value->text->text : value->flag ? "true" : "false";
    char digits[32];
    int length = snprintf(digits, sizeof digits, "%.15g", (double)value->number / AMOUNT_SCALE);
    return arena_text(arena, digits, (size_t)length);
}

/* Parses the expectation's filters from `first` up to `end`. Free the query whatever the outcome.
 */
static status parse(const expectation *expected, int64_t world, uint32_t first, uint32_t end,
                    list_query *out, error *error) {
    arena scratch = {0};
    parameter *given = TAKE(&scratch, parameter, end - first + 1);
    char id[24];
    snprintf(id, sizeof id, "%" PRId64, world);
    given[0] = (parameter){"world_id", id};
    for (uint32_t i = first; i < end; i++)
        given[i - first + 1] = (parameter){expected->where.items[i].key->text,
                                           text_of(&expected->where.items[i].value, &scratch)};
    status status =
        list_parse(NULL, list_of(expected), (parameter_list){given, end - first + 1}, out, error);
    arena_free(&scratch);
    return status;
}

/* The wall clock would make a test depend on when it ran, and the rest aren't filters. */
static status validate_filter(const expectation *expected, uint32_t index, error *error) {
    static const char *const unfit[] = {"world_id", "since",  "until",  "at",       "limit",
                                        "order",    "format", "cursor", "group_by", "forks"};
    const char *key = expected->where.items[index].key->text;
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        if (text_equal(key, unfit[i]) || world_filter_key(key))
            return REFUSE(error, "unknown_key", "an expectation can't use \"%s\"", key);
    list_query query;
    status status = parse(expected, 1, index, index + 1, &query, error);
    list_query_free(&query);
    return status;
}

static status validate_one(const expectation *expected, error *error) {
    if (expected->outcome)
        return STATUS_OK;
    if (!list_of(expected)) {
        nearest near = {.given = expected->count->text};
        for (const list_kind *kind = list_kinds; kind->name; kind++)
            nearest_offer(&near, kind->name);
        return error_within(error,
                            REFUSE(error, "unknown_value", "unknown list \"%s\"%s", near.given,
                                   nearest_hint(&near)),
                            "count");
    }
    for (uint32_t i = 0; i < expected->where.count; i++)
        TRY(error_within(error,
                         error_within(error, validate_filter(expected, i, error),
                                      expected->where.items[i].key->text),
                         "where"));
    return STATUS_OK;
}

status expectations_validate(const expectation_list *expectations, error *error) {
    for (uint32_t i = 0; i < expectations->count; i++)
        TRY(error_within_item(error, validate_one(&expectations->items[i], error), i));
    return STATUS_OK;
}

static status count_rows(database *db, list_query *query, int64_t *count, error *error) {
    static const char *by_id = "id", *by_world = "world_id"; /* one group has them all */
    json_t *groups;
    query->group_by.items = query->kind->form == LIST_OF_WORLDS ? &by_id : &by_world;
    query->group_by.count = 1;
    TRY(list_count_groups(db, query, 0, &groups, error));
    *count = json_integer_at(json_array_get(groups, 0), "count");
    json_decref(groups);
    return STATUS_OK;
}

static json_t *describe(const expectation *expected, int64_t count) {
    bool few = count < expected->min, many = expected->has_max && count > expected->max;
    json_t *summary =
        few || many
            ? json_sprintf("%s has %" PRId64 " such row%s, and at %s %" PRId64 " %s expected",
                           expected->count->text, count, count == 1 ? "" : "s",
                           few ? "least" : "most", few ? expected->min : expected->max,
                           (few ? expected->min : expected->max) == 1 ? "was" : "were")
            : json_sprintf("%s has %" PRId64 " such row%s", expected->count->text, count,
                           count == 1 ? "" : "s");
    return json_pack("{ss sb sI so? so? so}", "name", expected->name->text, "passed", !few && !many,
                     "count", (json_int_t)count, "min",
                     expected->has_min ? json_integer(expected->min) : NULL, "max",
                     expected->has_max ? json_integer(expected->max) : NULL, "summary", summary);
}

typedef struct {
    database *db;
    int64_t world;
    world_entry known;
    const extensions *extensions;
} expectation_check;

/* Why counting no rows proves nothing, or else what it leaves unproved. Either may stay NULL. */
static status weigh_evidence(const expectation_check *check, list_query *query, json_t **lack,
                             json_t **caveat, error *error) {
    int64_t first = check->known.first_tick, last = check->known.recorded_tick;
    if (MAX(query->from, first) > MIN(query->to, last)) {
        *lack = json_sprintf("its range has none of this world's ticks, which are %" PRId64
                             " to %" PRId64,
                             first, last);
        return STATUS_OK;
    }
    TRY(expectation_check_names(check->db, query, check->extensions, lack, error));
    if (*lack || query->kind->form != LIST_OF_FINDINGS)
        return STATUS_OK;
    finding_request request = list_finding_request(query, check->world);
    json_t *cause;
    status status = findings_weigh_evidence(check->db, &request, &cause, caveat, error);
    if (cause)
        *lack =
            json_sprintf("this record can't show what it forbids: %s", json_string_value(cause));
    json_decref(cause);
    return status;
}

static status check_one(const expectation_check *check, const expectation *expected,
                        json_t *results, error *error) {
    list_query query;
    int64_t count = 0;
    json_t *lack = NULL, *caveat = NULL;
    status status = parse(expected, check->world, 0, expected->where.count, &query, error);
    if (!status && !(status = count_rows(check->db, &query, &count, error)) && !count)
        status = weigh_evidence(check, &query, &lack, &caveat, error);
    if (!status && count && expected->has_max && count <= expected->max &&
        query.kind->form == LIST_OF_FINDINGS) {
        finding_request request = list_finding_request(&query, check->world);
        status = findings_find_stopped_check(check->db, &request, &lack, error);
    }
    list_query_free(&query);
    json_t *result = describe(expected, count);
    if (lack)
        json_object_update_new(result, json_pack("{sb so}", "passed", false, "summary", lack));
    else if (caveat)
        json_put(
            result, "summary",
            json_sprintf("%s (%s)", json_text_at(result, "summary"), json_string_value(caveat)));
    json_decref(caveat);
    json_array_append_new(results, result);
    return status;
}

static json_t *judge_outcome(const expectation *expected, outcome_rows all, bool *passed,
                             cell *value) {
    nearest near = {.given = expected->outcome->text};
    EACH (row, all) {
        nearest_offer(&near, row->cells[OUTCOME_NAME].text);
        if (!text_equal(row->cells[OUTCOME_NAME].text, near.given))
            continue;
        if (!(*value = row->cells[OUTCOME_VALUE]).kind)
            return json_sprintf("%s has no value: %s", near.given,
                                row->cells[OUTCOME_MISSING].text);
        double least = (double)expected->at_least / AMOUNT_SCALE,
               most = (double)expected->at_most / AMOUNT_SCALE;
        bool low = expected->has_at_least && value->real < least;
        if ((*passed = !low && !(expected->has_at_most && value->real > most)))
            return json_sprintf("%s is %.15g", near.given, value->real);
        return json_sprintf("%s is %.15g, and at %s %.15g was expected", near.given, value->real,
                            low ? "least" : "most", low ? least : most);
    }
    return json_sprintf("this world has no outcome \"%s\"%s", near.given, nearest_hint(&near));
}

static status check_outcome(const expectation_check *check, const expectation *expected,
                            json_t *results, error *error) {
    arena home = {0};
    outcome_rows all;
    status status = outcomes_read(check->db, check->world, &home, &all, error);
    if (!status) {
        bool passed = false;
        cell value = NULL_CELL;
        json_t *summary = judge_outcome(expected, all, &passed, &value);
        json_array_append_new(results,
                              json_pack("{ss sb ss so so}", "name", expected->name->text, "passed",
                                        passed, "outcome", expected->outcome->text, "value",
                                        columns_plain(value), "summary", summary));
    }
    arena_free(&home);
    return status;
}

status expectations_check(database *db, int64_t world, const expectation_list *expectations,
                          const extensions *extensions, json_t **out, error *error) {
    expectation_check check = {db, world, .extensions = extensions};
    TRY(expectations_validate(expectations, error));
    TRY(catalogue_get(db, world, &check.known, error));
    json_t *results = json_array();
    status status = STATUS_OK;
    for (uint32_t i = 0; !status && i < expectations->count; i++)
        status = (expectations->items[i].outcome ? check_outcome : check_one)(
            &check, &expectations->items[i], results, error);
    return history_give(status, results, out);
}
