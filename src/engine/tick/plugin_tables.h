/* Checking a plug-in's tables, however they came into the process. */
#pragma once

#include "schema/extension.h"

/* Adds its extensions. One that is malformed, or repeats a name, is refused whole. The plug-in must
 * outlive `into`. */
status plugins_add(extensions *into, const muster_plugin *plugin, error *error);
void plugins_free(extensions *loaded);
