/* A level as seen from above, in pieces of bounded size. docs/api.md has the reply. */
#pragma once

#include "history/common/history.h"

enum {
    NO_BASE = -1
};

typedef struct {
    int64_t world;
    int64_t tick;   /* or LATEST_TICK */
    int64_t base;   /* a tick whose scenery the caller has, to get only what differs; or NO_BASE */
    int64_t cursor; /* 0, or the last piece's `next` */
} scenery_request;

/* A world with no level has empty scenery. A sector is never split between pieces. */
status history_scenery(database *db, scenery_request request, json_t **out, error *error);
