/* Forks: a new world that has another's past, a change, and then the rest of its journal. */
#pragma once

#include "base/progress.h"
#include "fork/fork_edits.h"
#include "host/host.h"

typedef struct {
    int64_t origin;
    const json_t *patch;       /* of `fork_patch_shape` */
    progress_report *progress; /* or NULL */
    void *context;
    const scenario *scenario; /* whose definitions it is to take, before the patch; or NULL */
} fork_request;

/* Gives the new world's row, with `origin_id`, `game_driven`, `note`, `completions`,
 * `replaced`, `scenario` and `first_difference`. If it fails or is given up, no world is left. */
status host_fork(host *host, const fork_request *request, json_t **out, error *error);
