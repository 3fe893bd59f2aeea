/* LEMON's network simplex, as a peer for the optimal allocator. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The highest total with every unit assigned. `scores` has a row for each unit. `*solve_us` leaves
 * out building the graph. */
int64_t lemon_assign(const int32_t *scores, int units, int targets, int capacity, double *solve_us);

#ifdef __cplusplus
}
#endif
