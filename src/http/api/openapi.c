#include "http/api/openapi.h"
#include "history/cohorts/cohorts.h"

#include "engine/state/facts.h"
#include "format/shape_schema.h"
#include "http/api/replies.h"
#include "http/common/route.h"
#include "schema/reply.h"

#include <assert.h>
#include <ctype.h>

/* What the names in a route's pattern and `parameters` mean, where a list's option doesn't say. */
static const struct {
    const char *name;
    const shape *shape;
    const char *help;
    bool required;
} meanings[] = {
    {"id", &whole_shape, "Its id.", true},
    {"run", &whole_shape, "The query run's id.", true},
    {"tick", &whole_shape, "The tick. Where it may be left out, the latest."},
    {"uuid", &text_shape, "New for each tape. It becomes the world's.", true},
    {"offset", &whole_shape, "Where in the tape the piece begins. 0, by default."},
    {"label.KEY", &text_shape, "With a label's key for KEY, keeps the worlds that have it."},
    {"omit", &text_shape, "Parts to leave out, with commas."},
    {"part", &text_shape, "Gives only this table of the document."},
    {"step", &whole_shape, "Ticks between frames."},
    {"time_us", &whole_shape, "Or a game time, in microseconds: the last tick by then."},
    {"name", &text_shape, "Part of an actor's id. Any, by default."},
    {"base", &whole_shape, "Gives only what differs from this tick's."},
    {"unit", &name_shape, "The unit.", true},
    {"target", &name_shape, "The actor that it might have chosen."},
    {"location", &text_shape, "Or the place: X,Y,Z, or X,Y for any height."},
    {"cover", &whole_shape, "Or the cover point, by its index."},
    {"generation", &whole_shape, "That cover point's. Any, by default."},
    {"object", &name_shape, "Or the smart object."},
    {"slot", &whole_shape, "That object's slot. Any, by default."},
    {"limit", &whole_shape, "The most of each kind."},
    {"buckets", &whole_shape, "How many, at most."},
    {"a", &whole_shape, "A world's id.", true},
    {"b", &whole_shape, "Another's.", true},
    {"by", &text_shape, "The label whose values are the cohorts; or several, with commas.", true},
    {"baseline", &text_shape, "The cohort to compare with. By default, the first."},
    {"candidate", &text_shape, "Compares only this cohort, by default with the one before it."},
    {"higher", &text_shape, "The figures that are better higher, with commas."},
    {"lower", &text_shape, "Those that are better lower."},
    {"ignore", &text_shape, "Those that the gate is to pass over."},
    {"q", &text_shape, "One SELECT, which may have parameters such as :name.", true},
    {"timeout_ms", &whole_shape, "How long it may run: 10,000 by default, and at most 25,000."},
};

static json_t *parameter_of(schema_book *book, const char *name, const shape *shape,
                            const char *help) {
    bool text = shape->kind == SHAPE_CHOICE || shape->kind == SHAPE_NAME;
    return json_pack("{ss ss ss so}", "name", name, "in", "query", "description", help, "schema",
                     shape_schema(book, text ? &text_shape : shape));
}

/* OpenAPI's way to say that any other key may be given: an object, spread over the query string. */
static json_t *free_parameters(void) {
    return json_pack("{ss ss ss ss sb s{ss s{ss}}}", "name", "values", "in", "query", "description",
                     "A key of its own for each :name in the query, as in &name=7.", "style",
                     "form", "explode", true, "schema", "type", "object", "additionalProperties",
                     "type", "string");
}

static json_t *route_parameter(schema_book *book, const char *name, bool in_path) {
    if (text_equal(name, "*"))
        return free_parameters();
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        if (strcmp(meanings[i].name, name) != 0)
            continue;
        json_t *made = parameter_of(book, name, meanings[i].shape, meanings[i].help);
        json_put(made, "in", json_string(in_path ? "path" : "query"));
        json_put(made, "required", json_boolean(in_path || meanings[i].required));
        return made;
    }
    const list_option *option = list_options;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    assert(option->name);
    return parameter_of(book, name, option->shape, option->help);
}

static void add_thresholds(schema_book *book, json_t *parameters) {
    for (finding_id kind = 0; kind < FINDING_KINDS; kind++) {
        for (const finding_threshold *each = finding_kinds[kind].thresholds; each->name; each++) {
            json_t *name = json_sprintf("%s.%s", finding_kinds[kind].name, each->name);
            json_array_append_new(parameters,
                                  parameter_of(book, json_string_value(name), each->shape,
                                               "A threshold, in place of the default."));
            json_decref(name);
        }
    }
}

static json_t *list_parameters(schema_book *book, const list_kind *kind) {
    json_t *all = json_array();
    for (const list_filter *filter = kind->filters; filter->name; filter++)
        json_array_append_new(all, parameter_of(book, filter->name, list_filter_shape(kind, filter),
                                                "Keeps the rows that match."));
    for (const list_option *option = list_options; option->name; option++)
        json_array_append_new(all, parameter_of(book, option->name, option->shape, option->help));
    json_array_append_new(all, route_parameter(book, "label.KEY", false));
    if (kind->form == LIST_OF_FINDINGS)
        add_thresholds(book, all);
    return all;
}

/* Problems take the filters of findings. */
static json_t *problem_parameters(schema_book *book) {
    json_t *all = list_parameters(book, list_find("findings"));
    for (size_t i = json_array_size(all); i--;)
        if (text_lists("group_by cursor order format",
                       json_text_at(json_array_get(all, i), "name")))
            json_array_remove(all, i);
    return all;
}

static json_t *route_parameters(schema_book *book, const route *route) {
    json_t *all = json_array();
    arena names = {0};
    for (const char *at = route->pattern; (at = strchr(at, '{')); at++)
        json_array_append_new(
            all, route_parameter(book, arena_text(&names, at + 1, strcspn(at + 1, "}")), true));
    const char *listed =
        route->handle == api_cohorts ? COHORT_PARAMETERS " label.KEY" : route->parameters;
    for (const char *at = listed; at && *at; at += strcspn(at, " "), at += *at == ' ')
        json_array_append_new(
            all, route_parameter(book, arena_text(&names, at, strcspn(at, " ")), false));
    arena_free(&names);
    return all;
}

static json_t *content_of(schema_book *book, const char *media, const shape *reply) {
    book->use = SCHEMA_OF_REPLIES;
    json_t *content = json_pack("{s{so*}}", media ? media : "application/json", "schema",
                                reply ? shape_schema(book, reply) : NULL);
    book->use = SCHEMA_OF_REQUESTS;
    return content;
}

static json_t *add_response(json_t *operation, const char *code, const char *help,
                            json_t *content) {
    json_t *response = json_pack("{ss so*}", "description", help, "content", content);
    json_put(json_object_get(operation, "responses"), code, response);
    return response;
}

/* A generated client can't tell which of several forms a request will get, so `content` has the
 * usual one. Each of the others is listed apart, with what asks for it. */
static void add_variant(json_t *response, const char *when, json_t *content) {
    if (!json_object_get(response, "x-variants"))
        json_put(response, "x-variants", json_array());
    json_array_append_new(json_object_get(response, "x-variants"),
                          json_pack("{ss so}", "when", when, "content", content));
}

static void add_variants(schema_book *book, json_t *response, const json_t *parameters) {
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const char *name = json_text_at(json_array_get(parameters, i), "name");
        if (text_equal(name, "format"))
            add_variant(response, name, json_pack("{s{} s{}}", "text/csv", "application/x-ndjson"));
        else if (text_equal(name, "part"))
            add_variant(response, name, content_of(book, NULL, &table_reply));
        else if (text_equal(name, "group_by"))
            add_variant(response, name, content_of(book, NULL, &groups_reply));
    }
}

/* `GET /worlds/{id}/state` is get_worlds_id_state. */
static json_t *operation_id(const char *method, const char *path) {
    buffer id = {0};
    for (; *method; method++)
        array_push(id, (uint8_t)tolower(*method));
    for (; *path; path++)
        if (*path != '{' && *path != '}')
            array_push(id, isalpha(*path) ? (uint8_t)*path : '_');
    json_t *made = json_stringn((const char *)id.items, id.count);
    array_free(id);
    return made;
}

/* Takes `parameters`. */
static json_t *add_operation(json_t *paths, const char *method, const char *path, const char *help,
                             json_t *parameters) {
    json_t *id = operation_id(method, path), *verb = operation_id(method, "");
    json_t *operation = json_pack("{so ss so s{}}", "operationId", id, "summary", help,
                                  "parameters", parameters, "responses");
    if (!json_object_get(paths, path))
        json_put(paths, path, json_object());
    json_put(json_object_get(paths, path), json_string_value(verb), operation);
    json_decref(verb);
    return operation;
}

static void add_failure(schema_book *book, json_t *operation) {
    add_response(operation, "default", "It was refused, and changed nothing",
                 content_of(book, "application/problem+json", &problem_reply));
}

static json_t *body_of(schema_book *book, const route *route) {
    if (route->traits & ROUTE_UPLOAD)
        return json_pack("{sb s{s{}}}", "required", true, "content", "application/octet-stream");
    json_t *schema = shape_schema(book, route->body);
    if (route->traits & ROUTE_MANY)
        schema = json_pack("{s[o{ss sO}]}", "anyOf", schema, "type", "array", "items", schema);
    bool required = route->traits & ROUTE_MANY;
    for (const field *field = route->body->fields; field->name; field++)
        required |= field->required;
    return json_pack("{sb s{s{so}}}", "required", required, "content", "application/json", "schema",
                     required ? schema : schema_or_null(schema));
}

static void add_route(schema_book *book, json_t *paths, const route *route) {
    json_t *parameters = route->handle == api_problems ? problem_parameters(book)
                                                       : route_parameters(book, route),
           *operation =
               add_operation(paths, route->method, route->pattern, route->help, parameters),
           *content =
               route->reply || route->media ? content_of(book, route->media, route->reply) : NULL;
    if (route->body || route->traits & ROUTE_UPLOAD)
        json_put(operation, "requestBody", body_of(book, route));
    const char *code = route->traits & ROUTE_CREATES ? "201" : "200";
    json_t *done = add_response(operation, content ? code : "204", "Done", content);
    add_variants(book, done, parameters);
    if (route->traits & ROUTE_MANY)
        add_variant(done, "array", content_of(book, NULL, MANY(route->reply)));
    if (route->traits & ROUTE_HEALTH)
        add_response(operation, "503", "Storage is failing", json_incref(content));
    if (route->traits & ROUTE_ENDS)
        add_response(operation, "204", "Last-Event-ID is that of the end", NULL);
    if (route->traits & ROUTE_JOB) {
        json_array_append_new(parameters,
                              json_pack("{ss ss ss s{ss s[s]}}", "name", "Prefer", "in", "header",
                                        "description", "Answers at once, with a job.", "schema",
                                        "type", "string", "enum", "respond-async"));
        add_response(operation, "202", "It has begun", content_of(book, NULL, &job_reply));
    }
    add_failure(book, operation);
}

static void add_list(schema_book *book, json_t *paths, const list_kind *kind) {
    const shape page = {REPLY(NULL, NULL, {"items", MANY(kind->row)}, {"next", TEXT, OR_NULL},
                              {"pruned", &cuts_reply, MAYBE})};
    json_t *path = json_sprintf("/%s", kind->name), *parameters = list_parameters(book, kind);
    json_t *operation =
        add_operation(paths, "GET", json_string_value(path), kind->help, parameters);
    json_t *done =
        add_response(operation, "200", "A page. Pass `next` as `cursor` until it is null",
                     content_of(book, NULL, &page));
    add_variants(book, done, parameters);
    add_failure(book, operation);
    json_decref(path);
}

/* What requests and replies share is defined first, as a request may give it. */
static void define_documents(schema_book *book) {
    for (const route *route = api_routes; route->method; route++)
        if (route->body)
            json_decref(shape_schema(book, route->body));
    book->use = SCHEMA_OF_REPLIES;
    json_decref(shape_schema_whole(book, &event_shape));
    book->use = SCHEMA_OF_REQUESTS;
}

json_t *openapi_document(const extensions *extensions) {
    schema_book book = {json_object(), OPENAPI_SCHEMAS, extensions, SCHEMA_OF_REQUESTS};
    json_t *paths = json_object();
    json_t *document =
        json_pack("{ss s{ss ss ss} s[{ss}] s[{}{s[]}] so s{s{s{ss ss}} so}}", "openapi", "3.1.0",
                  "info", "title", "Muster", "version", PACKAGE_VERSION, "description",
                  "Drives tactical-assignment sessions, and reads their history. Tolerate new "
                  "fields and enum values.",
                  "servers", "url", "/api/v1", "security", "token", "paths", paths, "components",
                  "securitySchemes", "token", "type", "http", "scheme", "bearer", "schemas",
                  book.definitions);
    define_documents(&book);
    for (const route *route = api_routes; route->method; route++)
        add_route(&book, paths, route);
    for (const list_kind *kind = list_kinds; kind->name; kind++)
        add_list(&book, paths, kind);
    schema_book_free(&book);
    return document;
}
