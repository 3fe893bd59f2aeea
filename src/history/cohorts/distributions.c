#include "history/cohorts/distributions.h"

#include <math.h>

enum {
    FRACTION_TERMS_MAX = 10000,
    HALVINGS = 44,
};

static double log_gamma(double x) {
    return lgamma_r(x, &(int){0}); /* lgamma writes a global */
}

static double log_choose(int64_t all, int64_t some) {
    return log_gamma((double)all + 1) - log_gamma((double)some + 1) -
           log_gamma((double)(all - some) + 1);
}

/* The regularized incomplete beta function, by its continued fraction (DLMF 8.17.22). */
static double incomplete_beta(double x, double rest, double a, double b) {
    if (x > (a + 1) / (a + b + 2)) /* where the fraction is slow */
        return 1 - incomplete_beta(rest, x, b, a);
    double fraction = 1, upper = 1, lower = 0;
    for (int term = 1; term < FRACTION_TERMS_MAX && fabs(upper * lower - 1) > 1e-15; term++) {
        double m = term >> 1, part = term & 1 ? -(a + m) * (a + b + m) : m * (b - m);
        part *= x / ((a + term - 1) * (a + term));
        lower = 1 / (1 + part * lower);
        upper = 1 + part / upper;
        fraction *= upper * lower;
    }
    return exp(a * log(x) + b * log(rest) + log_gamma(a + b) - log_gamma(a) - log_gamma(b)) /
           (a * fraction);
}

double student_p(double t, double freedom) {
    double whole = freedom + t * t;
    return isfinite(whole) ? incomplete_beta(freedom / whole, t * t / whole, freedom / 2, 0.5) : 0;
}

double student_95(double freedom) {
    static _Thread_local double last_freedom, last; /* a cohort's figures mostly ask the same */
    if (freedom == last_freedom)
        return last;
    double low = NORMAL_95, high = NORMAL_95 + 11 / freedom; /* it is 12.7 with one degree */
    for (int i = 0; i < HALVINGS; i++) {
        last = (low + high) / 2;
        *(student_p(last, freedom) > 0.05 ? &low : &high) = last;
    }
    last_freedom = freedom;
    return last;
}

double fisher_p(tally a, tally b) {
    int64_t some = a.some + b.some;
    double ways = log_choose(a.all + b.all, some), p = 0,
           seen = log_choose(a.all, a.some) + log_choose(b.all, b.some);
    for (int64_t in_a = some > b.all ? some - b.all : 0; in_a <= some && in_a <= a.all; in_a++) {
        double these = log_choose(a.all, in_a) + log_choose(b.all, some - in_a);
        if (these <= seen + 1e-7)
            p += exp(these - ways);
    }
    return fmin(p, 1);
}

double coin_p(tally heads) {
    double p = 0;
    for (int64_t k = 0; k <= heads.some && k <= heads.all - heads.some; k++)
        p += 2 * exp(log_choose(heads.all, k) - (double)heads.all * M_LN2);
    return fmin(p, 1);
}

double apart_p(int64_t a_size, int64_t b_size) {
    return fmin(2 * exp(-log_choose(a_size + b_size, a_size)), 1);
}
