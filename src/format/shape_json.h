/* Reads JSON into C structs, and writes them back. Both are driven by a shape, the table that
 * declares a document's fields and limits (schema/shape.h). What is read lives in the caller's
 * arena and names, which a `document` bundles. */
#pragma once

#include "format/json_pieces.h"
#include "schema/shape_read.h"

/* A read value with the memory that it lives in. It starts as {0}. */
typedef struct {
    arena arena;
    names names;
    const extensions *extensions; /* the plug-ins that it may name, if any */
} document;

static inline shape_home document_home(document *document) {
    return (shape_home){&document->arena, &document->names, document->extensions};
}

static inline void document_free(document *document) {
    arena_free(&document->arena);
    names_free(&document->names);
}

/* It borrows the JSON. */
datum json_datum(const json_t *json);
/* shape_read_datum, for JSON. */
status shape_read(const json_t *json, shape_home home, const shape *shape, void *value,
                  error *error);

/* JSON that reads back as the same value. Fields at their default are left out. */
json_t *shape_write(const shape *shape, const void *value);
/* The same, but every field of an object or a choice is there, if only as null. */
json_t *shape_write_whole(const shape *shape, const void *value);
/* shape_write and shape_write_whole for what may be large: each list and map is packed. */
json_t *shape_write_packed(const shape *shape, const void *value);
json_t *shape_write_whole_packed(const shape *shape, const void *value);
/* shape_write_whole for what is looked into, but may have long lists of sources' items. Those are
 * tables, whose later rows are packed. */
json_t *shape_write_whole_thrifty(const shape *shape, const void *value);

typedef json_t *shape_writer(const shape *shape, const void *value);
/* Writes a value that is the whole of `encoded`. */
status shape_write_encoded(bytes encoded, const shape *shape, shape_writer *write, json_t **out,
                           error *error);

json_t *json_point(point at);
