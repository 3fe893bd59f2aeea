/* One world's findings, added up by problem and held as bytes, so that many worlds' are quick to
 * merge.
 */
#pragma once

#include "history/common/finding.h"
#include "history/inspection/records.h"

enum {
    PROBLEM_MOMENTS_MAX = 5
};

/* Give it a world's rows, most harmful first. It starts as {0}. */
typedef records problem_tallier;

/* A row that only says what is unread is passed over. */
void problem_tallier_add(problem_tallier *tallier, const finding_row *row);
/* Appends the bytes, and leaves it empty. */
void problem_tallier_finish(problem_tallier *tallier, buffer *out);

/* One problem in one world. Its bytes are within those that it was read from. */
typedef struct {
    word key; /* of its text */
    finding_harm harm;
    int64_t findings, episodes, first_tick, last_tick;
    decoder units;   /* get_bytes gives each */
    decoder moments; /* problem_moment_next gives each, the worst first */
} problem_tally;

/* False once there are no more. */
bool problem_tally_next(decoder *in, problem_tally *out);
/* Its harm in tenths, and its row for problem_moment_row. */
bool problem_moment_next(decoder *moments, int64_t *harm, bytes *row);
/* As `finding_reply`. */
json_t *problem_moment_row(bytes row);
