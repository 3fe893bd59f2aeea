/* A query run's tests and points as bytes. Equal ones give equal bytes, so runs can share them.
 *
 *     detail = test count, test..., point count, point...
 *     test = type, use, context + 1 or 0, weight, low, high
 *     point = its parts, outcome, its step from the one before, each part that it has,
 *             the test that removed it or its rank and score, its measured tests as bits,
 * measure... measure = raw value, and score if the test scores */
#pragma once

#include "engine/tactics/query_run.h"
#include "schema/shape_codec.h"

#define RUN_DETAIL_CODEC "run1"

/* `out` must be empty, since all that it holds is then sealed (blob.h). */
void run_detail_encode(buffer *out, const query_run *run);
/* Fills in only `tests` and `points`, from untrusted bytes. Any failure is STATUS_DAMAGED. */
status run_detail_decode(const char *codec, bytes data, shape_home home, query_run *out,
                         error *error);

static inline bool run_point_passed(const query_point *point) {
    return point->outcome == POINT_RESULT || point->outcome == POINT_OUTSCORED;
}
