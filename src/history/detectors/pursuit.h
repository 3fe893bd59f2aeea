/* Whether a unit that has a command is getting anywhere. stalls.c reports those that aren't. */
#pragma once

#include "history/detectors/detectors.h"

enum {
    GOALS_REMEMBERED = 8,
    CRUMBS = 64,
};

/* An actor or a place that it has been sent to. */
typedef struct {
    word target; /* 0 for a place */
    point place;
    bool known, reached, abandoned;
    double best; /* the nearest that it has been; negative until it is next measured */
    int64_t pursued_us;
} goal;

/* One unit's. It outlasts its commands, so that changing between them earns nothing. */
typedef struct {
    goal goals[GOALS_REMEMBERED];
    struct {
        int64_t deed;
        int32_t goal; /* plus 1 */
        double start; /* the distance that it began at */
        bool revisit, improved, arrived;
    } attempt;
    int32_t doubt; /* arrivals that are still to come before known trips count again */
    int64_t held_us;
    enum {
        ERRAND_NONE,
        ERRAND_MAY_BEGIN,
        ERRAND_AWAY,
        ERRAND_BACK
    } errand;
    point crumbs[CRUMBS]; /* ground that it has covered since it last arrived or had an effect */
    uint32_t crumb_count;
} pursuit;

typedef enum {
    STEP_RESTS, /* nothing is expected of it */
    STEP_HOLDS, /* it is in place, but that doesn't count yet */
    STEP_TRIES,
    STEP_GAINS, /* ground, or its place */
    STEP_WORKS, /* it has had an effect */
} step_kind;

typedef struct {
    step_kind kind;
    const figure *target; /* or NULL */
    bool has_goal, claimed;
    point place;
    double distance;
    bool close; /* enough to work on its goal */
    bool goal_moves;
    bool returned; /* to a goal that it had left */
} step;

/* What the unit has done on this tick. */
step pursuit_follow(inspector *inspector, pursuit *own, figure *unit);
/* What it counts for that its command is succeeding. */
step pursuit_succeed(inspector *inspector, pursuit *own, figure *unit);
