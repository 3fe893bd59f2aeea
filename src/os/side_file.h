/* The files that a writer keeps beside a store. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Creates one with the store's owner and mode, as SQLite does its own, so that what a killed writer
 * leaves locks nobody out. Gives its descriptor, or -1 as `open` does. */
static inline int side_file_create(const char *path, const struct stat *store) {
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0) {
        bool owned = fchown(file, geteuid() ? (uid_t)-1 : store->st_uid, store->st_gid) == 0;
        fchmod(file, store->st_mode & (owned ? 0666 : 0606));
    }
    return file;
}
