/* Looking at a session's evaluations at intervals, for conditions that last. */
#include "history/findings/finding_search.h"

status finding_moment_at(finding_search *search, const finding_session *session, int64_t tick,
                         finding_moment *out, error *error) {
    rows found = database_rows(search->db, "finding_moment",
                               CELLS(int_cell(search->world), int_cell(session->number),
                                     int_cell(tick), int_cell(search->first_tick)));
    *out = (finding_moment){.asked_tick = tick};
    if (rows_next(&found))
        *out = (finding_moment){!rows_integer(&found, "deferred"), rows_integer(&found, "tick"),
                                rows_integer(&found, "cut_tick"), rows_integer(&found, "selected"),
                                tick};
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
    return a->count == b->count &&
           (!a->count || (a->kind == b->kind && a->reason == b->reason && a->target == b->target &&
                          a->batch == b->batch && a->hint == b->hint && a->harm == b->harm));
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

/* While no batch's counts change, nothing begins or ends. `settled` says that nothing else can. */
static status next_look(const finding_sweep *sweep, int64_t tick, bool settled, int64_t to,
                        int64_t *out, error *error) {
    const finding_search *search = sweep->search;
    int64_t change = settled ? to : tick;
    if (settled)
        TRY(database_integer(search->db, "finding_next_change",
                             CELLS(int_cell(search->world),
                                   int_cell(sweep->subject.session->number), int_cell(tick)),
                             &change, error));
    *out = MIN(MAX(finding_tick_after(search, tick, sweep->step_us), change - 1), to);
    return STATUS_OK;
}

/* The parts of a stretch in which the test saw one thing. */
typedef struct {
    episode longest;
    int64_t time_us; /* of them all */
} share;

/* Parts of one kind that follow each other. */
typedef struct {
    ARRAY(share) shares;
    int64_t start_tick;
} stretch;

static void add_part(const finding_search *search, stretch *whole, episode part) {
    if (!whole->shares.count)
        whole->start_tick = part.start_tick;
    uint32_t i = 0;
    while (i < whole->shares.count && !same_condition(&whole->shares.items[i].longest, &part))
        i++;
    if (i == whole->shares.count)
        array_push(whole->shares, (share){part});
    share *own = &whole->shares.items[i];
    own->time_us += finding_time_us(search, part.start_tick, part.end_tick);
    if (part.end_tick - part.start_tick > own->longest.end_tick - own->longest.start_tick)
        own->longest = part;
}

/* `next` follows the part, and is NULL at the end of the sweep. */
static status end_part(const finding_sweep *sweep, stretch *whole, episode part,
                       const episode *next, error *error) {
    if (!part.count)
        return STATUS_OK;
    add_part(sweep->search, whole, part);
    if (next && next->count && next->kind == part.kind)
        return STATUS_OK;
    const share *most = whole->shares.items;
    EACH (each, whole->shares)
        most = each->time_us > most->time_us ? each : most;
    episode found = most->longest;
    found.worst_tick = found.start_tick;
    found.start_tick = whole->start_tick;
    found.end_tick = part.end_tick;
    if (most->time_us < finding_time_us(sweep->search, found.start_tick, found.end_tick))
        found.partial_us = most->time_us;
    whole->shares.count = 0;
    return found.start_tick < found.end_tick ? sweep->found(sweep, found, error) : STATUS_OK;
}

static status sweep_ticks(const finding_sweep *sweep, stretch *whole, int64_t from, int64_t to,
                          error *error) {
    episode held, seen;
    bool completed;
    TRY(test_at(sweep, from, &held, &completed, error));
    held.start_tick = from;
    for (int64_t tick = from, next; tick < to; tick = next) {
        /* A target that the test chose can give way to another while the counts stay. */
        bool settled = completed && !(held.count && held.target != sweep->subject.target);
        TRY(next_look(sweep, tick, settled, to, &next, error));
        TRY(test_at(sweep, next, &seen, &completed, error));
        if (same_condition(&held, &seen))
            continue;
        TRY(find_change(sweep, &held, tick, &next, &seen, error));
        completed = false; /* it isn't known of the tick that was found */
        held.end_tick = seen.start_tick = next;
        TRY(end_part(sweep, whole, held, &seen, error));
        held = seen;
    }
    held.end_tick = to;
    return end_part(sweep, whole, held, NULL, error);
}

status finding_sweep_run(const finding_sweep *sweep, int64_t from, int64_t to, error *error) {
    stretch whole = {0};
    status status = sweep_ticks(sweep, &whole, from, to, error);
    array_free(whole.shares);
    return status;
}
