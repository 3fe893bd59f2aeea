/* Reading a scenario, with every check: the engine's, and those of its audit, outcomes and
 * expectations.
 */
#pragma once

#include "engine/tick/scenario.h"
#include "format/shape_json.h"
#include "history/checks/expectations.h"
#include "history/inspection/audit_rules.h"
#include "history/lists/outcomes.h"

static inline status scenario_read(const json_t *json, document *home, scenario *out,
                                   error *error) {
    TRY(shape_read(json, document_home(home), &scenario_shape, out, error));
    TRY(error_within(error, audit_validate(&out->audit, error), "audit"));
    TRY(error_within(error, outcomes_validate(&out->outcomes, error), "outcomes"));
    return error_within(error, expectations_validate(&out->expect, error), "expect");
}
