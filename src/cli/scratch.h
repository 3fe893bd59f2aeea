/* A store that lasts only as long as one command. */
#pragma once

#include "base/error.h"

#include <limits.h>

typedef struct {
    char folder[PATH_MAX], path[PATH_MAX + 16];
} scratch;

/* Makes a folder under TMPDIR for `path`, which doesn't exist yet. */
status scratch_create(scratch *out, error *error);
/* The store must be closed. It does nothing to a scratch that is {0}. */
void scratch_remove(const scratch *scratch);
