/* Trouble with a whole session or a part of its setup: deferred_streak, session_failed,
 * empty_source and dead_batch. */
#include "history/findings/finding_search.h"

#include <inttypes.h>

static rows rows_so_far(const finding_search *search, const char *query) {
    return database_rows(search->db, query,
                         CELLS(int_cell(search->world), int_cell(search->last_tick)));
}

/* Sets the harm of a session's standing still: its time, for each unit that the session last had.
 */
static status weigh_stoppage(const finding_search *search, episode *stopped, error *error) {
    int64_t units = 0;
    TRY(database_integer(search->db, "finding_last_units",
                         CELLS(int_cell(search->world), int_cell(stopped->session->number),
                               int_cell(stopped->start_tick), int_cell(search->first_tick)),
                         &units, error));
    stopped->harm =
        (double)MAX(units, 1) * finding_seconds(search, stopped->start_tick, stopped->end_tick);
    return STATUS_OK;
}

static bool lasted(const finding_search *search, const episode *found) {
    return finding_time_us(search, found->start_tick, found->end_tick) >=
           finding_threshold_of(search, found->kind, "seconds");
}

typedef struct {
    episode streak;
    int64_t replan_count;
} deferral;

static status end_deferrals(finding_search *search, episode *streak, error *error) {
    if (streak->count && lasted(search, streak)) {
        TRY(weigh_stoppage(search, streak, error));
        finding_report(search, *streak, "%s was deferred %" PRId64 " times running, for %.1f s",
                       streak->session->name->text, streak->count,
                       finding_seconds(search, streak->start_tick, streak->end_tick));
    }
    streak->count = 0;
    return STATUS_OK;
}

status detect_deferrals(finding_search *search, error *error) {
    finding_table sessions = {0};
    status status = STATUS_OK;
    rows found = finding_pass(search, "finding_deferrals", NULL, 0);
    while (!status && rows_next(&found)) {
        const finding_session *session =
            finding_session_of(search, rows_integer(&found, "session"));
        if (!session)
            continue;
        deferral *held = RECORD_OF(&sessions, deferral, session->number);
        if (held->replan_count !=
            rows_integer(&found, "replan_count")) /* one has completed since */
            status = end_deferrals(search, &held->streak, error);
        if (!held->streak.count)
            held->streak = (episode){FINDING_DEFERRED_STREAK, session,
                                     .start_tick = rows_integer(&found, "tick")};
        held->streak.count++;
        held->streak.end_tick = rows_integer(&found, "tick");
        held->replan_count = rows_integer(&found, "replan_count");
    }
    status = rows_end_after(&found, status, error);
    for (uint32_t i = 0; !status && i < sessions.all.count; i++)
        status = end_deferrals(search, &((deferral *)sessions.all.items[i])->streak, error);
    finding_table_free(&sessions);
    return status;
}

static status report_failure(finding_search *search, const rows *found, error *error) {
    episode failure = {FINDING_SESSION_FAILED,
                       finding_session_of(search, rows_integer(found, "seq")),
                       .reason = finding_name(search, found, "reason"),
                       .count = 1,
                       .start_tick = rows_integer(found, "end_tick"),
                       .end_tick = finding_end(search, found, "restart")};
    bool mended_before = rows_cell(found, "restart").kind && failure.end_tick <= search->first_tick;
    if (mended_before || !failure.session || !failure.reason || !lasted(search, &failure))
        return STATUS_OK;
    failure.variety[0] = name_key(failure.reason);
    if (text_equal(failure.reason->text, "context_lost"))
        failure.hint = "Start it with `squad` in place of `context`, so that it outlives its "
                       "leader. If the end was meant, stop the session first.";
    TRY(weigh_stoppage(search, &failure, error));
    finding_report(search, failure, "%s failed as %s, and %s %.1f s", failure.session->name->text,
                   failure.reason->text,
                   rows_cell(found, "restart").kind ? "was started again after"
                                                    : "has not run since, for",
                   finding_seconds(search, failure.start_tick, failure.end_tick));
    return STATUS_OK;
}

status detect_failed_sessions(finding_search *search, error *error) {
    status status = STATUS_OK;
    rows found = rows_so_far(search, "finding_failures");
    while (!status && rows_next(&found))
        status = report_failure(search, &found, error);
    return rows_end_after(&found, status, error);
}

/* A source or a batch, over every session of one name. */
typedef struct {
    episode unused;
    const name *label;
    bool worked;
    int64_t faulty_us;
} part;

/* A search for parts that never worked. For each part in each span, the query gives its label,
 * whether it worked, its fault if it has one, and the span's ticks. */
typedef struct {
    finding_search *search;
    finding_id kind;
    const char *query;
    finding_table parts;
    int64_t unproven; /* of the current setup's parts */
} audit;

static part *part_of(audit *auditor, const finding_session *session, const rows *found) {
    const name *label = finding_name(auditor->search, found, "part");
    part *known = RECORD_OF(&auditor->parts, part, name_key(session->name), name_key(label));
    known->label = label;
    return known;
}

static void weigh_span(audit *auditor, const finding_session *session, const rows *found,
                       int64_t from, int64_t to) {
    finding_search *search = auditor->search;
    int64_t tick = MAX(rows_integer(found, "tick"), from),
            until = MIN(finding_end(search, found, "until"), to);
    part *known = part_of(auditor, session, found);
    if (known->worked || until < tick || (until == tick && rows_integer(found, "tick") < from))
        return;
    known->worked = rows_integer(found, "worked");
    auditor->unproven -= known->worked;
    const name *fault = finding_name(search, found, "reason");
    if (known->worked || !fault || !finding_session_wanted(search, session))
        return;
    if (!known->unused.count)
        known->unused =
            (episode){auditor->kind,
                      session,
                      .batch = auditor->kind == FINDING_DEAD_BATCH ? known->label : NULL,
                      .reason = fault,
                      .variety = {name_key(known->label)},
                      .count = 1,
                      .start_tick = tick};
    known->unused.end_tick = MAX(known->unused.end_tick, until);
    known->faulty_us += finding_time_us(search, tick, until);
}

/* Reads the spans of one setup, but only until each of its parts has worked once. */
static status audit_setup(audit *auditor, const finding_session *session, int64_t from, int64_t to,
                          error *error) {
    finding_search *search = auditor->search;
    int64_t first = INT64_MAX;
    TRY(database_integer(search->db, "finding_next_completed",
                         CELLS(int_cell(search->world), int_cell(session->number), int_cell(from)),
                         &first, error));
    if (first > to)
        return STATUS_OK;
    finding_moment moment;
    TRY(finding_moment_at(search, session, first, &moment, error));
    cell bounds[] = {int_cell(search->world), int_cell(session->number), int_cell(moment.cut_tick),
                     int_cell(first), int_cell(first)};
    auditor->unproven = 0;
    rows found = database_rows(search->db, auditor->query, (cells){bounds, COUNT_OF(bounds)});
    while (rows_next(&found))
        auditor->unproven += !part_of(auditor, session, &found)->worked;
    TRY(rows_end(&found, error));
    bounds[3] = int_cell(to);
    found = database_rows(search->db, auditor->query, (cells){bounds, COUNT_OF(bounds)});
    while (auditor->unproven > 0 && rows_next(&found))
        weigh_span(auditor, session, &found, first, to);
    return rows_end(&found, error);
}

static void report_part(finding_search *search, part *known) {
    episode *unused = &known->unused;
    if (known->worked || !unused->count ||
        known->faulty_us < finding_threshold_of(search, unused->kind, "seconds"))
        return;
    double seconds = (double)known->faulty_us / TIME_SCALE;
    unused->harm = seconds / 4; /* the rest of the plan may have done without it */
    if (unused->kind == FINDING_DEAD_BATCH)
        finding_report(search, *unused, "batch %s of %s selected nobody in %.1f s (%s)",
                       known->label->text, unused->session->name->text, seconds,
                       unused->reason->text);
    else
        finding_report(search, *unused, "%s of %s gave nothing in %.1f s", known->label->text,
                       unused->session->name->text, seconds);
}

static status audit_parts(audit auditor, error *error) {
    finding_search *search = auditor.search;
    status status = STATUS_OK;
    rows found = rows_so_far(search, "finding_setups");
    while (!status && rows_next(&found)) {
        const finding_session *session =
            finding_session_of(search, rows_integer(&found, "session"));
        if (session && !session->inherited) /* else its parts may have worked unseen */
            status =
                audit_setup(&auditor, session, rows_integer(&found, "tick"),
                            MIN(finding_end(search, &found, "until"), session->end_tick), error);
    }
    EACH (known, auditor.parts.all)
        report_part(search, *known);
    finding_table_free(&auditor.parts);
    return rows_end_after(&found, status, error);
}

status detect_empty_sources(finding_search *search, error *error) {
    return audit_parts((audit){search, FINDING_EMPTY_SOURCE, "finding_sources"}, error);
}

status detect_dead_batches(finding_search *search, error *error) {
    return audit_parts((audit){search, FINDING_DEAD_BATCH, "finding_batches"}, error);
}
