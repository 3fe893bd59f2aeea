/* Arithmetic on whole columns of numbers, a few lanes at a time.
 *
 * Every array has room for COLUMN_PADDING numbers past its end, which may be read and overwritten,
 * so no loop has a tail. `out` may be an operand's own array. Lanes give the same bits as plain
 * doubles would, on every platform. */
#pragma once

#include "engine/expression/program.h"

enum {
    COLUMN_PADDING = 4
};

/* A column; or if `is_single`, one value that stands for all of it. */
typedef struct {
    const double *values;
    bool is_single;
} number_column;

static inline double column_at(number_column from, size_t at) {
    return from.values[from.is_single ? 0 : at];
}

/* For the kinds of node that fold. */
void columns_combine(node_kind kind, number_column a, number_column b, size_t count, double *out);
void columns_choose(number_column condition, number_column then, number_column otherwise,
                    size_t count, double *out);

typedef struct {
    number_column x, y;
} curve_point;
/* Where `x` is past the first point, `out` is the curve from there to the second, and else
 * `before`.
 */
void columns_slope(number_column x, curve_point from, curve_point to, number_column before,
                   size_t count, double *out);

/* From a point to each of these, in the world's unit. */
void columns_measure(point from, const double *const places[3], size_t count, double *out);

/* These write exactly `count`. */

/* As terms: in ten-thousandths, with halves away from 0, and held within SCORE_MAX. What is no
 * number is 0, and so is any whose ruling isn't `open`, if there are rulings. */
void columns_score(number_column from, const uint32_t *rulings, uint32_t open, size_t count,
                   int32_t *out);
/* As input_pack. */
void columns_pack(const double *values, size_t count, int32_t *out);

/* The same rounding of one value, within AMOUNT_MAX. */
int64_t amount_round(double value);
