#include "store/writer_lock.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static status try_lock(int file, error *error) {
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(file, F_SETLK, &whole) == 0)
        return STATUS_OK;
    if (errno != EAGAIN && errno != EACCES)
        return FAIL(error, STATUS_FAILED, "storage_failed", "can't lock it: %s", strerror(errno));
    fcntl(file, F_GETLK, &whole);
    return FAIL(error, STATUS_BUSY, "store_in_use",
                "another Muster (process %ld) is writing to it; stop that one, or use another --db",
                (long)whole.l_pid);
}

status writer_lock_take(writer_lock *lock, const char *database_path, error *error) {
    size_t size = strlen(database_path) + sizeof "-lock";
    char *path = memory_take(size, 1);
    snprintf(path, size, "%s-lock", database_path);
    for (;;) {
        int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        status status = file < 0 ? FAIL(error, STATUS_FAILED, "storage_failed",
                                        "can't create %s: %s", path, strerror(errno))
                                 : try_lock(file, error);
        /* The last holder may have removed the file between our opening and our locking it. */
        struct stat locked;
        if (!status && (fstat(file, &locked) != 0 || locked.st_nlink)) {
            *lock = (writer_lock){path, file};
            return STATUS_OK;
        }
        if (file >= 0)
            close(file);
        if (status) {
            free(path);
            return status;
        }
    }
}

void writer_lock_release(writer_lock *lock) {
    if (!lock->path)
        return;
    unlink(lock->path);
    close(lock->file);
    free(lock->path);
    lock->path = NULL;
}
