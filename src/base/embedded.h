/* The files of sql/ and www/, and the demo's scenario, which the build compiles into the program.
 */
#pragma once

#include "base/codec.h"

typedef struct {
    const char *path; /* from the top of the source tree */
    bytes content;    /* followed by a NUL */
} embedded_file;

/* Sorted by path, and ended by {0}. */
extern const embedded_file embedded_files[];

/* Its `data` is NULL if there is no such file. */
static inline bytes embedded_find(const char *path) {
    const embedded_file *file = embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    return file->content;
}
