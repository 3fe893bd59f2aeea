/* Clips: one file with a run of one world's ticks, and everything that replay needs. */
#pragma once

#include "run/host.h"

/* Checks a clip as untrusted input, and adds it as a new, finished world. A refusal changes
 * nothing. */
status host_import_clip(host *host, const char *path, int64_t *world, error *error);
