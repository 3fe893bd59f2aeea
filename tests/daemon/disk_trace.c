/* Preloaded into muster by volatile_disk.py. It notes each change to the files in $TRACED_FOLDER,
 * and each sync, in the file `trace` of $TRACE_CONTROLS. Nothing is really synced.
 *
 * Files among the controls change what a sync does: it waits while there is a `hold`, and fails
 * while there is a `fail` or a `fail-NAME` for its own file. A `fail-once` fails one. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    SYNC_US = 500 /* as a disk takes, so that there is time to cut the power in */
};

/* Followed by `size` bytes. */
typedef struct {
    int64_t kind, number, size;
    char name[40];
} record;

ssize_t pwrite64(int file, const void *data, size_t size, off_t offset);
int ftruncate64(int file, off_t size);

static const char *control(const char *prefix, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s%s", getenv("TRACE_CONTROLS"), prefix, name);
    return path;
}

static bool is_set(const char *prefix, const char *name) {
    char path[PATH_MAX];
    return !access(control(prefix, name, path), F_OK);
}

/* Its name within the folder, which is empty for the folder itself; or NULL if it is elsewhere. */
static const char *traced_name(const char *path) {
    const char *folder = getenv("TRACED_FOLDER");
    size_t length = folder ? strlen(folder) : 0;
    if (!folder || strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

static const char *name_of(int file, char path[PATH_MAX]) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length < 0 ? 0 : length] = '\0';
    return traced_name(path);
}

static void note(char kind, const char *name, int64_t number, const void *data, size_t size) {
    if (!name)
        return;
    char path[PATH_MAX];
    record head = {kind, number, (int64_t)size};
    snprintf(head.name, sizeof head.name, "%s", name);
    int trace = open(control("trace", "", path), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (writev(trace, (struct iovec[]){{&head, sizeof head}, {(void *)data, size}}, 2) < 0)
        abort();
    close(trace);
}

ssize_t pwrite64(int file, const void *data, size_t size, off_t offset) {
    char path[PATH_MAX];
    ssize_t written = syscall(SYS_pwrite64, file, data, size, offset);
    if (written > 0)
        note('w', name_of(file, path), offset, data, (size_t)written);
    return written;
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
    return pwrite64(file, data, size, offset);
}

int ftruncate64(int file, off_t size) {
    char path[PATH_MAX];
    if (syscall(SYS_ftruncate, file, size))
        return -1;
    note('t', name_of(file, path), size, NULL, 0);
    return 0;
}

int ftruncate(int file, off_t size) {
    return ftruncate64(file, size);
}

int unlink(const char *path) {
    if (unlinkat(AT_FDCWD, path, 0))
        return -1;
    note('u', traced_name(path), 0, NULL, 0);
    return 0;
}

/* A folder's sync covers the names that it has as it begins, even of files not yet written. */
static void note_names(void) {
    static const char *const endings[] = {"", "-wal", "-journal", "-ticks"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", getenv("TRACED_STORE"), endings[i]);
        if (!access(path, F_OK))
            note('n', traced_name(path), 0, NULL, 0);
    }
}

int fsync(int file) {
    char path[PATH_MAX], once[PATH_MAX];
    const char *name = name_of(file, path);
    if (!name)
        return 0;
    int64_t thread = syscall(SYS_gettid);
    if (!*name)
        note_names();
    note('b', name, thread, NULL, 0);
    do
        usleep(SYNC_US);
    while (is_set("hold", ""));
    bool fails = is_set("fail", "") || is_set("fail-", name) ||
                 !unlinkat(AT_FDCWD, control("fail-", "once", once), 0);
    note(fails ? 'f' : 's', name, thread, NULL, 0);
    errno = EIO;
    return fails ? -1 : 0;
}

int fdatasync(int file) {
    return fsync(file);
}
