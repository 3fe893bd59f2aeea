/* Jobs: replays, forks, trials and comparisons that run in the background. They last until the
 * daemon stops. */
#pragma once

#include "base/progress.h"
#include "host/host.h"

enum {
    JOBS_RUNNING_MAX = 4,
    JOBS_KEPT = 100
};

/* What a job is given. `body` is its request's. */
typedef struct {
    const char *kind;
    int64_t world, session_id;
    json_t *body;
    progress_report *progress;
    void *context;
} job_order;

typedef status job_work(host *host, const job_order *order, json_t **result, error *error);

typedef struct jobs jobs;

jobs *jobs_create(void);
/* None may be running. */
void jobs_destroy(jobs *jobs);

/* Each gives `{id, kind, world_id, session_id, request, status, done, total, result, error}`. */
status jobs_start(host *host, job_order order, job_work *work, json_t **out, error *error);
/* With `cancel`, a running job is asked to give up. */
status jobs_get(host *host, int64_t id, bool cancel, json_t **out, error *error);
/* The latest job of that kind, world and body; or 0. */
int64_t jobs_find(host *host, const job_order *like);
/* `{id, kind, done, total}` for each of a world's jobs that is running. */
json_t *jobs_running(host *host, int64_t world);
/* Returns when the job has ended, or after that long. */
void jobs_await(host *host, int64_t id, int64_t most_us);
