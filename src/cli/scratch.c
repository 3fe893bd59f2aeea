#include "cli/scratch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

status scratch_create(scratch *out, error *error) {
    const char *temporary = getenv("TMPDIR");
    snprintf(out->folder, sizeof out->folder, "%s/muster-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(out->folder))
        return FAIL(error, STATUS_FAILED, "storage_failed", "can't make %s: %s", out->folder,
                    strerror(errno));
    snprintf(out->path, sizeof out->path, "%s/muster.db", out->folder);
    return STATUS_OK;
}

void scratch_remove(const scratch *scratch) {
    if (!scratch->path[0])
        return;
    unlink(scratch->path);
    rmdir(scratch->folder);
}
