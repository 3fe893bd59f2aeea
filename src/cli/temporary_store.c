#include "cli/temporary_store.h"

#include "base/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

status temporary_store_create(temporary_store *out, error *error) {
    const char *temporary = getenv("TMPDIR");
    snprintf(out->folder, sizeof out->folder, "%s/muster-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(out->folder))
        return FAIL(error, STATUS_FAILED, "storage_failed", "can't make %s: %s", out->folder,
                    strerror(errno));
    snprintf(out->path, sizeof out->path, "%s/muster.db", out->folder);
    return STATUS_OK;
}

void temporary_store_remove(const temporary_store *store) {
    if (!store->path[0])
        return;
    static const char *const endings[] = {"", "-wal", "-shm", "-ticks"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char path[sizeof store->path + sizeof "-ticks"];
        snprintf(path, sizeof path, "%s%s", store->path, endings[i]);
        unlink(path);
    }
    rmdir(store->folder);
}
