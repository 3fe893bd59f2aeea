/* Reading a map, or the file beside it that has that ending too. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

#include <errno.h>
#include <stdio.h>

enum {
    FILE_MAX_BYTES = 64 << 20
};

static inline status map_file_read(const char *map, const char *ending, buffer *out, error *error) {
    char path[4096];
    snprintf(path, sizeof path, "%s%s", map, ending);
    FILE *file = fopen(path, "rb");
    if (!file)
        return REFUSE(error, "unreadable", "%s: %s", path, strerror(errno));
    array_reserve(*out, FILE_MAX_BYTES);
    out->count = (uint32_t)fread(out->items, 1, FILE_MAX_BYTES, file);
    fclose(file);
    return STATUS_OK;
}
