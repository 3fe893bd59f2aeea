/* The store's format, and the migrations that lead to it. */
#pragma once

#include "store/sqlite/database.h"

enum {
    FORMAT_VERSION = 2,
    APPLICATION_ID = 0x4d555354
};

/* Reads the file's format, and refuses one that this build can't use. */
status schema_identify(database *db, bool may_be_empty, int *format, error *error);

/* Runs each of sql/migrations/ that is past `from`, up to `to`, in the caller's transaction. */
status schema_migrate_tables(database *db, int from, int to, error *error);
/* The same up to this build's format, and then it makes the views afresh. */
status schema_migrate(database *db, int format, error *error);
