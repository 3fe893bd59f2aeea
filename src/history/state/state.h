/* A world as it stood at the end of a tick, read a row at a time. */
#pragma once

#include "history/common/history.h"

typedef struct {
    int64_t world, tick; /* or LATEST_TICK */
    const char *omit;    /* parts to leave out, between commas; or NULL */
    const char *only;    /* the one part that is wanted, or NULL */
    /* Unless this is 0, each part has just so many rows from its start in `page_starts`, and so
     * many at its end. Those aren't packed, and the others are null. */
    int64_t page_rows;
    const json_t *page_starts; /* by part; 0 for one that it lacks */
} state_request;

/* Rows may be packed. */
status history_state(database *db, state_request request, json_t **out, error *error);
status history_level(database *db, int64_t world, int64_t tick, json_t **out, error *error);
