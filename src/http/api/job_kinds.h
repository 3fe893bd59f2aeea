/* The long work that a request may do at once, or leave to a job. Each is a job_work. */
#pragma once

#include "host/jobs.h"

/* Its body is `{from?, to?}`. A verdict on the whole world, or any divergence, is kept as a note.
 */
status job_replay(host *host, const job_order *order, json_t **result, error *error);
/* Its body is a patch. */
status job_fork(host *host, const job_order *order, json_t **result, error *error);
/* A fork, whose result gains `trial` (history/checks/trial.h). Its body is `{patch, problem?}`, and
 * whatever else its page keeps there. */
status job_trial(host *host, const job_order *order, json_t **result, error *error);
/* Its body is `{a, b}`. It can't be canceled. */
status job_compare(host *host, const job_order *order, json_t **result, error *error);
