/* Between idle_causes.c, which says what each evaluation did to a unit, and idleness.c, which
 * follows how long that lasts. */
#pragma once

#include "history/detectors/detectors.h"

typedef enum {
    FAULT_NONE,
    FAULT_FILTERED,
    FAULT_VERDICT, /* or a candidate that the allocator passed over, if the verdict is ok */
    FAULT_OWN_ROOM,
    FAULT_SHARED_ROOM,
    FAULT_OTHERS_ROOM,
} fault_kind;

/* Why a unit has nothing to do. It is compared as bytes, so it has no padding. */
typedef struct {
    origin from;
    word target;
    int32_t kind, verdict;
    int32_t fallback; /* a later batch gave it a command that isn't aimed at an actor */
    int32_t by_design;
    int64_t by_budget; /* it was a met need that left no room */
} fault;

static inline bool fault_is_of_room(const fault *given) {
    return given->kind >= FAULT_OWN_ROOM;
}

/* How far a unit got in one session's last evaluation. */
typedef struct {
    int64_t session, tick, order;
    progress progress;
    bool most_wait; /* so did most of the session's units */
    fault fault;
    moment lapsed; /* since when the fault hasn't been true; its tick is 0 until then */
} stance;

typedef void stance_taker(inspector *, records *, word unit, const stance *);

/* Gives the stance of each unit in an evaluation's pool. */
status stances_find(inspector *inspector, records *units, const evaluation_view *evaluation,
                    stance_taker *take, error *error);
