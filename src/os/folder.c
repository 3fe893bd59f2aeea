#include "os/folder.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int folder_sync(const char *path) {
    char *copy = memory_checked(strdup(path));
    int folder = open(dirname(copy), O_RDONLY | O_CLOEXEC);
    int cause = folder < 0 || fsync(folder) ? errno : 0;
    if (folder >= 0)
        close(folder);
    free(copy);
    return cause == EACCES || cause == EINVAL ? 0 : cause;
}
