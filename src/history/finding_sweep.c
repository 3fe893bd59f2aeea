/* Looking at a session's evaluations at intervals, for conditions that last. */
#include "history/finding_search.h"

status finding_moment_at(finding_search *search, const finding_session *session, int64_t tick,
                         finding_moment *out, error *error) {
    rows found = database_rows(search->db, "finding_moment",
                               CELLS(int_cell(search->world), int_cell(session->number),
                                     int_cell(tick), int_cell(search->first_tick)));
    *out = (finding_moment){.asked_tick = tick};
    if (rows_next(&found))
        *out = (finding_moment){!rows_integer(&found, 0), rows_integer(&found, 1),
                                rows_integer(&found, 2), rows_integer(&found, 3), tick};
    return rows_end(&found, error);
}

static status test_at(const finding_sweep *sweep, int64_t tick, episode *out, bool *completed,
                      error *error) {
    finding_moment moment;
    TRY(finding_moment_at(sweep->search, sweep->subject.session, tick, &moment, error));
    *out = sweep->subject;
    out->count = 0;
    *completed = moment.completed;
    return moment.completed ? sweep->test(sweep, &moment, out, error) : STATUS_OK;
}

static bool same_condition(const episode *a, const episode *b) {
    return a->count == b->count && (!a->count || (a->kind == b->kind && a->reason == b->reason));
}

/* Moves `*high` back to the first tick on which the condition isn't as it was on `low`, and
 * `*after` with it. */
static status find_change(const finding_sweep *sweep, const episode *before, int64_t low,
                          int64_t *high, episode *after, error *error) {
    while (low + 1 < *high) {
        int64_t middle = low + (*high - low) / 2;
        episode seen;
        bool completed;
        TRY(test_at(sweep, middle, &seen, &completed, error));
        if (same_condition(before, &seen)) {
            low = middle;
        } else {
            *high = middle;
            *after = seen;
        }
    }
    return STATUS_OK;
}

/* While no batch's counts change, there is nothing new to see. */
static status next_look(const finding_sweep *sweep, int64_t tick, bool completed, int64_t to,
                        int64_t *out, error *error) {
    const finding_search *search = sweep->search;
    int64_t change = completed ? to : tick;
    if (completed)
        TRY(database_integer(search->db, "finding_next_change",
                             CELLS(int_cell(search->world),
                                   int_cell(sweep->subject.session->number), int_cell(tick)),
                             &change, error));
    *out = MIN(MAX(finding_tick_after(search, tick, sweep->step_us), change - 1), to);
    return STATUS_OK;
}

/* Parts of one kind that follow each other, and differ only in their reasons. */
typedef struct {
    episode longest; /* its count is 0 while there is none */
    int64_t start_tick;
} stretch;

/* `next` follows the part, and is NULL at the end of the sweep. */
static status end_part(const finding_sweep *sweep, stretch *whole, episode part,
                       const episode *next, error *error) {
    if (!part.count)
        return STATUS_OK;
    if (!whole->longest.count)
        *whole = (stretch){part, part.start_tick};
    if (part.end_tick - part.start_tick > whole->longest.end_tick - whole->longest.start_tick)
        whole->longest = part;
    if (next && next->count && next->kind == part.kind)
        return STATUS_OK;
    episode found = whole->longest;
    found.worst_tick = found.start_tick;
    found.start_tick = whole->start_tick;
    found.end_tick = part.end_tick;
    whole->longest.count = 0;
    return found.start_tick < found.end_tick ? sweep->found(sweep, found, error) : STATUS_OK;
}

status finding_sweep_run(const finding_sweep *sweep, int64_t from, int64_t to, error *error) {
    episode held, seen;
    stretch whole = {0};
    bool completed;
    TRY(test_at(sweep, from, &held, &completed, error));
    held.start_tick = from;
    for (int64_t tick = from, next; tick < to; tick = next) {
        TRY(next_look(sweep, tick, completed, to, &next, error));
        TRY(test_at(sweep, next, &seen, &completed, error));
        if (same_condition(&held, &seen))
            continue;
        TRY(find_change(sweep, &held, tick, &next, &seen, error));
        completed = false; /* it isn't known of the tick that was found */
        held.end_tick = seen.start_tick = next;
        TRY(end_part(sweep, &whole, held, &seen, error));
        held = seen;
    }
    held.end_tick = to;
    return end_part(sweep, &whole, held, NULL, error);
}
