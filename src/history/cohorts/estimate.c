#include "history/cohorts/estimate.h"

#include "history/cohorts/distributions.h"

#include <math.h>

#define ROUNDING 1e-12 /* numbers that are this close, for their size, are the same */

typedef struct {
    double value, bottom, count;
    double squares; /* of the deviations from their mean */
} moments;

static bool alike(double a, double b) {
    return fabs(a - b) <= ROUNDING * fmax(fabs(a), fabs(b));
}

/* How far a world pulls the figure, by the jackknife. With equal bottoms, that is its own value
 * less the mean. */
static double deviation(const moments *all, observation one) {
    return alike(one.top, all->value * one.bottom)
               ? 0
               : (all->count - 1) * (one.top - all->value * one.bottom) /
                     (all->bottom - one.bottom);
}

/* Welford's running sum of squares. */
typedef struct {
    double count, mean, squares;
} spread;

static void spread_add(spread *so_far, double value) {
    double step = value - so_far->mean;
    so_far->mean += step / ++so_far->count;
    so_far->squares += step * (value - so_far->mean);
}

static moments moments_of(sample own) {
    long double top = 0, bottom = 0;
    moments all = {0};
    spread found = {0};
    EACH (one, own) {
        top += one->bottom ? one->top : 0;
        bottom += one->bottom;
        all.count += one->bottom != 0;
    }
    all.value = all.count ? (double)(top / bottom) : NAN;
    all.bottom = (double)bottom;
    EACH (one, own)
        if (one->bottom && all.count > 1)
            spread_add(&found, deviation(&all, *one));
    all.squares = found.squares;
    return all;
}

/* Of the mean. */
static double variance(double squares, double count) {
    return squares / (count - 1) / count;
}

static estimate around(double value, double reach, double count) {
    return (estimate){value, value - reach, value + reach, (uint32_t)count};
}

static estimate wilson(moments all) {
    double z2 = NORMAL_95 * NORMAL_95, n = all.count, rate = all.value;
    estimate found = around((n * rate + z2 / 2) / (n + z2),
                            NORMAL_95 * sqrt(n * rate * (1 - rate) + z2 / 4) / (n + z2), n);
    return (estimate){rate, rate == 0 ? 0 : found.low, rate == 1 ? 1 : found.high, found.count};
}

estimate estimate_of(sample own, figure_scale scale) {
    moments all = moments_of(own);
    if (scale == SCALE_YES_OR_NO)
        return wilson(all);
    if (all.count < 2)
        return around(all.value, NAN, all.count);
    estimate found = around(
        all.value, student_95(all.count - 1) * sqrt(variance(all.squares, all.count)), all.count);
    if (scale != SCALE_NUMBER)
        found.low = fmax(found.low, 0);
    if (scale == SCALE_SHARE)
        found.high = fmin(found.high, 1);
    /* What never happened has no spread, which isn't to say that it can't happen. */
    if (scale != SCALE_NUMBER && all.value == 0)
        found.high = NAN;
    if (scale == SCALE_SHARE && all.value == 1)
        found.low = NAN;
    return found;
}

static tally tally_of(moments all) {
    return (tally){llround(all.value * all.count), (int64_t)all.count};
}

/* Newcombe's interval, and Fisher's test. */
static contrast contrast_tallies(moments own, moments baseline) {
    estimate a = wilson(own), b = wilson(baseline);
    tally x = tally_of(own), y = tally_of(baseline);
    int64_t some = x.some + y.some, most_x = MIN(some, x.all), most_y = MIN(some, y.all);
    double size = a.value - b.value;
    return (contrast){{size, size - hypot(a.value - a.low, b.high - b.value),
                       size + hypot(a.high - a.value, b.value - b.low), a.count},
                      fisher_p(x, y),
                      fmin(fisher_p((tally){most_x, x.all}, (tally){some - most_x, y.all}),
                           fisher_p((tally){some - most_y, x.all}, (tally){most_y, y.all}))};
}

/* The least p for pairs of which so many differ. The signs of those are coins; but where no pair is
 * tied, pairing mustn't tell less than the same samples would without it. */
static double least_paired_p(int64_t changed, double pairs) {
    return (double)changed < pairs ? coin_p((tally){0, changed}) : apart_p(changed, changed);
}

/* Bonett and Price's interval, and McNemar's exact test. */
static contrast contrast_paired_tallies(sample own, sample baseline, double pairs) {
    int64_t gained = 0, lost = 0;
    for (uint32_t i = 0; i < own.count; i++) {
        gained += own.items[i].top > baseline.items[i].top;
        lost += own.items[i].top < baseline.items[i].top;
    }
    double up = (double)(gained + 1) / (pairs + 2), down = (double)(lost + 1) / (pairs + 2);
    estimate size = around(
        up - down, NORMAL_95 * sqrt((up + down - (up - down) * (up - down)) / (pairs + 2)), pairs);
    return (contrast){
        {(double)(gained - lost) / pairs, fmax(size.low, -1), fmin(size.high, 1), size.count},
        gained && lost ? coin_p((tally){gained, gained + lost})
                       : least_paired_p(gained + lost, pairs),
        least_paired_p(gained + lost, pairs)};
}

static double size_of(moments own, moments baseline) {
    return alike(own.value, baseline.value) ? 0 : own.value - baseline.value;
}

static double t_test(double size, double variance, double freedom) {
    return size ? student_p(size / sqrt(variance), freedom) : 1;
}

/* Welch's interval. His test is rash when a small sample happens to miss something rare, and
 * Student's when the small sample is the more varied, so a difference must pass both. */
static contrast contrast_means(moments a, moments b) {
    double size = size_of(a, b), freedom = a.count + b.count - 2;
    if (a.count < 2 || b.count < 2)
        return (contrast){around(size, NAN, a.count), 1, 1};
    double of_a = variance(a.squares, a.count), of_b = variance(b.squares, b.count),
           both = of_a + of_b, part = both ? of_a / both : 0.5,
           welch = 1 / (part * part / (a.count - 1) + (1 - part) * (1 - part) / (b.count - 1)),
           pooled = (a.squares + b.squares) / freedom * (1 / a.count + 1 / b.count),
           least = both || size ? apart_p((int64_t)a.count, (int64_t)b.count) : 1;
    return (contrast){around(size, student_95(welch) * sqrt(both), a.count),
                      fmax(least, fmax(t_test(size, both, welch), t_test(size, pooled, freedom))),
                      least};
}

static contrast contrast_paired_means(sample own, sample baseline, moments a, moments b) {
    spread found = {0};
    int64_t changed = 0;
    for (uint32_t i = 0; i < own.count; i++) {
        observation x = own.items[i], y = baseline.items[i];
        if (!x.bottom)
            continue;
        spread_add(&found, deviation(&a, x) - deviation(&b, y));
        changed += !alike(x.top / x.bottom, y.top / y.bottom);
    }
    double size = size_of(a, b), of_size = variance(found.squares, a.count),
           least = least_paired_p(changed, a.count);
    return (contrast){around(size, student_95(a.count - 1) * sqrt(of_size), a.count),
                      fmax(least, t_test(size, of_size, a.count - 1)), least};
}

contrast contrast_of(sample own, sample baseline, figure_scale scale, bool paired) {
    moments a = moments_of(own), b = moments_of(baseline);
    if (!a.count || !b.count)
        return (contrast){around(NAN, NAN, 0), 1, 1};
    paired &= a.count > 1;
    for (uint32_t i = 0; paired && i < own.count; i++)
        paired = !own.items[i].bottom == !baseline.items[i].bottom;
    if (scale == SCALE_YES_OR_NO)
        return paired ? contrast_paired_tallies(own, baseline, a.count) : contrast_tallies(a, b);
    if (scale != SCALE_NUMBER && a.value == b.value &&
        (a.value == 0 || (scale == SCALE_SHARE && a.value == 1)))
        return (contrast){around(0, NAN, a.count), 1, 1};
    return paired ? contrast_paired_means(own, baseline, a, b) : contrast_means(a, b);
}
