/* Keeps a second process from writing to a store, and lets readers ask the writer for a world's
 * facts. The locks are on a file beside the database, because closing any descriptor of the
 * database itself would drop SQLite's own.
 *
 * The writer locks byte 0. A reader that waits for a world holds a read lock on the byte of its id,
 * which needs no right to write, and ends with the reader however that ends. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* It starts as {0}. */
typedef struct {
    char *path; /* NULL unless it is held */
    int file;
} writer_lock;

status writer_lock_take(writer_lock *lock, const char *database_path, error *error);
void writer_lock_release(writer_lock *lock);
/* Whether a reader waits for a world; or with 0, for any. */
bool writer_lock_is_asked(const writer_lock *lock, int64_t world);

/* A reader's side. Never in the writer's own process, whose lock would be dropped at the close. */
typedef struct {
    int file;     /* or -1 */
    bool unknown; /* there may be a lock file, but it can't be opened */
} writer_watch;

writer_watch writer_watch_open(const char *database_path);
/* False only if it is certain that no process writes to the store. */
bool writer_watch_sees_writer(writer_watch watch);
/* Asks for a world's facts until the watch is closed. A writer that can't be asked is only slower.
 */
void writer_watch_ask(writer_watch watch, int64_t world);
void writer_watch_close(writer_watch watch);
