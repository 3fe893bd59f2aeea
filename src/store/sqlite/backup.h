/* A consistent copy of a store, which another process may be writing to meanwhile. */
#pragma once

#include "store/sqlite/database.h"

typedef struct {
    int64_t worlds, bytes;
} backup_summary;

/* Hears how many bytes are copied. Returning false gives the backup up, as STATUS_BUSY. */
typedef bool backup_progress(int64_t done, int64_t total);

/* Copies a frozen store (database_open_frozen). `path` appears only once the copy is whole
 * and on disk, and nothing that has that name is ever replaced. */
status backup_write(database *source, const char *path, backup_progress *progress,
                    backup_summary *out, error *error);
/* Only the copying, for a temporary file: it isn't synced, and a failure leaves part of it. */
status backup_copy(database *source, const char *path, backup_progress *progress,
                   backup_summary *out, error *error);
