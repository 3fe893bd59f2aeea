#include "store/sqlite/spool.h"

#include "store/sqlite/scratch.h"

#include <unistd.h>

enum {
    HELD_MAX_BYTES = 256 << 10,
    FALLBACK_MAX_BYTES = 256 << 20,
};

static status write_text(spool *spool, error *error) {
    if (!spool->file)
        TRY(scratch_open(&spool->file, NULL, error));
    buffer *text = spool->text;
    if (fwrite(text->items, 1, text->count, spool->file) != text->count || fflush(spool->file))
        return scratch_fail(error);
    spool->filed += text->count;
    text->count = 0;
    return STATUS_OK;
}

static void close_file(spool *spool) {
    if (spool->file)
        fclose(spool->file);
    spool->file = NULL;
    spool->filed = 0;
}

static bool take_back(spool *spool) {
    buffer *text = spool->text;
    size_t size = (size_t)MIN(spool->filed, FALLBACK_MAX_BYTES);
    if (size + text->count > FALLBACK_MAX_BYTES)
        return false;
    array_reserve(*text, size + text->count);
    memmove(text->items + size, text->items, text->count);
    text->count += (uint32_t)size;
    return !size || pread(fileno(spool->file), text->items, size, 0) == (ssize_t)size;
}

static void drain(spool *spool) {
    if (!spool->failure.status && write_text(spool, &spool->failure)) {
        spool->lost = !take_back(spool);
        close_file(spool);
    }
    if ((spool->lost |= spool->text->count > FALLBACK_MAX_BYTES))
        spool->text->count = 0;
}

void spool_drain(spool *spool) {
    if (spool->text->count > HELD_MAX_BYTES)
        drain(spool);
}

void spool_put(spool *spool, bytes more) {
    for (size_t at = 0; at < more.size; at += HELD_MAX_BYTES) {
        put_raw(spool->text, more.data + at, MIN(more.size - at, HELD_MAX_BYTES));
        spool_drain(spool);
    }
}

status spool_finish(spool *spool, error *error) {
    if (spool->file || spool->text->count > HELD_MAX_BYTES)
        drain(spool);
    return spool->lost ? (*error = spool->failure).status : STATUS_OK;
}

void spool_clear(spool *spool) {
    close_file(spool);
    spool->text->count = 0;
    spool->failure.status = STATUS_OK;
    spool->lost = false;
}
