#include "history/cohorts/figures.h"

#include <math.h>

static json_t *number_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *describe_estimate(estimate found) {
    return json_pack("{so so so}", "value", number_or_null(found.value), "low",
                     number_or_null(found.low), "high", number_or_null(found.high));
}

const char *figure_direction(double change, better_way better) {
    if (!better)
        return change > 0 ? "higher" : "lower";
    return (change > 0) == (better == BETTER_HIGHER) ? "better" : "worse";
}

#define OBSERVE(into, figure, of)                                                                  \
    ((into).count = 0, array_resize(into, cohort_size(of)),                                        \
     (figure)->observe(figure, of, (into).items), (sample){(into).items, (into).count})

/* A match of several worlds may be part won. */
static bool has_fractions(sample own) {
    EACH (one, own)
        if (one->top != 0 && one->top != 1)
            return true;
    return false;
}

json_t *figure_describe(figure_maker *maker, const figure *figure, const cohort *of) {
    const cohort *baseline = maker->set->baseline;
    sample own = OBSERVE(maker->own, figure, of);
    figure_scale scale =
        figure->scale == SCALE_YES_OR_NO && has_fractions(own) ? SCALE_SHARE : figure->scale;
    estimate found = estimate_of(own, scale);
    json_t *made = describe_estimate(found);
    json_put(made, "matches", json_integer(found.count));
    if (!figure->family)
        return made;
    contrast change = {{NAN}};
    if (of != baseline) {
        sample before = OBSERVE(maker->baseline, figure, baseline);
        change = contrast_of(
            own, before, scale == SCALE_YES_OR_NO && has_fractions(before) ? SCALE_SHARE : scale,
            cohort_is_paired(maker->set, of));
    }
    json_t *difference = isnan(change.size.value) ? NULL : describe_estimate(change.size);
    if (difference) {
        json_put(difference, "p", json_real(change.p));
        array_push(*figure->family, (claim){change.p, change.least_p, 0, made,
                                            figure_direction(change.size.value, figure->better)});
    }
    json_object_update_new(made, json_pack("{ss? so? sn sn}", "better",
                                           figure->better ? better_words[figure->better] : NULL,
                                           "difference", difference, "verdict", "leaning"));
    return made;
}

void figure_maker_free(figure_maker *maker) {
    array_free(maker->gated);
    array_free(maker->others);
    array_free(maker->own);
    array_free(maker->baseline);
}
