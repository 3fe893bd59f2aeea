/* Clips: one file with a run of one world's ticks, and everything that replay needs. */
#pragma once

#include "host/host.h"
#include "store/clips/clip.h"

typedef struct {
    int64_t world, session_id; /* one of them; the other is 0 */
    int64_t from, to;          /* -1 for the start and the end */
    const char *since, *until; /* RFC 3339 times that narrow those, or NULL */
} clip_request;

/* Makes a clip of recorded ticks. `db` should be in no transaction, as this may take long. */
status clips_export(database *db, const clip_request *request, clip **out, error *error);
/* Adds one that has been checked (imports.h) as a new, finished world. A refusal changes nothing.
 */
status clips_add(host *host, const clip *checked, int64_t *world, error *error);
