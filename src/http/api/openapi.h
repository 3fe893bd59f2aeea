/* The API's OpenAPI 3.1 document, made from the tables of routes, lists and shapes. */
#pragma once

#include "format/json_text.h"
#include "schema/extension.h"

#define OPENAPI_SCHEMAS "#/components/schemas/"

/* `extensions` are the loaded plug-ins, or NULL. */
json_t *openapi_document(const extensions *extensions);
