/* Forks: a new world that has another's past, a change, and then the rest of its journal. */
#pragma once

#include "run/host.h"
#include "run/progress.h"

extern const shape fork_patch_shape;

typedef struct {
    int64_t origin;
    const json_t *patch;       /* `{tick?, ops?}` */
    progress_report *progress; /* or NULL */
    void *context;
} fork_request;

/* Gives the new world's row, with `origin_id`, `game_driven`, `note`, `completions` and
 * `first_difference`. If it fails or is given up, no world is left. */
status host_fork(host *host, const fork_request *request, json_t **out, error *error);
