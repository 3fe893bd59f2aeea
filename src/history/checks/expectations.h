/* Checking expectations against the record. */
#pragma once

#include "engine/tick/expectation.h"
#include "history/common/history.h"

/* Refuses a list that doesn't exist, and a filter that it doesn't take. */
status expectations_validate(const expectation_list *expectations, error *error);

/* Gives `{name, passed, count, min, max, summary}` for each; or for an outcome, `{name, passed,
 * outcome, value, summary}`. */
status expectations_check(database *db, int64_t world, const expectation_list *expectations,
                          const extensions *extensions, json_t **out, error *error);
