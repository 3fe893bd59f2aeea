/* Text that may grow long, such as a reply. Its start moves to a temporary file, so that little of
 * it is in memory. If that disk is full it stays in memory instead, up to a limit. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

#include <stdio.h>

/* Set `text`, and leave the rest zero. Append to `text`, and drain it now and then. */
typedef struct {
    buffer *text; /* what follows the file's part */
    FILE *file;
    uint64_t filed;
    error failure; /* why no file takes it, if none does */
    bool lost;     /* and memory couldn't either */
} spool;

void spool_drain(spool *spool);
/* Appends and drains. */
void spool_put(spool *spool, bytes more);
/* Leaves all of it either in `text`, or in `file` if there is one. Fails if some was lost. */
status spool_finish(spool *spool, error *error);
/* Empties it, and closes its file. */
void spool_clear(spool *spool);
