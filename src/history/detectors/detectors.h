/* The detectors, one for each thing that is watched. docs/findings.md gives their rules. */
#pragma once

#include "history/inspection/detector.h"

#include <inttypes.h>

enum {
    PAUSE_S = 5,         /* a unit that has no command for no longer than this is still trying */
    NAMES_LAST_S = 3600, /* for which a session's name is remembered once none has it */
};

extern const detector stall_detector, flip_flop_detector, restart_detector, rejection_detector,
    override_detector, queue_detector, idleness_detector, neglect_detector, starved_batch_detector,
    crowd_detector, corpse_detector, overkill_detector, stack_detector, claim_detector,
    deferral_detector, failure_detector, part_detector, misspelling_detector;

#define NOTES(stream) (1U << (stream))

/* How long work may show nothing. */
static inline int64_t stall_us(const inspector *inspector) {
    return threshold(inspector, FINDING_STUCK_COMMAND, 0);
}

static inline int64_t episode_us(const episode *found) {
    return found->end.us - found->start.us;
}

static inline double episode_seconds(const episode *found) {
    return seconds_between(found->start, found->end);
}

static inline const char *unit_text(const inspector *inspector, const episode *found) {
    return text_or(inspector, found->unit, "a unit");
}

/* For a record whose key is an actor's id. */
static inline bool actor_is_gone(inspector *inspector, void *record) {
    const figure *actor = figure_of(inspector, *(const word *)record);
    return !actor || actor->seen_tick < now(inspector).tick;
}

static inline bool session_runs(const inspector *inspector, int64_t number) {
    const session_view *session = session_of(inspector, number);
    return session && session->running;
}

/* Whether a unit's command is aimed at someone dead, though it is for the living. */
bool is_wasted_on_the_dead(inspector *inspector, const figure *unit);
