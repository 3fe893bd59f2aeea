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

/* A match: one piece of evidence. It is several worlds where those aren't independent. */
typedef struct {
    word key; /* a summary's `match` */
    int64_t seed;
    word name;
    ARRAY(json_t *) labels; /* each world's */
    int64_t unfinished;
    bool whole; /* some world of it was read from tick 0, so a problem that it lacks wasn't there */
    double hours;
    activity activity;
    uint32_t place; /* among its cohort's, by seed */
} cohort_member;

/* Totals, over a member's worlds. */
typedef struct {
    const cohort_member *member;
    double value; /* of an outcome, or of a problem's harm */
    double count; /* worlds that have the outcome, or episodes of the problem */
} reading;

/* One outcome or one problem, in those of a cohort's worlds that have it. */
typedef struct {
    word key;
    ARRAY(reading) readings; /* one for each member that has it */
    word members;            /* the same for two that have the same */
    const char *missing;     /* why some world lacks an outcome */
    double total;
    int64_t worst_harm; /* a problem's worst moment, for problem_moment_row */
    buffer worst;
} series;

typedef struct {
    word key;
    const char *value; /* its labels' values, with commas */
    records members;   /* of cohort_member */
    int64_t worlds, whole_members;
    word seeds; /* the same for two that have the same seeds; 0 if it has one twice */
    records outcomes, problems; /* of series */
} cohort;

typedef struct {
    word key;
    const char *name;
    better_way better;
    bool disputed; /* worlds say both ways */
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

static inline uint32_t cohort_size(const cohort *own) {
    return own->members.all.count;
}
