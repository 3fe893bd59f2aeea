/* Likely mistakes in a valid scenario, for `muster check`. */
#pragma once

#include "engine/tick/scenario.h"
#include "format/json_text.h"

/* Appends `{code, pointer, detail}` for each. It plays tick 0, in memory, to see the world begin.
 */
status warnings_find(const scenario *scenario, const extensions *extensions, json_t *out,
                     error *error);
