#include "store/sqlite/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

status scratch_fail(error *error) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        return FAIL(error, STATUS_NO_SPACE, "out_of_space", "the disk for temporary files is full");
    return FAIL(error, STATUS_FAILED, "storage_failed", "can't use a temporary file: %s",
                strerror(errno));
}

status scratch_open(FILE **file, database **db, error *error) {
    const char *folder = getenv("TMPDIR");
    char *path =
        memory_checked(sqlite3_mprintf("%s/muster-XXXXXX", folder && folder[0] ? folder : "/tmp"));
    int descriptor = mkstemp(path);
    status status = descriptor < 0 ? scratch_fail(error)
                    : db           ? database_open_untrusted(path, db, error)
                                   : STATUS_OK;
    if (descriptor >= 0) {
        unlink(path);
        if (status)
            close(descriptor);
        else
            *file = memory_checked(fdopen(descriptor, "w+b"));
    }
    sqlite3_free(path);
    return status;
}

bool scratch_has_room(size_t bytes) {
    FILE *file = NULL;
    if (scratch_open(&file, NULL, &(error){0}))
        return false;
    bool room = !posix_fallocate(fileno(file), 0, (off_t)bytes);
    fclose(file);
    return room;
}
