#include "http/api/reply_schema.h"

#include "history/lists/list.h"
#include "http/api/reply_forms.h"

#include <assert.h>

enum {
    WORD_MAX = 64
};

/* Copies what comes before any of `stops`, and moves past it. */
static void take_word(const char **text, const char *stops, char word[WORD_MAX]) {
    size_t length = strcspn(*text, stops);
    assert(length < WORD_MAX);
    memcpy(word, *text, length);
    word[length] = '\0';
    *text += length;
}

static bool is_among(const char *words, const char *wanted) {
    for (char word[WORD_MAX]; *words; words += *words == ' ') {
        take_word(&words, " ", word);
        if (strcmp(word, wanted) == 0)
            return true;
    }
    return false;
}

static json_t *named_type(const schema_book *book, const char *word) {
    if (strcmp(word, "any") == 0)
        return json_object();
    if (strcmp(word, "point") == 0)
        return json_pack("{ss ss s{ss} si si}", "title", "point", "type", "array", "items", "type",
                         "number", "minItems", 3, "maxItems", 3);
    return is_among("integer number string boolean object", word) ? json_pack("{ss}", "type", word)
                                                                  : schema_link(book, word);
}

static json_t *take_type(const schema_book *book, const char **text) {
    json_t *schema;
    if (**text == '[' || **text == '{') {
        bool list = *(*text)++ == '[';
        schema = json_pack("{ss so}", "type", list ? "array" : "object",
                           list ? "items" : "additionalProperties", take_type(book, text));
        ++*text;
    } else {
        char word[WORD_MAX];
        take_word(text, " ]}?|", word);
        schema = named_type(book, word);
    }
    if (**text != '?' && **text != '|')
        return schema;
    return *(*text)++ == '?' ? schema_or_null(schema)
                             : json_pack("{s[oo]}", "anyOf", schema, take_type(book, text));
}

json_t *reply_schema(const schema_book *book, const char *type) {
    return take_type(book, &type);
}

static json_t *usual_type(const schema_book *book, const char *field) {
    const field_type *known = field_types;
    while (known->type && !is_among(known->names, field))
        known++;
    assert(known->type);
    return reply_schema(book, known->type);
}

static void add_fields(const schema_book *book, const char *fields, json_t *properties,
                       json_t *required) {
    for (char word[WORD_MAX]; *fields; fields += *fields == ' ') {
        bool optional = *fields == '?';
        fields += optional;
        take_word(&fields, " :", word);
        if (word[0] == '.') {
            const json_t *base = json_object_get(book->definitions, word + strlen("..."));
            json_object_update(properties, json_object_get(base, "properties"));
            json_array_extend(required, json_object_get(base, "required"));
            continue;
        }
        bool typed = *fields == ':';
        fields += typed;
        json_put(properties, word, typed ? take_type(book, &fields) : usual_type(book, word));
        if (!optional)
            json_array_append_new(required, json_string(word));
    }
}

/* The form's own fields only override the types of its list's columns. */
static status take_columns(const schema_book *book, database *db, const char *list, json_t *schema,
                           error *error) {
    json_t *columns, *own = json_object_get(schema, "properties"), *properties = json_object();
    status status = list_columns(db, list_find(list), &columns, error);
    for (size_t i = 0; !status && i < json_array_size(columns); i++) {
        const char *column = json_string_value(json_array_get(columns, i));
        json_t *given = json_incref(json_object_get(own, column));
        json_put(properties, column, given ? given : usual_type(book, column));
    }
    json_put(schema, "properties", properties);
    if (!status)
        json_put(schema, "required", columns);
    return status;
}

status reply_schemas_define(schema_book *book, database *db, error *error) {
    for (const reply_form *form = reply_forms; form->name; form++) {
        json_t *properties = json_object(), *required = json_array();
        json_t *schema = json_pack("{ss ss so so}", "type", "object", "description", form->help,
                                   "properties", properties, "required", required);
        json_put(book->definitions, form->name, schema);
        add_fields(book, form->fields, properties, required);
        if (form->list)
            TRY(take_columns(book, db, form->list, schema, error));
    }
    return STATUS_OK;
}
