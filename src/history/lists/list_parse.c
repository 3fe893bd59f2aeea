/* From a query string's parameters to a list_query. */
#include "base/nearest.h"
#include "format/shape_json.h"
#include "history/common/wall_time.h"
#include "history/lists/list.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

static status read_choice_name(const char *text, const shape *shape, cell *out, error *error) {
    const struct shape *chosen = shape_find_choice(shape, text);
    *out = text_cell(chosen ? chosen->name : NULL);
    return chosen ? STATUS_OK : shape_refuse_choice(shape, NULL, text, error);
}

static status read_scalar(const char *text, const shape *shape, arena *home, cell *out,
                          error *error) {
    bool literal = shape->kind == SHAPE_NUMBER || shape->kind == SHAPE_FLAG;
    json_t *json = literal ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    if (!json && !(json = json_string(text)))
        return REFUSE(error, "bad_parameter", "expected UTF-8 text");
    union {
        bool flag;
        int word;
        int64_t number;
        const name *text;
    } value;
    document read = {0};
    status status = shape_read(json, document_home(&read), shape, &value, error);
    if (!status)
        *out = shape->kind == SHAPE_FLAG     ? int_cell(value.flag)
               : shape->kind == SHAPE_NUMBER ? int_cell(value.number)
               : shape->kind == SHAPE_WORD   ? text_cell(shape->words[value.word])
                                             : text_cell(arena_text(home, text, strlen(text)));
    document_free(&read);
    json_decref(json);
    return status;
}

static status blame(parameter given, status status, error *error) {
    if (status != STATUS_BAD_INPUT)
        return status;
    return REFUSE(error, "bad_parameter", "parameter \"%.128s\": %s", given.key, error->message);
}

status parameter_read(parameter given, const shape *shape, arena *home, cell *out, error *error) {
    return blame(given,
                 shape->kind == SHAPE_CHOICE ? read_choice_name(given.value, shape, out, error)
                                             : read_scalar(given.value, shape, home, out, error),
                 error);
}

typedef struct list_parsing {
    database *db;
    list_query *query;
    parameter given;
    cell value; /* if the option has a shape */
    error *error;
} query_parser;

/* No world or session has the id 0, which in a query means any. */
static status set_id(query_parser *parser, int64_t *id, bool *named) {
    if (*named && *id != parser->value.integer)
        return REFUSE(parser->error, "bad_parameter",
                      "expected one id, got %" PRId64 " and %" PRId64, *id, parser->value.integer);
    *id = parser->value.integer;
    *named = true;
    parser->query->ended |= !*id;
    return STATUS_OK;
}

static status set_world(query_parser *parser) {
    return set_id(parser, &parser->query->world, &parser->query->names_world);
}

static status set_from(query_parser *parser) {
    parser->query->from = MAX(parser->query->from, parser->value.integer);
    return STATUS_OK;
}

static status set_to(query_parser *parser) {
    parser->query->to = MIN(parser->query->to, parser->value.integer);
    return STATUS_OK;
}

static status set_tick(query_parser *parser) {
    parser->query->one_tick = true;
    set_from(parser);
    return set_to(parser);
}

static status set_since(query_parser *parser) {
    return wall_time_parse(parser->db, parser->given.value, &parser->query->since_ms,
                           parser->error);
}

static status set_until(query_parser *parser) {
    return wall_time_parse(parser->db, parser->given.value, &parser->query->until_ms,
                           parser->error);
}

static status set_at(query_parser *parser) {
    return wall_time_parse(parser->db, parser->given.value, &parser->query->at_ms, parser->error);
}

static status set_limit(query_parser *parser) {
    parser->query->limit = parser->value.integer;
    parser->query->limited = true;
    return STATUS_OK;
}

static status set_order(query_parser *parser) {
    parser->query->descending = text_equal(parser->value.text, "desc");
    return STATUS_OK;
}

static const char *const format_words[] = {"json", "csv", "ndjson", NULL};
const shape list_format_shape = {WORD_OF(format_words)};

static status set_format(query_parser *parser) {
    parser->query->format = (list_format)shape_find_word(&list_format_shape, parser->value.text);
    return STATUS_OK;
}

static status set_cursor(query_parser *parser) {
    list_key *after = &parser->query->after;
    int64_t *parts[] = {&after->world, &after->tick, &after->seq, &after->part,
                        &parser->query->known_cut};
    const char *next = parser->given.value;
    parser->query->known_cut = 0; /* which a cursor leaves out */
    for (size_t i = 0; next; i++) {
        char *end;
        errno = 0;
        *parts[i] = strtoll(next, &end, 10);
        bool ends_well = *end ? *end == '_' && i + 1 < COUNT_OF(parts) : i + 2 >= COUNT_OF(parts);
        if (errno || end == next || !ends_well || *parts[i] > KEY_MAX || *parts[i] < -KEY_MAX ||
            after->world < 1)
            return REFUSE(parser->error, "bad_parameter", "expected the `next` of an earlier page");
        next = *end ? end + 1 : NULL;
    }
    return STATUS_OK;
}

static status add_group(query_parser *parser, const char *given) {
    list_query *query = parser->query;
    nearest near = {.given = given};
    if (world_filter_key(given)) {
        query->group_by.items[query->group_by.count++] = given;
        return STATUS_OK;
    }
    for (const field *column = query->kind->row->fields; column->name; column++) {
        if (strcmp(column->name, given) == 0) {
            query->group_by.items[query->group_by.count++] = given;
            return STATUS_OK;
        }
        nearest_offer(&near, column->name);
    }
    return REFUSE(parser->error, "bad_parameter", "%s have no field \"%s\"%s", query->kind->name,
                  given, nearest_hint(&near));
}

static status set_group_by(query_parser *parser) {
    list_query *query = parser->query;
    query->group_by.items = TAKE(&query->arena, const char *, parser->value.size + 1);
    for (const char *next = parser->value.text; next;) {
        size_t size = strcspn(next, ",");
        TRY(add_group(parser, arena_text(&query->arena, next, size)));
        next = next[size] ? next + size + 1 : NULL;
    }
    return STATUS_OK;
}

static status set_forks(query_parser *parser) {
    parser->query->forks = parser->value;
    return STATUS_OK;
}

static const shape page_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = PAGE_MAX};
static const char *const order_words[] = {"asc", "desc", NULL};
static const shape order_shape = {WORD_OF(order_words)};

const list_option list_options[] = {
    {"world_id", &whole_shape, set_world, "Keeps the rows of this world."},
    {"from", &whole_shape, set_from, "The first tick."},
    {"to", &whole_shape, set_to, "The last tick."},
    {"tick", &whole_shape, set_tick, "Both of those."},
    {"since", &text_shape, set_since, "The first tick, by the wall clock (RFC 3339)."},
    {"until", &text_shape, set_until, "The last tick, by the wall clock."},
    {"at", &text_shape, set_at, "The tick, by the wall clock."},
    {"limit", &page_shape, set_limit, "Rows a page; 100 by default."},
    {"order", &order_shape, set_order, "Oldest first, by default."},
    {"format", &list_format_shape, set_format, "With csv or ndjson, every row comes at once."},
    {"cursor", &text_shape, set_cursor, "The `next` of the reply before."},
    {"group_by", &text_shape, set_group_by,
     "Counts rows by these fields or label.KEY, with commas."},
    {"forks", &flag_shape, set_forks,
     "Whether forks and copies count. By default they do, unless a label is used."},
    {0},
};

static status set_filter(query_parser *parser, int index) {
    list_query *query = parser->query;
    const list_filter *filter = &query->kind->filters[index];
    TRY(parameter_read(parser->given, list_filter_shape(query->kind, filter), &query->arena,
                       &parser->value, parser->error));
    query->filters[index] = parser->value;
    if (text_equal(filter->name, "id") && query->kind->form == LIST_OF_WORLDS)
        return blame(parser->given, set_world(parser), parser->error);
    if (text_equal(filter->name, text_equal(query->kind->name, "sessions") ? "id" : "session_id"))
        return blame(parser->given, set_id(parser, &query->session_id, &query->names_session),
                     parser->error);
    return STATUS_OK;
}

status list_read_threshold(parameter given, arena *home, finding_thresholds *into, nearest *near,
                           bool *named, error *error) {
    for (finding_id kind = 0; kind < FINDING_KINDS; kind++) {
        const finding_threshold *all = finding_kinds[kind].thresholds;
        for (int i = 0; all[i].name; i++) {
            char key[64];
            snprintf(key, sizeof key, "%s.%s", finding_kinds[kind].name, all[i].name);
            *named = text_equal(key, given.key);
            if (*named)
                return parameter_read(given, all[i].shape, home, &into->given[kind][i], error);
            nearest_offer(near, arena_text(home, key, strlen(key)));
        }
    }
    return STATUS_OK;
}

static status parse_one(query_parser *parser) {
    list_query *query = parser->query;
    const char *key = parser->given.key;
    nearest near = {.given = key};
    if (world_filter_key(key))
        return blame(parser->given,
                     world_filter_add(&query->worlds, world_filter_key(key), parser->given.value,
                                      &query->arena, parser->error),
                     parser->error);
    for (int i = 0; query->kind->filters[i].name; i++) {
        if (strcmp(query->kind->filters[i].name, key) == 0)
            return set_filter(parser, i);
        nearest_offer(&near, query->kind->filters[i].name);
    }
    for (const list_option *option = list_options; option->name; option++) {
        if (strcmp(option->name, key) == 0) {
            TRY(parameter_read(parser->given, option->shape, &query->arena, &parser->value,
                               parser->error));
            return blame(parser->given, option->set(parser), parser->error);
        }
        nearest_offer(&near, option->name);
    }
    bool named = false;
    if (query->kind->form == LIST_OF_FINDINGS)
        TRY(list_read_threshold(parser->given, &query->arena, &query->thresholds, &near, &named,
                                parser->error));
    if (named)
        return STATUS_OK;
    return REFUSE(parser->error, "unknown_parameter", "%s take no parameter \"%.128s\"%s",
                  query->kind->name, key, nearest_hint(&near));
}

void list_query_start(list_query *query, const list_kind *kind) {
    *query = (list_query){kind,
                          .to = KEY_MAX,
                          .since_ms = NO_TIME,
                          .until_ms = NO_TIME,
                          .at_ms = NO_TIME,
                          .limit = PAGE_DEFAULT,
                          .budget_us = SCAN_BUDGET_US,
                          .known_cut = -1};
}

cell *list_query_filter(list_query *query, const char *name) {
    int i = 0;
    while (!text_equal(query->kind->filters[i].name, name))
        i++;
    return &query->filters[i];
}

status list_parse(database *db, const list_kind *kind, parameter_list parameters, list_query *out,
                  error *error) {
    list_query_start(out, kind);
    for (uint32_t i = 0; i < parameters.count; i++)
        TRY(parse_one(&(query_parser){db, out, parameters.items[i], .error = error}));
    bool by_label = out->worlds.labels.kind, of_one = out->names_world || out->names_session;
    EACH (field, out->group_by)
        by_label |= world_filter_key(*field) != NULL;
    out->worlds.originals_only = out->forks.kind ? !out->forks.integer : by_label && !of_one;
    if (kind->form == LIST_OF_PAIRS && !of_one && !out->worlds.labels.kind)
        return REFUSE(error, "missing_parameter",
                      "candidates need a \"world_id\", a \"session_id\" or a label");
    return STATUS_OK;
}

void list_query_free(list_query *query) {
    arena_free(&query->findings_home);
    arena_free(&query->arena);
}
