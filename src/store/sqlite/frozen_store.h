/* A store's files as they stood at one moment, for a process other than its writer's. It creates
 * and changes no file and takes none of SQLite's locks, so it needs only the right to read, and
 * holds up no writer however long it lasts. What is written to it stays in memory.
 *
 * It outlives its writer, and is kept by the next too if it is read from before that one's first
 * checkpoint. If the file changes with nobody saving what it held, reads fail as "store_changed".
 * They never mix two moments. */
#pragma once

#include "base/error.h"

typedef struct frozen_store frozen_store;

status frozen_store_open(const char *path, frozen_store **out, error *error);
/* Its connections must be closed. */
void frozen_store_close(frozen_store *frozen);

/* The name of the VFS through which SQLite reads it, in exclusive locking mode. */
const char *frozen_store_vfs(const frozen_store *frozen);
/* Call once the first connection has read anything, and before any writes or another opens. */
void frozen_store_seal(frozen_store *frozen);
/* Fails if its moment has been lost. */
status frozen_store_check(frozen_store *frozen, error *error);
