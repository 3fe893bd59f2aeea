/* Jobs: replays and forks that run in the background. They last until the daemon stops. */
#pragma once

#include "run/host.h"
#include "run/progress.h"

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

/* Each gives `{id, kind, status, done, total, result, error}`. */
status jobs_start(host *host, job_order order, job_work *work, json_t **out, error *error);
/* With `cancel`, a running job is asked to give up. */
status jobs_get(host *host, int64_t id, bool cancel, json_t **out, error *error);
