#include "history/cohorts/claims.h"

#define RISK 0.05
#define SUGGESTIVE 0.1

static int compare_claims(const void *left, const void *right) {
    const claim *a = left, *b = right;
    if (a->least_p != b->least_p)
        return a->least_p < b->least_p ? -1 : 1;
    return (a->test > b->test) - (a->test < b->test);
}

/* The least k such that at most k open claims could reach RISK / k, with `more` that surely could.
 */
static double shares_needed(const claim_family *family, uint32_t more) {
    double shares = 1;
    word last = 0;
    EACH (each, *family) {
        if (each->settled || (each->test && each->test == last))
            continue;
        last = each->test;
        if (++more > shares && each->least_p <= RISK / shares)
            shares = more;
    }
    return shares;
}

double claims_settle(claim_family *family) {
    if (family->count)
        qsort(family->items, family->count, sizeof(claim), compare_claims);
    for (bool more = true; more;) {
        double needed = RISK / shares_needed(family, 0);
        more = false;
        EACH (each, *family)
            if (!each->settled && each->p <= needed)
                each->settled = more = true;
    }
    EACH (each, *family) {
        const char *key = each->settled ? "verdict" : "leaning";
        if (each->about && (each->settled || each->always_leans || each->p < SUGGESTIVE) &&
            (each->prevails || json_is_null(json_object_get(each->about, key))))
            json_object_set_new(each->about, key, json_string(each->verdict));
    }
    double needed = RISK / shares_needed(family, 1);
    array_free(*family);
    return needed;
}
