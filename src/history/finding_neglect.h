/* Between finding_neglect.c, which finds the suspects, and finding_causes.c, which judges them. */
#pragma once

#include "history/finding_search.h"

/* Ticks in which a living actor ran no command, or had none aimed at it. For starvation, a
 * session's command with no actor for a target counts as none. */
typedef struct {
    int64_t from, to;
} lull;

/* A pool's members, or just the entries of one actor: its id, then its position. */
rows neglect_pool_at(const finding_search *search, const finding_session *session,
                     const finding_moment *moment, bool of_units, const name *only);

/* Reports the parts of a lull that were the session's fault, and lasted long enough. */
status neglect_judge(finding_search *search, const finding_session *session, finding_id kind,
                     const name *id, lull during, int64_t shortest_us, error *error);
