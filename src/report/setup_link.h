/* Where a `setting` of a finding's, or of why's, is among a world's definitions. */
#pragma once

#include "report/setup_edit.h"

/* Notes its rows as `linked`. Those of a session are sought in `session`, or with NULL in every
 * one. Gives `{found}`; and for something that isn't a definition, its `origin`, `name` and `help`.
 */
json_t *setup_link(setup_edit *edit, const char *setting, const char *session);
