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
/* clip_open, for a file that the command line names. "-" is standard input. */
status clips_open(const char *path, clip **out, error *error);

/* Checks a clip as untrusted input, and adds it as a new, finished world. A refusal changes
 * nothing. */
status host_import_clip(host *host, const char *path, int64_t *world, error *error);

/* Its two steps, for a clip that is open. Only a checked clip may be added. */
status clips_check(const clip *clip, const extensions *extensions, error *error);
status clips_add(host *host, const clip *checked, int64_t *world, error *error);
