/* Comparing two worlds, over the ticks that both have. docs/forks.md describes the answer. */
#pragma once

#include "base/progress.h"
#include "history/common/history.h"

/* Adds `first_difference`, `game_driven` and `note`. */
status history_put_difference(database *db, int64_t a, int64_t b, json_t *into, error *error);

typedef struct {
    int64_t a, b;
    progress_report *progress; /* or NULL */
    void *context;
} compare_request;

/* Those three, each side's figures, and the findings that only one has. It may be called outside a
 * transaction. */
status history_compare(database *db, const compare_request *request, json_t **out, error *error);
