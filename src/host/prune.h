/* Pruning a host's worlds. Any thread may call these, and none takes a world's turn for long. */
#pragma once

#include "base/progress.h"
#include "host/host.h"

extern const shape prune_shape;

/* Reads the body of `POST /worlds/{id}/prune`. */
status prune_read_request(const json_t *body, int64_t *before, error *error);

/* As pruning_cut, and logs what it took. The rows await prune_sweep. */
status prune_cut(host *host, int64_t world, int64_t before, const char *cause, error *error);

/* Removes the rows of every cut and every deleted world, and gives their space back. If it fails,
 * or `progress` (which may be NULL) gives it up, the host's upkeep carries it on. */
status prune_sweep(host *host, progress_report *progress, void *context, error *error);
/* The same, as work for host_spawn. It logs a failure. */
void prune_sweep_behind(host *host, int64_t unused);
