/* Trends: what a world's units were doing, summed over buckets of ticks. docs/trends.md defines
 * each series. */
#pragma once

#include "format/json_text.h"
#include "store/sqlite/database.h"

enum {
    TREND_BUCKETS = 240,
    TREND_BUCKETS_MAX = 2000,
    TREND_BOOKMARKS_MAX = 200,
};

typedef struct {
    int64_t world;
    int64_t from, to; /* inclusive; the world must have both */
    int64_t buckets;  /* at most this many, and at least 1 */
} trend_request;

/* Gives `{from, to, bucket_ticks, items}`; and unless `bookmarks` is NULL, `{count, items}` with
 * the first of those. The cost is linear in the range, which is read a few ticks at a time. */
status trends_read(database *db, const trend_request *request, json_t **out, json_t **bookmarks,
                   error *error);
