/* The API's reference, for people: the OpenAPI document as a page. */
#include "http/api/openapi.h"
#include "http/pages/pages.h"

static void add_text(json_t *pieces, const char *text) {
    json_array_append_new(pieces, json_pack("{ss}", "text", text));
}

static void add_type(json_t *pieces, const json_t *schema, bool optional);

static void add_options(json_t *pieces, const json_t *options, bool optional) {
    for (size_t i = 0; i < json_array_size(options); i++) {
        const json_t *option = json_array_get(options, i);
        if (optional && text_equal(json_text_at(option, "type"), "null"))
            continue;
        if (i)
            add_text(pieces, "or");
        add_type(pieces, option, optional);
    }
}

/* An object after the first type is only another way to write a point. */
static void add_later_types(json_t *pieces, const json_t *types, bool optional) {
    for (size_t i = 1; i < json_array_size(types); i++) {
        const char *type = json_string_value(json_array_get(types, i));
        if (text_equal(type, "object") || (optional && text_equal(type, "null")))
            continue;
        add_text(pieces, "or");
        add_text(pieces, type);
    }
}

/* A type in words, as pieces of which some are links. The page says once that whatever is optional
 * may be null. */
static void add_type(json_t *pieces, const json_t *schema, bool optional) {
    const char *link = json_text_at(schema, "$ref");
    const json_t *type = json_object_get(schema, "type"), *parts = NULL, *inner = NULL;
    if (link) {
        json_array_append_new(pieces, json_pack("{ss}", "link", link + strlen(OPENAPI_SCHEMAS)));
    } else if ((parts = json_object_get(schema, "enum")) ||
               (inner = json_object_get(schema, "const"))) {
        for (size_t i = 0; i < MAX(json_array_size(parts), 1); i++)
            json_array_append_new(
                pieces, json_pack("{sO}", "word", parts ? json_array_get(parts, i) : inner));
    } else if ((parts = json_object_get(schema, "anyOf")) ||
               (parts = json_object_get(schema, "oneOf"))) {
        add_options(pieces, parts, optional);
    } else if (json_text_at(schema, "title")) {
        add_text(pieces, json_text_at(schema, "title"));
    } else if ((inner = json_object_get(schema, "items")) ||
               json_is_object(inner = json_object_get(schema, "additionalProperties"))) {
        add_text(pieces, json_object_get(schema, "items") ? "list of" : "map of");
        add_type(pieces, inner, optional);
    } else if ((inner = json_object_get(json_object_get(schema, "properties"), "items"))) {
        add_text(pieces, "page: a");
        add_type(pieces, inner, optional);
    } else {
        add_text(pieces,
                 !type ? "anything"
                       : json_string_value(json_is_array(type) ? json_array_get(type, 0) : type));
    }
    add_later_types(pieces, type, optional);
}

static json_t *type_of(const json_t *schema, bool optional) {
    json_t *pieces = json_array();
    add_type(pieces, schema, optional);
    return pieces;
}

/* Help marks code with backticks, as Markdown does. */
static json_t *prose_of(const char *help) {
    json_t *pieces = json_array();
    for (bool code = false; help && *help; code = !code) {
        size_t size = strcspn(help, "`");
        json_array_append_new(pieces, json_pack("{ss%}", code ? "word" : "text", help, size));
        help += size + (help[size] == '`');
    }
    return pieces;
}

static json_t *row_of(const char *name, const json_t *schema, bool required, const char *help) {
    json_t *fallback = json_object_get(schema, "x-default");
    return json_pack("{ss so sb so so?}", "name", name, "type", type_of(schema, !required),
                     "required", required, "help", prose_of(help), "fallback",
                     json_is_boolean(fallback)
                         ? json_string(json_is_true(fallback) ? "true" : "false")
                         : json_incref(fallback));
}

static json_t *content_type(json_t *content) {
    json_t *pieces = json_array(), *media;
    const char *type;
    json_object_foreach (content, type, media) {
        if (json_array_size(pieces))
            add_text(pieces, "or");
        if (json_object_get(media, "schema"))
            add_type(pieces, json_object_get(media, "schema"), true);
        else
            json_array_append_new(pieces, json_pack("{ss}", "word", type));
    }
    return pieces;
}

static json_t *reply_type(const json_t *response) {
    json_t *pieces = content_type(json_object_get(response, "content")), *variant;
    size_t index;
    json_array_foreach (json_object_get(response, "x-variants"), index, variant) {
        json_t *other = content_type(json_object_get(variant, "content"));
        add_text(pieces, "· with");
        json_array_append_new(pieces, json_pack("{sO}", "word", json_object_get(variant, "when")));
        json_array_extend(pieces, other);
        json_decref(other);
    }
    return pieces;
}

static json_t *describe_operation(const char *method, const char *path, json_t *operation) {
    json_t *rows = json_array(), *replies = json_array(), *each;
    size_t index;
    const char *code;
    json_array_foreach (json_object_get(operation, "parameters"), index, each)
        json_array_append_new(rows,
                              row_of(json_text_at(each, "name"), json_object_get(each, "schema"),
                                     json_is_true(json_object_get(each, "required")),
                                     json_text_at(each, "description")));
    json_object_foreach (json_object_get(operation, "responses"), code, each)
        if (!text_equal(code, "default"))
            json_array_append_new(replies,
                                  json_pack("{ss so}", "code", code, "type", reply_type(each)));
    return json_pack(
        "{ss ss ss ss so so so}", "method", method, "path", path, "anchor",
        json_text_at(operation, "operationId"), "summary", json_text_at(operation, "summary"),
        "rows", rows, "replies", replies, "body",
        content_type(json_object_get(json_object_get(operation, "requestBody"), "content")));
}

static bool is_required(const json_t *object, const char *field) {
    const json_t *required = json_object_get(object, "required");
    for (size_t i = 0; i < json_array_size(required); i++)
        if (text_equal(json_string_value(json_array_get(required, i)), field))
            return true;
    return false;
}

/* An object that has shorter forms is the first of an anyOf. */
static json_t *describe_schema(const char *key, json_t *schema) {
    json_t *forms = json_object_get(schema, "anyOf"),
           *object = forms ? json_array_get(forms, 0) : schema, *rows = json_array(), *field;
    const char *name;
    json_object_foreach (json_object_get(object, "properties"), name, field)
        if (json_is_object(field))
            json_array_append_new(rows, row_of(name, field, is_required(object, name),
                                               json_text_at(field, "description")));
    return json_pack("{ss so so so?}", "key", key, "about",
                     prose_of(json_text_at(object, "description")), "rows", rows, "forms",
                     forms || json_object_get(schema, "oneOf") ? type_of(schema, false) : NULL);
}

static json_t *model_of(json_t *document) {
    json_t *operations = json_array(), *schemas = json_array(), *methods, *each;
    const char *path, *key;
    json_object_foreach (json_object_get(document, "paths"), path, methods)
        json_object_foreach (methods, key, each)
            json_array_append_new(operations, describe_operation(key, path, each));
    json_object_foreach (json_object_get(json_object_get(document, "components"), "schemas"), key,
                         each)
        json_array_append_new(schemas, describe_schema(key, each));
    return json_pack("{so so}", "operations", operations, "schemas", schemas);
}

static status show_reference(exchange *exchange, error *error) {
    json_t *document = openapi_document(host_extensions(exchange->host));
    json_t *model = model_of(document);
    status status = pages_render(exchange, 200, "reference", model, error);
    json_decref(model);
    json_decref(document);
    return status;
}

const route reference_pages[] = {
    {"GET", "/reference", show_reference, "Every route and every field of the API"},
    {0},
};
