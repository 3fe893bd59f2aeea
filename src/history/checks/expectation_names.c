#include "history/checks/expectation_names.h"

#include "base/nearest.h"
#include "history/state/definitions.h"

enum {
    TYPO_EDITS = 2
};

/* A kind of thing that a world has a known set of. */
typedef struct {
    const char *filter, *list; /* NULL is any list */
    const char *noun;
    const char *recorded; /* a query for those in the record */
    const char *declared; /* the keys under which a scenario or an op declares them, or NULL */
} thing;

static const thing things[] = {
    {"unit", NULL, "actor", "known_actors"},
    {"target", NULL, "actor", "known_actors"},
    {"context", NULL, "actor", "known_actors"},
    {"controller", NULL, "actor", "known_actors"},
    {"threat", NULL, "actor", "known_actors"},
    {"session", NULL, "session", "expect_sessions"},
    {"name", "sessions", "session", "expect_sessions", "sessions"},
    {"command", NULL, "command", "expect_commands", "commands"},
    {"batch", NULL, "batch", "expect_batches", "batches"},
    {"squad", NULL, "squad", "expect_squads", "squad"},
    {"team", NULL, "team", "expect_teams", "team"},
    {"object", NULL, "smart object", "expect_objects"},
    {"query", NULL, "query", "expect_queries", "queries"},
    {"state", NULL, "director's state", "expect_states", "states"},
    {"source_tag", NULL, "source tag", "expect_source_tags", "source_tag"},
    {"name", "events", "director or signal", "expect_event_names", "directors signal"},
    {"asked_by", NULL, "asker", "expect_askers", "probes sessions directors squad"},
    {"generator", NULL, "generator", "expect_generators", "type"},
    {"session_id", NULL, "session id", "expect_session_ids"},
    {"id", "sessions", "session id", "expect_session_ids"},
    {"execution", NULL, "execution", "expect_executions"},
    {"assignment", NULL, "assignment", "expect_assignments"},
    {"id", "assignments", "assignment", "expect_assignments"},
    {"claim", NULL, "claim", "expect_claims"},
    {"id", "claims", "claim", "expect_claims"},
    {"run", NULL, "query run", "expect_runs"},
    {"id", "query_runs", "query run", "expect_runs"},
};

typedef struct {
    database *db;
    const list_query *query;
    const extensions *extensions;
    nearest near;
    arena arena;
    bool found;
} search;

static void offer(search *lookup, const char *known) {
    if (!known || lookup->found)
        return;
    lookup->found = text_equal(known, lookup->near.given);
    nearest_offer(&lookup->near, known);
    if (lookup->near.best == known)
        lookup->near.best = arena_text(&lookup->arena, known, strlen(known));
}

/* What is under the key is a name, a map by name, or a list of names or of things with one. */
static void offer_declared(search *lookup, json_t *json, const char *wanted, bool within) {
    const char *key;
    json_t *inner;
    size_t i;
    if (within)
        offer(lookup, json_string_value(json));
    json_object_foreach (json, key, inner) {
        if (within)
            offer(lookup, key);
        offer_declared(lookup, inner, wanted, !within && text_lists(wanted, key));
    }
    json_array_foreach (json, i, inner) {
        if (within)
            offer(lookup,
                  json_is_string(inner) ? json_string_value(inner) : json_text_at(inner, "name"));
        offer_declared(lookup, inner, wanted, false);
    }
}

/* A guard may well forbid what was declared and then never used, or what a fork did away with. */
static status search_declared(search *lookup, const char *key, error *error) {
    json_t *json;
    TRY(history_scenario(lookup->db, lookup->query->world, shape_write, &json, error));
    offer_declared(lookup, json, key, false);
    json_decref(json);
    TRY(history_definitions(lookup->db, lookup->query->world, LATEST_TICK, lookup->extensions,
                            &json, error));
    json_t *ops = definitions_as_ops(json, false);
    offer_declared(lookup, ops, key, false);
    json_decref(ops);
    json_decref(json);
    return STATUS_OK;
}

static status check_thing(search *lookup, const thing *kind, json_t **fault, error *error) {
    rows found =
        database_rows(lookup->db, kind->recorded,
                      CELLS(int_cell(lookup->query->world), text_cell(lookup->near.given)));
    while (!lookup->found && rows_next(&found))
        offer(lookup, rows_text(&found, "name"));
    TRY(rows_end(&found, error));
    if (!lookup->found && kind->declared)
        TRY(search_declared(lookup, kind->declared, error));
    if (!lookup->found)
        *fault = json_sprintf("this world never had the %s \"%s\"%s", kind->noun,
                              lookup->near.given, nearest_hint(&lookup->near));
    return STATUS_OK;
}

/* A game may give any reason, so one that never came up may be just what a guard hopes for. But a
 * slip matters only if what was meant did come up, and then the two are much alike. */
static status check_free_text(search *lookup, const char *filter, json_t **fault, error *error) {
    list_query all;
    json_t *groups = NULL, *group;
    size_t i;
    list_query_start(&all, lookup->query->kind);
    all.world = lookup->query->world;
    all.thresholds = lookup->query->thresholds;
    all.group_by.items = &filter;
    all.group_by.count = 1;
    status status = list_count_groups(lookup->db, &all, 0, &groups, error);
    list_query_free(&all);
    json_array_foreach (groups, i, group)
        offer(lookup, json_text_at(group, filter));
    json_decref(groups);
    if (!lookup->found && lookup->near.best && lookup->near.distance <= TYPO_EDITS &&
        lookup->near.distance * 3 < strlen(lookup->near.given))
        *fault = json_sprintf("no row has the %s \"%s\", but some have \"%s\"", filter,
                              lookup->near.given, lookup->near.best);
    return status == STATUS_BAD_INPUT ? STATUS_OK : status; /* too many to be names */
}

static status check_filter(search *lookup, const list_filter *filter, cell value, json_t **fault,
                           error *error) {
    const list_kind *list = lookup->query->kind;
    json_t *digits = json_sprintf("%" JSON_INTEGER_FORMAT, (json_int_t)value.integer);
    lookup->near = (nearest){value.kind == CELL_TEXT ? value.text : json_string_value(digits)};
    lookup->found = false;
    const thing *kind = things;
    while (kind < things + COUNT_OF(things) &&
           !(text_equal(kind->filter, filter->name) &&
             (!kind->list || text_equal(kind->list, list->name))))
        kind++;
    const shape *given = list_filter_shape(list, filter);
    bool is_text = given == &name_shape || given == &text_shape;
    status status = kind < things + COUNT_OF(things) ? check_thing(lookup, kind, fault, error)
                    : is_text && list->form != LIST_OF_WORLDS
                        ? check_free_text(lookup, filter->name, fault, error)
                        : STATUS_OK;
    json_decref(digits);
    return status;
}

status expectation_check_names(database *db, const list_query *query, const extensions *extensions,
                               json_t **fault, error *error) {
    search lookup = {db, query, extensions};
    const list_filter *filters = query->kind->filters;
    status status = STATUS_OK;
    *fault = NULL;
    for (size_t i = 0; !status && !*fault && i < LIST_FILTERS_MAX && filters[i].name; i++)
        if (query->filters[i].kind)
            status = check_filter(&lookup, &filters[i], query->filters[i], fault, error);
    arena_free(&lookup.arena);
    return status;
}
