/* Trouble that is one thing happening again and again: flip_flop, restart_loop,
 * repeated_rejection and manual_overridden. Each is one pass over a table, in tick order. */
#include "base/hash.h"
#include "engine/assign/session.h"
#include "format/shape_json.h"
#include "history/findings/finding_search.h"
#include "store/codecs/blob.h"

#include <inttypes.h>

enum {
    TARGETS_REMEMBERED = 3,
    /* What one event is taken to cost, in unit-seconds, where the record can't say. */
    REJECTION_HARM = 1,
    OVERRIDE_HARM = 10,
};

static rows rows_for_unit(const finding_search *search, const char *query) {
    return finding_pass(search, query, search->request->unit, 0);
}

/* What a row's request aims at: its target, or else its location. */
static int64_t aim_of(const char *target, const rows *found) {
    point place = rows_point(found);
    return (int64_t)(target ? hash_bytes(target, strlen(target), 0)
                            : hash_bytes(&place, sizeof place, 0));
}

static void streak_add(episode *streak, int64_t start_tick, int64_t end_tick) {
    if (!streak->count++)
        streak->start_tick = start_tick;
    streak->end_tick = end_tick;
}

/* A unit's assignments that each gave way to the next. */
typedef struct {
    episode streak;
    char *target, *other;             /* its latest, and the one before; or NULL */
    int64_t aims[TARGETS_REMEMBERED]; /* the latest first */
    int aim_count;
    int64_t aimed_tick, end_tick; /* when the latest aim was taken up, and when it was left */
} wavering;

static void end_flips(finding_search *search, wavering *unit) {
    episode *streak = &unit->streak;
    if (streak->count > 1 &&
        streak->count >= finding_threshold_of(search, FINDING_FLIP_FLOP, "switches")) {
        streak->kind = FINDING_FLIP_FLOP;
        streak->unit = names_add_text(&search->names, finding_table_key(unit));
        streak->target = unit->target ? names_add_text(&search->names, unit->target) : NULL;
        streak->harm = finding_seconds(search, streak->start_tick, streak->end_tick);
        finding_report(search, *streak, "%s switched %" PRId64 " times in %.1f s between %s and %s",
                       name_text(streak->unit), streak->count, streak->harm,
                       unit->other ? unit->other : "a place",
                       name_text_or(streak->target, "a place"));
    }
    streak->count = 0;
}

static void follow_assignment(finding_search *search, wavering *unit, const rows *found,
                              int64_t brief_us) {
    int64_t tick = rows_integer(found, "tick");
    const char *target = rows_text(found, "target");
    int64_t aim = aim_of(target, found);
    if (tick != unit->end_tick) {
        end_flips(search, unit);
        unit->aim_count = 0;
    }
    unit->end_tick = rows_integer(found, "reassigned_tick");
    int at = 0;
    while (at < unit->aim_count && unit->aims[at] != aim)
        at++;
    if (unit->aim_count && !at) /* only the batch or the command changed */
        return;
    if (at == unit->aim_count || finding_time_us(search, unit->aimed_tick, tick) > brief_us)
        end_flips(search, unit);
    if (unit->aim_count) {
        streak_add(&unit->streak, tick, tick);
        unit->streak.session = finding_session_of(search, rows_integer(found, "session"));
        unit->streak.batch = finding_name(search, found, "batch");
    }
    free(unit->other);
    unit->other = unit->target;
    unit->target = target ? memory_checked(strdup(target)) : NULL;
    unit->aimed_tick = tick;
    if (at == unit->aim_count && at < TARGETS_REMEMBERED)
        unit->aim_count++;
    for (at = MIN(at, TARGETS_REMEMBERED - 1); at > 0; at--)
        unit->aims[at] = unit->aims[at - 1];
    unit->aims[0] = aim;
}

static bool forget_if_unassigned(void *record, int64_t tick, void *search) {
    wavering *unit = record;
    if (unit->end_tick >= tick)
        return false;
    end_flips(search, unit);
    free(unit->target);
    free(unit->other);
    return true;
}

status detect_flip_flops(finding_search *search, error *error) {
    int64_t brief_us = finding_threshold_of(search, FINDING_FLIP_FLOP, "seconds");
    finding_table units = {0};
    rows found = rows_for_unit(search, "finding_switches");
    while (rows_next(&found)) {
        finding_table_thin(&units, forget_if_unassigned, rows_integer(&found, "tick"), search);
        follow_assignment(search, RECORD_NAMED(&units, wavering, rows_text(&found, "unit")), &found,
                          brief_us);
    }
    EACH (unit, units.all)
        forget_if_unassigned(*unit, INT64_MAX, search);
    finding_table_free(&units);
    return rows_end(&found, error);
}

/* The first five columns of a query of requests. */
static episode request_episode(finding_search *search, finding_id kind, const rows *found) {
    return (episode){kind,
                     finding_session_of(search, rows_integer(found, "session")),
                     finding_name(search, found, "unit"),
                     finding_name(search, found, "target"),
                     .command = finding_name(search, found, "command"),
                     .reason = finding_name(search, found, "reason")};
}

/* Gives a streak the latest event's details, and keeps its count and start. */
static void streak_describe(episode *streak, episode latest) {
    latest.count = streak->count;
    latest.start_tick = streak->start_tick;
    *streak = latest;
}

static void end_restarts(finding_search *search, episode *streak) {
    if (streak->count >= finding_threshold_of(search, FINDING_RESTART_LOOP, "starts")) {
        streak->harm = finding_seconds(search, streak->start_tick, streak->end_tick);
        finding_report(search, *streak,
                       "%s started %s%s%s %" PRId64 " times in %.1f s and never finished (%s)",
                       name_text(streak->unit), name_text(streak->command),
                       streak->target ? " on " : "", name_text_or(streak->target, ""),
                       streak->count, streak->harm, name_text_or(streak->reason, "failed"));
    }
    streak->count = 0;
}

/* Starts of one request that each came to nothing. */
typedef struct {
    episode streak;
    int64_t started_tick; /* of the latest */
    bool failed;          /* the latest did, so its batch's retry_after followed */
} retrying;

/* The retry_after of the batch that made the latest start, or 0 if no batch did. */
static status read_cooldown(finding_search *search, const retrying *loop, int64_t *out_us,
                            error *error) {
    const episode *streak = &loop->streak;
    *out_us = 0;
    if (!loop->failed || !streak->session)
        return STATUS_OK;
    rows found = database_rows(
        search->db, "finding_assignment_at",
        CELLS(int_cell(search->world), name_cell(streak->unit), int_cell(loop->started_tick)));
    const name *batch_name = rows_next(&found) ? finding_name(search, &found, "batch") : NULL;
    TRY(rows_end(&found, error));
    document decoded = {0};
    session_spec setup = {0};
    status status = STATUS_OK;
    found = database_rows(search->db, "session_setup",
                          CELLS(int_cell(search->world), int_cell(streak->session->number),
                                int_cell(loop->started_tick)));
    if (batch_name && rows_next(&found))
        status = blob_decode(rows_cell(&found, "setup"), "a session's plan",
                             document_home(&decoded), &session_setup_shape, &setup, error);
    if (!status && setup.inline_plan)
        EACH (each, setup.inline_plan->batches)
            if (text_equal(name_text(each->name), name_text(batch_name)))
                *out_us = each->retry_after;
    document_free(&decoded);
    return rows_end_after(&found, status, error);
}

/* Whether a start on that tick is too late to go on with the loop, or follows a fair run. */
static status breaks_loop(finding_search *search, const retrying *loop, int64_t tick, int64_t *out,
                          error *error) {
    const episode *streak = &loop->streak;
    int64_t cooldown_us = 0;
    int64_t late_us = finding_time_us(search, streak->end_tick, tick) -
                      finding_threshold_of(search, FINDING_RESTART_LOOP, "seconds");
    if (late_us > 0)
        TRY(read_cooldown(search, loop, &cooldown_us, error));
    *out = late_us > cooldown_us;
    if (*out)
        return STATUS_OK;
    return database_integer(search->db, "finding_fair_run",
                            CELLS(int_cell(search->world), name_cell(streak->unit),
                                  name_cell(streak->command), name_cell(streak->target),
                                  int_cell(streak->end_tick), int_cell(tick)),
                            out, error);
}

static const char *cancellation_hint(const name *reason) {
    if (text_equal(name_text(reason), "stale") ||
        text_equal(name_text(reason), "requirements_lost"))
        return "The target keeps entering and leaving the pool, a filter or the command's "
               "requirements. Widen that boundary.";
    return "The game cancels it each time, and a cancellation has no cooldown. If the target "
           "can't be reached, say so with set_pairs.";
}

/* For the failures of picks and uses, which set_pairs can't cure; else NULL. */
static const char *failure_hint(const name *reason) {
    const char *text = name_text(reason);
    if (text_equal(text, "no_candidates") || text_equal(text, "all_removed") ||
        text_equal(text, "no_threat"))
        return "Its query finds nothing, and the unit's query runs say why. Widen the query, or "
               "filter the unit out until there is something to find.";
    if (text_equal(text, "unavailable"))
        return "No slot is free. Give the batch a query source of smart objects, so that it sends "
               "only as many units as there are slots.";
    return NULL;
}

static status follow_restart(finding_search *search, finding_table *streaks, const rows *found,
                             error *error) {
    int64_t tick = rows_integer(found, "tick"), end_tick = finding_end(search, found, "end_tick");
    bool failed = rows_integer(found, "failed");
    if (!failed && finding_time_us(search, tick, end_tick) >=
                       finding_threshold_of(search, FINDING_RESTART_LOOP, "brief"))
        return STATUS_OK;
    episode latest = request_episode(search, FINDING_RESTART_LOOP, found);
    latest.variety[0] = name_key(latest.target);
    latest.variety[1] = name_key(latest.command);
    latest.hint = (failed ? failure_hint : cancellation_hint)(latest.reason);
    retrying *loop =
        RECORD_OF(streaks, retrying, rows_integer(found, "session"), name_key(latest.unit),
                  name_key(latest.command), aim_of(name_text(latest.target), found));
    episode *streak = &loop->streak;
    int64_t broken = 0;
    if (streak->count)
        TRY(breaks_loop(search, loop, tick, &broken, error));
    loop->started_tick = tick;
    loop->failed = failed;
    if (broken)
        end_restarts(search, streak);
    streak_describe(streak, latest);
    streak_add(streak, tick, end_tick);
    return STATUS_OK;
}

status detect_restart_loops(finding_search *search, error *error) {
    finding_table streaks = {0};
    status status = STATUS_OK;
    rows found = rows_for_unit(search, "finding_restarts");
    while (!status && rows_next(&found))
        status = follow_restart(search, &streaks, &found, error);
    EACH (loop, streaks.all)
        end_restarts(search, &((retrying *)*loop)->streak);
    finding_table_free(&streaks);
    return rows_end_after(&found, status, error);
}

typedef struct {
    episode streak;
    const name *op;
} refused;

static void end_rejections(finding_search *search, refused *request) {
    episode *streak = &request->streak;
    if (streak->count >= finding_threshold_of(search, FINDING_REPEATED_REJECTION, "rejections")) {
        streak->harm = (double)streak->count * REJECTION_HARM;
        finding_report(search, *streak, "%s%s%s%s%s was rejected %" PRId64 " times as %s",
                       name_text_or(request->op, "a queued request"), streak->command ? " of " : "",
                       name_text_or(streak->command, ""), streak->unit ? " for " : "",
                       name_text_or(streak->unit, ""), streak->count,
                       name_text_or(streak->reason, "unfit"));
    }
    streak->count = 0;
}

/* A fork is fed the game's words about the recording's commands, which needn't be its own. One that
 * missed there too is the game's fault all the same. */
static status find_whether_excused(const finding_search *search, int64_t tick, const name *op,
                                   const episode *rejected, bool *out, error *error) {
    int64_t missed_there = 0;
    *out = tick >= search->diverged_tick && text_equal(name_text(rejected->reason), "not_current");
    if (*out)
        TRY(database_integer(search->db, "finding_same_rejection",
                             CELLS(int_cell(search->recording), int_cell(tick), name_cell(op),
                                   name_cell(rejected->unit)),
                             &missed_there, error));
    *out &= !missed_there;
    return STATUS_OK;
}

status detect_rejections(finding_search *search, error *error) {
    int64_t gap_us = finding_threshold_of(search, FINDING_REPEATED_REJECTION, "seconds");
    finding_table requests = {0};
    status status = STATUS_OK;
    rows found = rows_for_unit(search, "finding_rejections");
    while (!status && rows_next(&found)) {
        int64_t tick = rows_integer(&found, "tick");
        const name *op = finding_name(search, &found, "op");
        episode latest = request_episode(search, FINDING_REPEATED_REJECTION, &found);
        bool excused;
        if ((status = find_whether_excused(search, tick, op, &latest, &excused, error)) || excused)
            continue;
        latest.variety[0] = (int64_t)hash_add(name_hash(op), name_hash(latest.command));
        latest.variety[1] = name_key(latest.reason);
        refused *request =
            RECORD_OF(&requests, refused, name_key(latest.session ? latest.session->name : NULL),
                      name_key(latest.unit), latest.variety[0], latest.variety[1]);
        if (finding_time_us(search, request->streak.end_tick, tick) > gap_us)
            end_rejections(search, request);
        request->op = op;
        streak_describe(&request->streak, latest);
        streak_add(&request->streak, tick, tick);
    }
    EACH (request, requests.all)
        end_rejections(search, *request);
    finding_table_free(&requests);
    return rows_end_after(&found, status, error);
}

status detect_overrides(finding_search *search, error *error) {
    int64_t fewest = finding_threshold_of(search, FINDING_MANUAL_OVERRIDDEN, "orders");
    finding_table units = {0};
    rows found = rows_for_unit(search, "finding_overrides");
    while (rows_next(&found)) {
        episode latest = request_episode(search, FINDING_MANUAL_OVERRIDDEN, &found);
        if (!latest.session || !finding_session_wanted(search, latest.session))
            continue;
        episode *all =
            RECORD_OF(&units, episode, name_key(latest.session->name), name_key(latest.unit));
        latest.worst_tick = rows_integer(&found, "end_tick");
        streak_describe(all, latest);
        streak_add(all, latest.worst_tick, latest.worst_tick);
    }
    EACH (item, units.all) {
        episode *all = *item;
        all->harm = (double)all->count * OVERRIDE_HARM;
        if (all->count >= fewest)
            finding_report(search, *all, "%s replaced %" PRId64 " manual order%s of %s, last %s",
                           name_text(all->session->name), all->count, all->count == 1 ? "" : "s",
                           name_text(all->unit), name_text(all->command));
    }
    finding_table_free(&units);
    return rows_end(&found, error);
}
