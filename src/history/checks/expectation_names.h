/* Whether the names in an expectation's filters mean anything in its world. A filter on one that
 * doesn't matches nothing, and so would pass any `max`. */
#pragma once

#include "history/lists/list.h"

/* `*fault` is a JSON text about the first that doesn't, or NULL. */
status expectation_check_names(database *db, const list_query *query, const extensions *extensions,
                               json_t **fault, error *error);
