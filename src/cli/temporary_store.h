/* A store that lasts only as long as one command. */
#pragma once

#include "base/error.h"

#include <limits.h>

typedef struct {
    char folder[PATH_MAX], path[PATH_MAX + 16];
} temporary_store;

/* Makes a folder under TMPDIR for `path`, which doesn't exist yet. */
status temporary_store_create(temporary_store *out, error *error);
/* Its writer must be closed, but a reader can go on. It does nothing to one that is {0}. */
void temporary_store_remove(const temporary_store *store);
