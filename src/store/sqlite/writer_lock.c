#include "store/sqlite/writer_lock.h"

#include "base/memory.h"
#include "os/side_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WRITER_BYTE = 0
};

static char *lock_path(const char *database_path) {
    size_t size = strlen(database_path) + sizeof "-lock";
    char *path = memory_take(size, 1);
    snprintf(path, size, "%s-lock", database_path);
    return path;
}

static struct flock byte_lock(short type, int64_t byte) {
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

static status try_lock(int file, error *error) {
    struct flock wanted = byte_lock(F_WRLCK, WRITER_BYTE);
    if (fcntl(file, F_SETLK, &wanted) == 0)
        return STATUS_OK;
    if (errno != EAGAIN && errno != EACCES)
        return FAIL(error, STATUS_FAILED, "storage_failed", "can't lock it: %s", strerror(errno));
    fcntl(file, F_GETLK, &wanted);
    return FAIL(error, STATUS_BUSY, "store_in_use",
                "another Muster (process %ld) is writing to it; stop that one, or use another --db",
                (long)wanted.l_pid);
}

static int open_or_create(const char *path, const char *database_path) {
    struct stat about;
    int file = stat(database_path, &about) ? -1 : side_file_create(path, &about);
    return file >= 0 ? file : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
}

status writer_lock_take(writer_lock *lock, const char *database_path, error *error) {
    char *path = lock_path(database_path);
    for (;;) {
        int file = open_or_create(path, database_path);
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

bool writer_lock_is_asked(const writer_lock *lock, int64_t world) {
    struct flock probe = byte_lock(F_WRLCK, MAX(world, 1));
    if (!world)
        probe.l_len = 0; /* which is every byte from there on */
    return fcntl(lock->file, F_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
}

writer_watch writer_watch_open(const char *database_path) {
    char *path = lock_path(database_path);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    writer_watch watch = {file, file < 0 && errno != ENOENT};
    free(path);
    return watch;
}

bool writer_watch_sees_writer(writer_watch watch) {
    struct flock probe = byte_lock(F_RDLCK, WRITER_BYTE);
    if (watch.file < 0)
        return watch.unknown;
    return fcntl(watch.file, F_GETLK, &probe) != 0 || probe.l_type != F_UNLCK;
}

void writer_watch_ask(writer_watch watch, int64_t world) {
    struct flock asking = byte_lock(F_RDLCK, world);
    if (watch.file >= 0)
        fcntl(watch.file, F_SETLK, &asking);
}

void writer_watch_close(writer_watch watch) {
    if (watch.file >= 0)
        close(watch.file);
}
