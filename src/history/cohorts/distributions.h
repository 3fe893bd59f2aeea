/* The distributions behind cohorts' intervals and tests. Every p is two-sided. */
#pragma once

#include <stdint.h>

#define NORMAL_95                                                                                  \
    1.959963984540054 /* 95% of a normal distribution is within this many deviations */

/* The chance that Student's t is at least this far from 0. */
double student_p(double t, double freedom);
/* The t whose p is 0.05. */
double student_95(double freedom);

/* So many of so many. */
typedef struct {
    int64_t some, all;
} tally;

/* Fisher's exact test that two tallies have one rate. */
double fisher_p(tally a, tally b);
/* The exact test that `some` is half of `all`. */
double coin_p(tally heads);
/* The chance that two samples of one population fall wholly apart. No test can fairly give less. */
double apart_p(int64_t a_size, int64_t b_size);
