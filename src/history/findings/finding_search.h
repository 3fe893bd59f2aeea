/* What the detectors share: one world's clock and sessions, and the grouping of episodes.
 *
 * An episode is one unbroken stretch of trouble. Ticks are clamped to those that the world has, so
 * a row that began before first_tick, or is still open, needs no special case. */
#pragma once

#include "engine/assign/capacity.h"
#include "history/common/finding.h"
#include "history/findings/finding_table.h"
#include "store/codecs/pair_reader.h"

static inline int64_t name_key(const name *name) {
    return name ? (int64_t)name->number : -1;
}

typedef struct {
    int64_t number, id, start_tick, end_tick;
    const name *name;
    bool inherited; /* a session of its name began before first_tick */
} finding_session;

typedef struct {
    finding_id kind;
    const finding_session *session; /* or NULL */
    const name *unit, *target, *batch, *command, *reason;
    int64_t variety[2]; /* with the kind, the session's name and the unit, decides its row */
    int64_t count, start_tick, end_tick;
    int64_t worst_tick; /* the start, if it is before that */
    int64_t
        partial_us;   /* from a sweep: for how long it was as described, if not throughout; or 0 */
    double harm;      /* unit-seconds */
    const char *hint; /* static; NULL for the kind's */
} episode;

typedef struct {
    episode worst;
    char *summary; /* of the worst */
    int64_t count, episodes, start_tick, end_tick, time_us;
    double harm;
} finding_group;

typedef struct finding_search {
    database *db;
    const finding_request *request;
    int64_t world, first_tick, last_tick;
    int64_t diverged_tick;   /* from which a recorded game may not have heard its orders */
    int64_t recording;       /* the world that a fork came from at first, if it is here; or 0 */
    ARRAY(int64_t) times_us; /* of each tick from the first */
    int64_t longest_step_us; /* at least 1 */
    ARRAY(finding_session) sessions; /* by number */
    names names;
    finding_table groups;
    pair_reader pairs;
} finding_search;

/* Close it whatever the outcome. */
status finding_open(finding_search *search, database *db, const finding_request *request,
                    error *error);
void finding_close(finding_search *search);

/* The rows of a pass over the ticks that are judged. `actor` is the one wanted, or NULL, and
 * `fewest_ticks` is for the queries that look for long rows. */
rows finding_pass(const finding_search *search, const char *query, const char *actor,
                  int64_t fewest_ticks);

/* A field that the request filters on and the kind never fills, or NULL. */
const char *finding_missing_field(const finding_request *request, finding_id kind);
/* Whether the request could match a row of that kind, or of that session. */
bool finding_wanted(const finding_search *search, finding_id kind);
bool finding_session_wanted(const finding_search *search, const finding_session *session);
int64_t finding_threshold_of(const finding_search *search, finding_id kind, const char *threshold);

/* The session of that number, or NULL. */
const finding_session *finding_session_of(const finding_search *search, int64_t number);
/* A column of the current row as a name, which lives as long as the search; or NULL. */
const name *finding_name(finding_search *search, const rows *found, const char *column);
/* A column that holds the tick on which something ended: the last tick, if it hasn't. */
int64_t finding_end(const finding_search *search, const rows *found, const char *column);

/* The simulated time from one tick to another. */
int64_t finding_time_us(const finding_search *search, int64_t from, int64_t to);
double finding_seconds(const finding_search *search, int64_t from, int64_t to);
/* The last tick within that time of another, but at least the next. */
int64_t finding_tick_after(const finding_search *search, int64_t tick, int64_t time_us);

/* Adds an episode to its row, if it passes the request's filters. The format is its summary. */
__attribute__((format(printf, 3, 4))) void finding_report(finding_search *search, episode found,
                                                          const char *format, ...);

/* A session's last evaluation at or before a tick. */
typedef struct {
    bool completed;         /* false too if there is none */
    int64_t tick, cut_tick; /* its spans began between the second and the first */
    int64_t selected;
    int64_t asked_tick;
} finding_moment;

status finding_moment_at(finding_search *search, const finding_session *session, int64_t tick,
                         finding_moment *out, error *error);

/* Finds the stretches in which a condition held, by testing it at intervals and halving the
 * interval in which it changed. `test` fills in what it can of an episode whose session is set, and
 * gives it a count of 1 if the condition holds. Episodes of different kinds are different
 * conditions. `found` gets each stretch with its ticks. Where what the test saw changed within one,
 * it is as it was for the most time, and `worst_tick` began the longest part that was so. */
typedef struct finding_sweep {
    finding_search *search;
    episode subject;
    int64_t step_us;
    status (*test)(const struct finding_sweep *sweep, const finding_moment *moment, episode *out,
                   error *error);
    status (*found)(const struct finding_sweep *sweep, episode stretch, error *error);
    void *context; /* for those two */
} finding_sweep;

status finding_sweep_run(const finding_sweep *sweep, int64_t from, int64_t to, error *error);

/* Whether a target's bucket had room when its batch began. */
static inline bool finding_has_room(const target_column *target) {
    return target->limit == LIMIT_UNLIMITED || target->held + target->taken < target->limit;
}

/* The detectors. */
status detect_flip_flops(finding_search *search, error *error);
status detect_restart_loops(finding_search *search, error *error);
status detect_rejections(finding_search *search, error *error);
status detect_overrides(finding_search *search, error *error);
status detect_idle_units(finding_search *search, error *error);
status detect_starved_units(finding_search *search, error *error);
status detect_ignored_targets(finding_search *search, error *error);
status detect_crowding(finding_search *search, error *error);
status detect_stuck_commands(finding_search *search, error *error);
status detect_held_claims(finding_search *search, error *error);
status detect_deferrals(finding_search *search, error *error);
status detect_failed_sessions(finding_search *search, error *error);
status detect_empty_sources(finding_search *search, error *error);
status detect_dead_batches(finding_search *search, error *error);
