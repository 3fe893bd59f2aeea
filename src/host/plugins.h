/* Loading plug-ins. Only the command line does: no request can name a file to load. */
#pragma once

#include "engine/tick/plugin_tables.h"
#include "format/json_text.h"
#include "store/sqlite/database.h"

/* Loads a shared library for the life of the process, and adds it as plugins_add does. */
status plugins_load(extensions *into, const char *path, error *error);

/* Adds `{name: version}` for each plug-in that a value uses, to an object that it makes if need be.
 */
void plugins_find_used(const shape *shape, const void *value, json_t **used);
/* The same, for an encoded tick that has been played with those plug-ins, which may be NULL. */
void plugins_find_in_tick(const extensions *loaded, bytes input, json_t **used);
/* Adds those, if any, to a world's row, in the caller's transaction. */
status plugins_record(database *db, int64_t world, const json_t *used, error *error);
