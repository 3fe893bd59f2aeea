/* The tick that was asked about, beside the evaluation that answers for it. */
#pragma once

#include "engine/state/session_state.h"
#include "history/why/why_parts.h"

/* An actor on the tick, and at the evaluation. Either is NULL if it wasn't there. */
typedef struct {
    const char *id;
    side side;
    json_t *now, *then;
} subject_state;

typedef struct {
    inquiry *at;
    subject_state actors[SIDES]; /* the target has no id unless it is an actor */
    const cause *seen;           /* whose evaluation is `then`; NULL if there was none */
    json_t *command;             /* the unit's latest, or NULL */
    json_t *queue;
    bool running, targeted;
    const char *changes; /* since the evaluation, in words; or NULL */
    bool lapsed;         /* they have done away with its cause */
    bool settled;        /* the answer is about the tick itself, and nothing takes it over */
} present;

/* why_present.c. Read it before the cause is told, as it sets the inquiry's `stale`. */
status why_read_present(inquiry *at, present *out, error *error);
status why_tell_present(present *moment, error *error);

/* why_changes.c */

/* Fills in `now` and `then`. */
status why_read_subject(const present *moment, subject_state *actor, error *error);
/* Fills in `changes` and `lapsed`. */
status why_find_changes(present *moment, error *error);
/* Adds to them. Of a lapse and anything else, only the lapse is told. */
void why_note_change(present *moment, bool lapses, const char *change);
/* With no pair, it has no command and no reason. */
ruling why_ruling_of_cause(const inquiry *at);
/* Whether two objects differ at a key, which either may lack. */
bool why_differs(const json_t *a, const json_t *b, const char *key);

/* why_rules.c: notes the changes to rules, and to what they read of these actors. */
status why_compare_rules(present *moment, const subject_state actors[SIDES], error *error);
