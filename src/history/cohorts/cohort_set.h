/* Worlds' summaries, sorted into cohorts by their labels. */
#pragma once

#include "history/cohorts/cohort_query.h"
#include "history/cohorts/estimate.h"
#include "history/findings/summary.h"

#define SWEEP_LABEL "sweep"
#define HOUR_US 3.6e9

enum {
    COHORTS_MAX = 200
};

typedef struct {
    int64_t world, seed;
    json_t *labels;
    double hours;
    activity activity;
    uint32_t place; /* among its cohort's, by seed */
} cohort_member;

typedef struct {
    uint32_t member;
    double value;    /* an outcome, or a problem's harm */
    double episodes; /* a problem's */
} reading;

/* One outcome or one problem, in those of a cohort's worlds that have it. */
typedef struct {
    word key;
    ARRAY(reading) readings;
    word worlds; /* the same for two that are in the same worlds */
    double total;
    int64_t worst_harm; /* a problem's worst moment, for problem_moment_row */
    buffer worst;
} series;

typedef struct {
    word key;
    const char *value; /* its labels' values, with commas */
    ARRAY(cohort_member) members;
    int64_t unfinished;
    int64_t repeats; /* worlds that are left out for being the same as a later one */
    word seeds;      /* the same for two that have the same seeds; 0 if it has one twice */
    records outcomes, problems; /* of series */
} cohort;

typedef struct {
    word key;
    const char *name;
    better_way better;
    bool has_value;
    bool is_number; /* some value isn't 0 or 1 */
} outcome_kind;

typedef struct {
    const cohort_query *query;
    arena home;
    records cohorts; /* by their first worlds */
    const cohort *baseline;
    records outcomes;   /* of outcome_kind */
    int64_t unlabelled; /* worlds that would have counted if they had the labels */
    json_t *unread;     /* as a problem_set's */
} cohort_set;

/* Call it outside a transaction, and free the set whatever the outcome. It has at least one cohort.
 */
status cohort_set_read(database *db, const cohort_query *query, cohort_set *out, error *error);
void cohort_set_free(cohort_set *set);

/* Whether a cohort's worlds pair off with the baseline's. */
static inline bool cohort_is_paired(const cohort_set *set, const cohort *own) {
    return own != set->baseline && own->seeds && own->seeds == set->baseline->seeds;
}
