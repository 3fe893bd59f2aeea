/* What is asked of cohorts: `GET /cohorts`' parameters. */
#pragma once

#include "history/lists/list.h"

#define COHORT_PARAMETERS "by baseline candidate higher lower ignore since until forks"

enum {
    COHORT_KEYS_MAX = 8
};

typedef LIST(const char *) text_list;

typedef struct {
    arena home;
    text_list by;                     /* labels' keys */
    const char *baseline, *candidate; /* cohorts' values, or NULL */
    text_list higher, lower;          /* the figures that are better so */
    text_list ignore;                 /* those that the gate is to pass over */
    world_filter worlds;
    int64_t since_ms, until_ms; /* or NO_TIME */
    int64_t deadline_us;        /* as a finding_request's */
} cohort_query;

/* It borrows the parameters' texts. Free `out->home` whatever the outcome. */
status cohort_query_parse(database *db, parameter_list parameters, cohort_query *out, error *error);
