/* What a record can't show. history/common/finding.h has the same for one question. */
#pragma once

#include "history/common/finding.h"

/* Gives `{kind, why}` for each kind that the world couldn't have raised, however bad it was: its
 * record is too short, or its scenario mutes that kind. The cost doesn't grow with its length. */
status findings_list_unjudged(database *db, int64_t world, json_t **out, error *error);
