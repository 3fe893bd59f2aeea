/* Looking at a session's evaluations at intervals, for conditions that last. */
#include "history/finding_search.h"

status finding_moment_at(finding_search *search, const finding_session *session, int64_t tick,
                         finding_moment *out, error *error) {
    rows found = database_rows(search->db, "finding_moment",
                               CELLS(int_cell(search->world), int_cell(session->number),
                                     int_cell(tick), int_cell(search->first_tick)));
    *out = (finding_moment){0};
    if (rows_next(&found))
        *out = (finding_moment){!rows_integer(&found, 0), rows_integer(&found, 1),
                                rows_integer(&found, 2), rows_integer(&found, 3)};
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
    return a->count == b->count && (!a->count || a->kind == b->kind);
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

status finding_sweep_run(const finding_sweep *sweep, int64_t from, int64_t to, error *error) {
    episode held, seen;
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
        if (held.count)
            sweep->found(sweep->search, held);
        held = seen;
    }
    held.end_tick = to;
    if (held.count && held.start_tick < to)
        sweep->found(sweep->search, held);
    return STATUS_OK;
}
