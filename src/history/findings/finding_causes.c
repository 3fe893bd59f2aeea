/* Whether it was a fault that a session left an actor alone in a lull. A unit's cause is the one
 * that why tells of (why_cause.h). */
#include "history/findings/finding_neglect.h"

#include <stdio.h>

enum {
    LOOKS = 4 /* at a suspect, in the time of its threshold */
};

static const name *own_name(finding_search *search, const name *other) {
    return other ? names_add(&search->names, other->text, other->length) : NULL;
}

/* For the verdicts that are a fault. Targets are invalid once the enemies are dead, and a pair that
 * cools down is restart_loop's. */
static const char *const hints[VERDICTS] = {
    [VERDICT_NO_COMMAND] = "Map the batch's intent to a command in the unit's intents.",
    [VERDICT_WRONG_TARGET_TYPE] = "Give the batch the type of target that the command takes.",
    [VERDICT_CANNOT_OBEY] =
        "The unit fails the command's requires.unit. Look for a tag that was never removed.",
    [VERDICT_BELOW_MIN_SCORE] = "Lower the batch's min_score, or add a batch without one.",
    [VERDICT_OK] = "Check the allocator's quotas, or add a last batch for the rest.",
};

static const char fallback_hint[] =
    "Other sessions hold the target's capacity, so the unit fell through to a later batch. "
    "If they are another team's, set capacity.per_team; if not, raise the limit.";

static const char shared_hint[] =
    "Other sessions hold some of the target's capacity, and this one the rest. If they are another "
    "team's, set capacity.per_team; if not, raise the limit.";

static void blame(finding_search *search, finding_id kind, const char *reason, const char *hint,
                  episode *out) {
    out->count = kind == out->kind; /* a unit is idle or starved, and a sweep looks for one */
    out->reason = names_add_text(&search->names, reason);
    out->hint = hint;
}

static void blame_capacity(finding_search *search, cause_pair full, const char *hint,
                           episode *out) {
    out->target = own_name(search, full.target);
    out->batch = own_name(search, full.batch_name);
    blame(search, FINDING_CAPACITY_STARVED, full.held_by_others ? "other_sessions" : "own_session",
          !full.held_by_others    ? NULL
          : full.filled_by_others ? hint
                                  : shared_hint,
          out);
}

static status test_unit(const finding_sweep *sweep, const finding_moment *moment, episode *out,
                        error *error) {
    finding_search *search = sweep->search;
    neglect_case *neglected = sweep->context;
    cause found;
    TRY(cause_read(&neglected->causes, &(why_question){search->world, .unit = out->unit->text},
                   neglect_key(out->session, moment), &found, error));
    cause_pair pair = found.pair;
    if (found.progress == GOT_ASSIGNED) {
        if (found.denied.batch != NO_INDEX)
            blame_capacity(search, found.denied, fallback_hint, out);
    } else if (found.progress == GOT_FULL) {
        blame_capacity(search, pair,
                       "Other sessions hold the target's capacity. If they are another team's, set "
                       "capacity.per_team; if not, raise the limit.",
                       out);
    } else if (found.progress == GOT_UNIT_FILTERED && !found.busy && moment->selected) {
        blame(search, FINDING_IDLE_UNIT, "unit_filtered",
              "Every batch's unit filters drop it. Check its role and tags against them.", out);
    } else if (pair.column != NO_INDEX && !pair.blocked && hints[pair.verdict]) {
        out->batch = own_name(search, pair.batch_name);
        blame(search, FINDING_IDLE_UNIT,
              pair.verdict == VERDICT_OK ? "not_selected" : verdict_words[pair.verdict],
              hints[pair.verdict], out);
    }
    return STATUS_OK;
}

static status read_best(neglect_case *neglected, why_question question, cause *out, error *error) {
    causes all;
    status status = causes_read(&neglected->causes, &question, &all, error);
    array_free(all.sessions);
    *out = all.best;
    return status;
}

/* Whether why still goes by the evaluation on a later tick. */
static status still_stands(const neglect_case *neglected, why_question question, bool *out,
                           error *error) {
    json_t *answer = NULL;
    status status = history_why(neglected->search->db, question, &answer, error);
    *out = answer && !json_object_get(answer, "evaluated");
    json_decref(answer);
    return status == STATUS_NOT_FOUND ? STATUS_OK : status; /* the unit has left */
}

/* Whether why would give this cause on that tick. It wouldn't if the unit got further in another
 * session, or if the cause has lapsed since the evaluation. */
static status is_told_of(neglect_case *neglected, const episode *about, int64_t tick, bool *out,
                         error *error) {
    const char *unit = about->unit->text;
    why_question question = {neglected->search->world, tick, unit};
    cause best, denied = {.progress = GOT_FULL};
    TRY(read_best(neglected, question, &best, error));
    if (about->hint == fallback_hint && (question.target = name_text(about->target)))
        TRY(read_best(neglected, question, &denied, error));
    *out = best.from.session_id == about->session->id && denied.progress == GOT_FULL;
    question.target = name_text(about->target);
    return *out && best.from.tick < tick ? still_stands(neglected, question, out, error)
                                         : STATUS_OK;
}

static status test_unit_among_sessions(const finding_sweep *sweep, const finding_moment *moment,
                                       episode *out, error *error) {
    bool told = false;
    TRY(test_unit(sweep, moment, out, error));
    if (out->count)
        TRY(is_told_of(sweep->context, out, moment->asked_tick, &told, error));
    out->count = told;
    return STATUS_OK;
}

/* Whether some batch that passed the target had candidates. */
static status is_contested(const finding_sweep *sweep, const finding_moment *moment, bool *out,
                           error *error) {
    const neglect_case *neglected = sweep->context;
    evaluation_key from = neglect_key(sweep->subject.session, moment);
    status status = STATUS_OK;
    rows places = cause_pool(&neglected->causes, from, SIDE_TARGET, sweep->subject.target->text);
    while (!status && rows_next(&places)) {
        rows found = cause_admissions(&neglected->causes, from, SIDE_TARGET,
                                      rows_integer(&places, "position"));
        while (rows_next(&found))
            *out |= !rows_text(&found, "dropped_by") && rows_integer(&found, "candidates") > 0;
        status = rows_end(&found, error);
    }
    return rows_end_after(&places, status, error);
}

static bool could_take(const pair_table *table, const unit_row *row, const name *target) {
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        const target_column *aimed = &table->targets.items[table->column[pair]];
        if (table->rulings.items[table->ruling[pair]].verdict == VERDICT_OK &&
            text_equal(name_text(aimed->actor), target->text) && finding_has_room(aimed))
            return true;
    }
    return false;
}

/* Whether the unit's assignment on that tick is one that lasts as long as the threshold. A target
 * that only waits its turn, while the units work through others, isn't being ignored. */
static status is_settled(const finding_search *search, const name *unit, int64_t tick, bool *out,
                         error *error) {
    rows found = database_rows(search->db, "finding_assignment_at",
                               CELLS(int_cell(search->world), name_cell(unit), int_cell(tick)));
    *out = rows_next(&found) && finding_time_us(search, rows_integer(&found, "tick"),
                                                finding_end(search, &found, "end_tick")) >=
                                    finding_threshold_of(search, FINDING_IGNORED_TARGET, "seconds");
    return rows_end(&found, error);
}

static status test_target(const finding_sweep *sweep, const finding_moment *moment, episode *out,
                          error *error) {
    finding_search *search = sweep->search;
    bool contested = false;
    TRY(is_contested(sweep, moment, &contested, error));
    if (!contested)
        return STATUS_OK;
    pair_tables tables;
    TRY(pair_reader_get(&search->pairs, out->session->number, moment->tick, NULL, &tables, error));
    EACH (table, tables) {
        EACH (row, table->units) {
            bool settled = false;
            if (row->pick != NO_INDEX && could_take(table, row, out->target))
                TRY(is_settled(search, row->id, moment->tick, &settled, error));
            if (settled) {
                out->count = 1;
                out->batch = own_name(search, table->batch);
                return STATUS_OK;
            }
        }
    }
    return STATUS_OK;
}

static void report(finding_search *search, episode found) {
    double seconds = found.harm = finding_seconds(search, found.start_tick, found.end_tick);
    char part[sizeof ", for  s of it" + 24] = "";
    if (found.partial_us)
        snprintf(part, sizeof part, ", for %.1f s of it", (double)found.partial_us / TIME_SCALE);
    if (found.kind == FINDING_IDLE_UNIT) {
        finding_report(search, found, "%s stood idle for %.1f s while there was work (%s%s)",
                       found.unit->text, seconds, found.reason->text, part);
    } else if (found.kind == FINDING_CAPACITY_STARVED) {
        finding_report(search, found, "%s %s for %.1f s%s because %s held all the room on %s",
                       found.unit->text,
                       found.hint == fallback_hint ? "had only a fallback" : "stood idle", seconds,
                       part,
                       found.hint == shared_hint ? "its own session and others"
                       : found.hint              ? "other sessions"
                                                 : "its own session",
                       found.target ? found.target->text : "its places");
    } else {
        found.variety[0] = name_key(found.target);
        found.harm /= 2; /* the units were busy with something else */
        finding_report(search, found, "%s was a candidate for %.1f s, and nobody was sent",
                       found.target->text, seconds);
    }
}

/* A cause may lapse a little before each evaluation, and be back with it. So the end of a stretch
 * is checked only if its evaluation is older than the time between two looks. */
static status is_told_of_at_end(const finding_sweep *sweep, const episode *found, bool *out,
                                error *error) {
    finding_moment last;
    TRY(finding_moment_at(sweep->search, found->session, found->end_tick - 1, &last, error));
    if (finding_time_us(sweep->search, last.tick, last.asked_tick) < sweep->step_us)
        return STATUS_OK;
    episode seen = sweep->subject;
    TRY(test_unit_among_sessions(sweep, &last, &seen, error));
    *out = seen.count;
    return STATUS_OK;
}

/* Asking why is dear, few units are in two sessions, and few causes lapse for long. So a stretch is
 * found by its own session's evaluations, and swept again only if why would tell of something else.
 */
static status take_stretch(const finding_sweep *sweep, episode found, error *error) {
    neglect_case *neglected = sweep->context;
    if (finding_time_us(neglected->search, found.start_tick, found.end_tick) <
        neglected->shortest_us)
        return STATUS_OK;
    bool told = true;
    if (sweep->test == test_unit)
        TRY(is_told_of(neglected, &found, found.worst_tick, &told, error));
    if (sweep->test == test_unit && told)
        TRY(is_told_of_at_end(sweep, &found, &told, error));
    if (told) {
        report(neglected->search, found);
        return STATUS_OK;
    }
    finding_sweep again = *sweep;
    again.test = test_unit_among_sessions;
    return finding_sweep_run(&again, found.start_tick, found.end_tick, error);
}

status neglect_judge(neglect_case *neglected, const finding_session *session, const name *id,
                     lull during, error *error) {
    bool is_unit = neglected->kind != FINDING_IGNORED_TARGET;
    episode subject = {neglected->kind, session, is_unit ? id : NULL, is_unit ? NULL : id};
    finding_sweep sweep = {neglected->search,
                           subject,
                           neglected->shortest_us / LOOKS,
                           is_unit ? test_unit : test_target,
                           take_stretch,
                           neglected};
    return finding_sweep_run(&sweep, during.from, during.to, error);
}
