/* A trial: which of a recording's problems a fork of it still has. */
#pragma once

#include "history/common/history.h"

/* Adds `trial` to what host_fork gave: `{from, to, outgrown, problems, new_count, guard}`. Both
 * worlds are judged over the fork's ticks. Each problem has its `key`, `kind`, `summary`,
 * `setting`, `session` and `worst` finding, its harm `before` and `after`, and a `fate`:
 *
 *     gone, stays, new
 *     changed    the fork lacks it, but one like it in the same session is new, or has grown
 *     unknown    the fork lacks it, but couldn't have shown it; `doubt` says why
 *
 * The problem whose key is `asked`, which may be NULL, is `trial.asked` and isn't among the rest.
 * `guard` has an expectation against that one, or else against each that is gone. Call it outside a
 * transaction. */
status history_put_trial(database *db, json_t *fork, const char *asked, error *error);
