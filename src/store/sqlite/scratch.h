/* Temporary files in $TMPDIR. They have no names, so not even a crash leaves one behind. */
#pragma once

#include "store/sqlite/database.h"

#include <stdio.h>

/* With `db`, it is also opened as a database that isn't trusted; close that first. */
status scratch_open(FILE **file, database **db, error *error);
/* Whether there is room for such a file now. */
bool scratch_has_room(size_t bytes);
/* The error for a read or a write that has just failed. */
status scratch_fail(error *error);
