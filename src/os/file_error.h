/* Failures of the files that stand outside a store: backups, exports and reports. */
#pragma once

#include "base/error.h"

#include <errno.h>
#include <string.h>

/* Call it before anything else can change errno. */
static inline status file_cannot_write(const char *path, error *error) {
    return FAIL(error, STATUS_FAILED, "unwritable", "%s: %s", path, strerror(errno));
}
