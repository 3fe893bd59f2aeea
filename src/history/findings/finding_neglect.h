/* Between finding_neglect.c, which finds the suspects, and finding_causes.c, which judges them. */
#pragma once

#include "history/findings/finding_search.h"
#include "history/why/why_cause.h"

/* Ticks in which a living actor ran no command, or had none aimed at it. For starvation, a
 * session's command with no actor for a target counts as none. */
typedef struct {
    int64_t from, to;
} lull;

static inline evaluation_key neglect_key(const finding_session *session,
                                         const finding_moment *moment) {
    return (evaluation_key){session->id, session->number, moment->tick, moment->cut_tick};
}

/* What one detector's judgements share. */
typedef struct {
    finding_search *search;
    finding_id kind;
    int64_t shortest_us;
    cause_reader causes;
} neglect_case;

/* Reports the parts of a lull that were the session's fault, and lasted long enough. */
status neglect_judge(neglect_case *subject, const finding_session *session, const name *id,
                     lull during, error *error);
