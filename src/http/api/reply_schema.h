/* The forms of reply_forms.h as JSON Schema. */
#pragma once

#include "format/shape_schema.h"
#include "store/sqlite/database.h"

/* Defines every form. The store tells each list's columns. */
status reply_schemas_define(schema_book *book, database *db, error *error);
/* The schema of a TYPE. */
json_t *reply_schema(const schema_book *book, const char *type);
