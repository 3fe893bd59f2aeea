/* A cohort's figures as JSON, each beside the baseline's. */
#pragma once

#include "history/cohorts/claims.h"
#include "history/cohorts/cohort_set.h"

/* It starts as {0} but for its set. */
typedef struct {
    const cohort_set *set;
    claim_family gated, others;
    ARRAY(observation) own, baseline;
} figure_maker;

typedef struct figure {
    /* Fills in each member's observation, at its `place`. They start as 0. */
    void (*observe)(const struct figure *figure, const cohort *of, observation *out);
    figure_scale scale;
    word key; /* these three are for `observe` */
    const char *label, *value;
    better_way better;
    claim_family *family; /* that judges its difference; or NULL if nothing is to be claimed */
} figure;

/* A `figure_reply`. */
json_t *figure_describe(figure_maker *maker, const figure *figure, const cohort *of);
/* Which way a change went: better or worse if that is known, and else higher or lower. */
const char *figure_direction(double change, better_way better);
void figure_maker_free(figure_maker *maker);

/* The `problems` and `problem_count` of a `cohort_reply`. */
json_t *cohort_problems(figure_maker *maker, const cohort *of);
