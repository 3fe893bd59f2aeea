/* Shapes as JSON Schema (2020-12). A schema has the usual spelling of what the reader takes: words
 * are in lower case. It leaves out what only a shape's own check knows. */
#pragma once

#include "format/json_text.h"
#include "schema/extension.h"

typedef struct {
    const shape *shape;
    const name *key;
} defined_shape;

typedef enum {
    SCHEMA_FOR_EDITORS, /* all that the reader takes, even {} for an empty list */
    /* The other two are for generators of clients, which need each value to have one type. */
    SCHEMA_OF_REQUESTS,
    SCHEMA_OF_REPLIES, /* only what is written, which may gain fields */
} schema_use;

/* Set the first four, and leave the rest zero. */
typedef struct {
    json_t *definitions;          /* each object and choice is added here, once */
    const char *home;             /* the pointer to them, with its last slash */
    const extensions *extensions; /* whose names choices take too, or NULL */
    schema_use use;               /* a shape is defined for the use that it is first met in */
    ARRAY(defined_shape) defined;
    names keys;
} schema_book;

/* The schema of what shape_read takes and shape_write gives. */
json_t *shape_schema(schema_book *book, const shape *shape);
/* The same for what shape_write_whole gives of a choice. */
json_t *shape_schema_whole(schema_book *book, const shape *shape);
/* A field's default; NULL if it has none, or if the world's scale decides it. */
json_t *shape_schema_default(const field *field);
/* Takes a schema, and gives one that also allows null. */
json_t *schema_or_null(json_t *schema);
/* Everything but `definitions`. */
void schema_book_free(schema_book *book);

/* A document that stands alone. */
json_t *shape_schema_document(const shape *shape, const extensions *extensions);
