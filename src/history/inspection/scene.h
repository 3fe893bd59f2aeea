/* What detectors see: a world as it stands on the tick that is being inspected.
 *
 * All of it is stored between ticks as plain bytes, so nothing here or in a detector's records may
 * be a pointer. Texts are `word`s. Lengths are thousandths, and times microseconds. */
#pragma once

#include "engine/command/executor.h"
#include "history/inspection/records.h"

#define SECONDS_US(count) ((int64_t)(count)*TIME_SCALE)
#define LONG_AGO (INT64_MIN / 4)

typedef struct {
    int64_t tick, us;
} moment;

static inline double seconds_between(moment from, moment to) {
    return (double)(to.us - from.us) / TIME_SCALE;
}

/* The session, and the batch of it, that something came from. All 0 for none. */
typedef struct {
    int64_t session_number, session_id;
    word session, batch;
    int64_t batch_number, traits;
} origin;

/* What a batch has. */
enum {
    HAS_TERMS = 1,
    HAS_WHERE = 2,
    HAS_BUDGET = 4,
    HAS_LIMIT = 8
};

/* A condition that ruled out the pair that a unit was on. */
typedef struct {
    int64_t tick;
    word condition, setting;
} barring;

/* What one variant of a command is for. */
typedef struct {
    word key;
    executor_ways ways;
    bool external;
    bool opaque; /* the game or a plug-in runs it, so its purpose must be guessed */
    bool passive, placed, for_the_dead;
    bool holds_declared;
    int64_t range;
    word target_attribute, unit_attribute; /* that it declares to be its progress */
    int64_t patience_us;                   /* likewise */
} profile;

/* What a command has been seen to do in this world. */
typedef struct {
    word key;
    bool succeeds, takes_effect, used_on_living;
    int64_t patience_us; /* the longest that it has worked unseen, and then had something to show */
    int64_t lone_stroke; /* the most that one unit alone took off an attribute at once */
} reputation;

/* A running command. */
typedef struct {
    int64_t number; /* 0 for none */
    origin from;
    moment start; /* one from before the first tick has its own tick, and the first's time */
    word command, target;
    word aim; /* its target, or else its place; or 0 */
    int64_t variant;
    point place;
    attitude attitude; /* of the unit to the target, as it began */
    profile profile;
} deed;

typedef struct {
    moment at;
    word command, target;
    bool external, succeeded, manual_replaced;
} ending;

/* Whose work on an actor is counted together. */
typedef enum {
    BY_FRIENDS,
    BY_OTHERS,
    BY_ITSELF,
    WORKERS
} workers;

static inline workers deed_side(const deed *work) {
    return work->attitude == MUSTER_FRIENDLY ? BY_FRIENDS : BY_OTHERS;
}

/* How an actor moves, measured about once a second so that jitter cancels out. */
typedef struct {
    point anchor, earlier; /* where it was at the last two measurements */
    double path;           /* since the last */
    double step;           /* how far it got between those two */
    double stride;         /* the longest step that it has made twice running */
    bool moving;           /* on purpose, in that step */
    int64_t travelled_us;  /* when it last went somewhere, or LONG_AGO */
} gait;

/* The work that units do on one actor. */
typedef struct {
    int64_t since;   /* the tick on which this spell of it began */
    moment last;     /* on which some unit was within reach */
    moment affected; /* on which an attribute last went past the spell's range */
    int32_t changes; /* ticks of the spell on which an attribute changed */
} spell;

typedef struct {
    word id;
    int64_t number;
    moment born;
    int64_t seen_tick, died_tick; /* it is gone if it wasn't seen on this tick */
    point position;
    uint64_t fingerprint; /* of its attributes */
    word team, tags;
    bool dead;
    uint32_t attributes; /* how many it has */
    gait gait;

    /* As a unit. */
    deed deed;
    double distance; /* to its target */
    bool in_reach;
    bool has_choice;    /* when it was last selected, another actor was a candidate too */
    bool posted;        /* it is where a command that doesn't end by itself wants it */
    origin assigned;    /* its latest assignment's */
    moment progress;    /* its latest */
    int64_t nearer_us;  /* when it last got nearer its goal */
    int64_t looping_us; /* when a flip_flop or a restart_loop last accounted for it */
    int64_t token_until, claim;
    point claim_place;
    ending ended; /* its last command */
    barring barred;

    /* As a target. */
    spell worked[WORKERS];
    moment changed;    /* some attribute, other than a clock */
    double nearest[2]; /* of the units aimed at it, on even and on odd ticks */
    int64_t nearest_tick;
    int32_t attendants; /* within reach on this tick */
    int32_t arrivals;   /* those that aren't still on their way */
    word attendant;     /* one of them */
    int64_t blow[2];    /* the attribute that last fell, before and after */
} figure;

/* An actor or a place that commands are aimed at. */
typedef struct {
    word key;
    int32_t units, most_units, sides[WORKERS];
    int64_t released_tick, served; /* when one last left; how many have succeeded */
    moment progress;               /* the last that any made toward it */
    word progress_by;
    int64_t awaited_tick; /* when a unit last stood idle for want of room on it */
} aim;

typedef struct {
    word key; /* its number */
    origin from;
    bool running;
    bool deferred;                 /* its last evaluation was */
    int64_t evaluated_tick, units; /* of its last completed one */
    int64_t setup_tick, end_tick;
    int64_t setups;  /* how many it has had */
    uint64_t capped; /* as in a cause_source */
    /* A bit for each batch: that has target filters; that asks for focus. */
    uint64_t picky, focused;
    bool filters_only_by_role;
} session_view;

typedef struct {
    word key; /* of its session's number and its name; or for a condition, of that and its name */
    int64_t number, retry_after, session, traits;
    int64_t setup; /* the last of its session's that had it */
} batch_view;
