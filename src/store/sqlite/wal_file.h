/* The write-ahead log as a file. Only whoever has the writer's turn may call these, and only once
 * the connection has read the store. */
#pragma once

#include "store/sqlite/database.h"

/* How much of the log holds commits; or 0 if the store's file has them all. */
int64_t wal_file_used_bytes(database *writer);

/* Writes every commit in the log again, as it stands, so that the next sync covers it whatever
 * became of earlier ones. If the log no longer holds what was committed, the process exits. */
status wal_file_rewrite(database *writer, error *error);
