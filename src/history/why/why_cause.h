/* How far a unit got in the evaluations that stood on a tick, and what stopped it. Why puts a cause
 * into words, and findings judge whether it is a fault. Both get it here, so they agree. */
#pragma once

#include "engine/assign/plan.h"
#include "engine/state/session_state.h"
#include "history/why/why.h"
#include "store/codecs/pair_reader.h"

/* From least to most telling. */
typedef enum {
    GOT_NO_SESSION,
    GOT_NOT_IN_POOL,
    GOT_DROPPED,
    GOT_NO_TARGET_IN_POOL,
    GOT_CLAIMED_ANYWAY, /* in a batch that wouldn't have had the target */
    GOT_UNIT_FILTERED,
    GOT_TARGET_FILTERED,
    GOT_NO_COMMAND,
    GOT_NO_TARGETS,  /* a healer has no command for the attack batch, and only waits for its own */
    GOT_WRONG_BATCH, /* a verdict that says that this batch isn't for such pairs */
    GOT_CLAIMED,
    GOT_VERDICT,
    GOT_DEFERRED,
    GOT_SCORED,    /* but not enough, or it is cooling down */
    GOT_FULL,      /* a candidate whose target had no room */
    GOT_OUTSCORED, /* one whose target had */
    GOT_ASSIGNED,
} progress;

/* One evaluation of a session. */
typedef struct {
    int64_t session_id, session_number;
    int64_t tick, cut_tick; /* its spans began between the second and the first */
} evaluation_key;

/* A pair of the unit's. Its names last until the reader reads again. */
typedef struct {
    uint32_t batch, column; /* the column is NO_INDEX if the unit never had such a pair */
    verdict verdict;
    const name *batch_name, *target;
    bool blocked;                          /* or it needs nothing */
    bool by_budget;                        /* its need was met, by the end of the batch */
    bool held_by_others, filled_by_others; /* other sessions had some of its room; all of it */
} cause_pair;

typedef struct {
    evaluation_key from;   /* the session's last completed evaluation; its tick is -1 with none */
    int64_t deferred_tick; /* of a later one that was put off, or -1 */
    progress progress;
    int64_t order;     /* the higher wins a tie */
    uint32_t position; /* the unit's, in its pool */
    bool busy;         /* it came of the unit's having another command */
    cause_pair pair;
    /* For a unit that was assigned no actor: its best pair in an earlier batch, if other sessions
     * held all the room there. Its batch is NO_INDEX otherwise. */
    cause_pair denied;
} cause;

/* Set `pairs`, and leave the rest zero. */
typedef struct {
    pair_reader *pairs;
    int32_t grid; /* 0 until it is needed */
    arena arena;
} cause_reader;

typedef struct {
    ARRAY(cause) sessions; /* one for each that was running and had evaluated, in start order */
    cause best;            /* without names */
    json_t *targets;       /* the pool of its evaluation, if ranking read that */
    bool cut_off;          /* some session's last evaluation is before the world's first tick */
} causes;

/* An evaluation whose tables have been read whole. Set the first four. */
typedef struct {
    cause_reader *reader;
    evaluation_key from;
    pair_tables tables;
    uint64_t capped; /* a bit for each batch whose allocator may leave a unit and room unused */
    json_t *targets; /* read if they are needed; release them afterwards */
    uint32_t *buckets;
} cause_source;

/* The cause for the unit at a position in the pool, with no target asked about. */
status cause_of_member(cause_source *source, uint32_t position, cause *out, error *error);
/* The causes in every session that ran on the question's tick. Free them in any case. */
status causes_read(cause_reader *reader, const why_question *question, causes *out, error *error);
void causes_free(causes *found);

/* An actor's number, profile and `dead` on a tick, or NULL if it wasn't there. */
status why_read_actor(const cause_reader *reader, const char *id, int64_t tick, json_t **out,
                      error *error);
