/* Keeps a second process from writing to a store. The lock is on a file beside the database,
 * because closing any descriptor of the database itself would drop SQLite's own locks. */
#pragma once

#include "base/error.h"

/* It starts as {0}. */
typedef struct {
    char *path; /* NULL unless it is held */
    int file;
} writer_lock;

status writer_lock_take(writer_lock *lock, const char *database_path, error *error);
void writer_lock_release(writer_lock *lock);
