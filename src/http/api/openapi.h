/* The API's OpenAPI 3.1 document, made from the tables of routes, lists and shapes. */
#pragma once

#include "format/json_text.h"
#include "schema/extension.h"
#include "store/sqlite/database.h"

#define OPENAPI_SCHEMAS "#/components/schemas/"

/* `extensions` are the loaded plug-ins, or NULL. */
status openapi_document(database *db, const extensions *extensions, json_t **out, error *error);
