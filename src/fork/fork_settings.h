/* A fork's patch, from values for JSON pointers. A pointer is as in a scenario, but a session may
 * be given by its name, since a game starts its own. */
#pragma once

#include "host/host.h"

/* Adds to a patch's `ops` those that give `settings`, an object of values by pointer. What they
 * change is as it stood on the patch's tick; or if it wasn't defined yet, as it was soon after. For
 * a session that starts later, the patch moves to that tick. */
status fork_settings_patch(host *host, int64_t origin, const json_t *settings, json_t *patch,
                           error *error);
