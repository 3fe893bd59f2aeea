/* Takes the rows out of a clip's file, which anyone may have written. */
#pragma once

#include "store/sqlite/database.h"

/* Makes `sound`, an empty scratch file, a store of this build's format that has the rows of
 * `given`. That must have each table and column of its own format; whatever else it has is left
 * behind, and nothing that it defines is run. STATUS_FAILED is this machine's fault. */
status clip_rebuild(database *given, database *sound, error *error);
