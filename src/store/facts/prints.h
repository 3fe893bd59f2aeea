/* A print is all that a part of an evaluation says, as numbers and the addresses of names. While it
 * repeats, so do that part's spans, and their texts needn't be written out to tell. */
#pragma once

#include "engine/assign/evaluation.h"

typedef ARRAY(uint64_t) print;

/* Each replaces `out`. It is left empty for what has no print, such as a pool of locations. */
void print_pool(print *out, const pool *pool);
void print_batch(print *out, const pool pools[SIDES], const batch_facts *batch);
void print_commits(print *out, const evaluation *evaluation);

/* Whether `latest` is a print, and the same as `kept`. If not, they change places. */
bool print_repeats(print *kept, print *latest);
