/* A unit that keeps starting over: flip_flop and restart_loop. Progress ends either. */
#include "history/detectors/detectors.h"

enum {
    AIMS_REMEMBERED = 3
};

/* Each kind's thresholds, by position. */
enum {
    COUNT,
    SECONDS,
    BRIEF
};

static void extend(episode *streak, moment start, moment end) {
    if (!streak->count++)
        streak->start = start;
    streak->end = end;
}

static bool has_progressed(const figure *unit, moment since) {
    return unit && unit->progress.tick > since.tick;
}

static void blame_condition(inspector *inspector, barring barred, account *said) {
    if (!barred.condition)
        return;
    said->setting = text_or(inspector, barred.setting, "");
    said->hint = inspector_format(
        inspector,
        "The condition %s keeps ruling its target out and in again. Leave slack for the target "
        "that the unit has, as in distance < 10 + 2 * aims_at(unit, target).",
        text_or(inspector, barred.condition, ""));
}

/* A unit's assignments that each gave way to the next. */
typedef struct {
    word unit;
    episode streak;
    int64_t number;
    word other;                 /* the target before the latest */
    word aims[AIMS_REMEMBERED]; /* the latest first */
    int32_t aim_count;
    moment aimed;
    int64_t reassigned_tick;
    barring barred; /* that made one of its switches */
} wavering;

static bool is_flipping(const inspector *inspector, const episode *streak) {
    return streak->count > 1 && streak->count >= threshold(inspector, FINDING_FLIP_FLOP, COUNT);
}

static void tell_flips(inspector *inspector, void *record) {
    wavering *own = record;
    episode found = own->streak;
    if (!is_flipping(inspector, &found))
        return;
    found.harm = episode_seconds(&found);
    const char *other = text_or(inspector, own->other, "a place"),
               *latest = text_or(inspector, found.target, "a place");
    account said = {
        NULL, batch_setting(inspector, &found.from, "score_adjustment/keep_current"), NULL,
        json_pack("{sI s[ss]}", "switches", (json_int_t)found.count, "between", other, latest),
        inspector_format(inspector, "%s switched %" PRId64 " times in %.1f s between %s and %s",
                         unit_text(inspector, &found), found.count, found.harm, other, latest)};
    blame_condition(inspector, own->barred, &said);
    tell(inspector, &own->number, &found, said);
}

static void end_flips(inspector *inspector, wavering *own, bool by_progress) {
    own->streak.mild = by_progress && episode_us(&own->streak) < stall_us(inspector);
    tell_flips(inspector, own);
    own->streak.count = own->number = 0;
    own->streak.mild = false;
    own->barred = (barring){0};
}

static void follow_assignment(inspector *inspector, records *units, const happening *row) {
    wavering *own = records_get(units, row->unit, sizeof *own);
    figure *unit = figure_of(inspector, row->unit);
    if (row->ending) {
        own->reassigned_tick = row->reason == word_of("reassigned") ? row->at : -1;
        return;
    }
    bool progressed = has_progressed(unit, own->aimed);
    if (row->tick != own->reassigned_tick) {
        end_flips(inspector, own, progressed);
        own->aim_count = 0;
    }
    word aim = happening_aim(row);
    int32_t at = 0;
    while (at < own->aim_count && own->aims[at] != aim)
        at++;
    if (own->aim_count && !at) /* only the batch or the command changed */
        return;
    if (at == own->aim_count || progressed ||
        us_since(inspector, own->aimed.us) > threshold(inspector, FINDING_FLIP_FLOP, SECONDS))
        end_flips(inspector, own, progressed);
    own->other = own->streak.target;
    own->streak = (episode){FINDING_FLIP_FLOP,
                            false,
                            origin_of(inspector, row->session, row->name),
                            row->unit,
                            row->target,
                            row->command,
                            .count = own->streak.count,
                            own->streak.start,
                            own->streak.end};
    if (own->aim_count)
        extend(&own->streak, now(inspector), now(inspector));
    if (unit && is_flipping(inspector, &own->streak))
        unit->looping_us = now(inspector).us;
    if (unit && own->streak.count > 1 && unit->barred.tick == own->aimed.tick)
        own->barred = unit->barred;
    own->aimed = now(inspector);
    own->aim_count += at == own->aim_count && at < AIMS_REMEMBERED;
    for (at = MIN(at, AIMS_REMEMBERED - 1); at > 0; at--)
        own->aims[at] = own->aims[at - 1];
    own->aims[0] = aim;
}

/* Units that share a target's work get it done between their switches. */
static void notice_progress(inspector *inspector, records *units) {
    EACH_RECORD (wavering, own, *units)
        if (own->streak.count > 1 && has_progressed(figure_of(inspector, own->unit), own->aimed))
            end_flips(inspector, own, true);
}

const detector flip_flop_detector = {sizeof(wavering),  notice_progress,    NOTES(ASSIGNMENTS),
                                     follow_assignment, .tell = tell_flips, actor_is_gone};

/* Starts of one request that each came to nothing. */
typedef struct {
    word key;
    episode streak;
    int64_t number;
    word reason;
    barring barred;      /* that ended the one before the latest */
    bool failed;         /* the latest did */
    int64_t cooldown_us; /* that followed that */
    int64_t running;     /* the execution that is trying again, if it began in good time */
} retrying;

static account explain_restarts(inspector *inspector, const retrying *loop) {
    const episode *found = &loop->streak;
    const char *reason = text_of(inspector, loop->reason);
    account said = {reason, "set_pairs"};
    if (!loop->failed && reason && text_lists("stale requirements_lost", reason)) {
        said.setting = text_equal(reason, "stale") ? "target_sources"
                                                   : command_setting(inspector, found->command);
        said.hint = "The target keeps entering and leaving the pool, a filter or the command's "
                    "requirements. Widen that boundary.";
        blame_condition(inspector, loop->barred, &said);
    } else if (!loop->failed) {
        said.hint = "The game cancels it each time, and a cancellation has no cooldown. If the "
                    "target can't be reached, say so with set_pairs.";
    } else if (reason && text_lists("no_candidates all_removed no_threat", reason)) {
        said.setting = command_setting(inspector, found->command);
        said.hint = "Its query finds nothing, and the unit's query runs say why. Widen the query, "
                    "or filter the unit out until there is something to find.";
    } else if (reason && text_lists("start_failed immobile", reason)) {
        said.setting = command_setting(inspector, found->command);
        said.hint = "Its executor can't start or go on. A unit that has to walk needs a `speed`.";
    } else if (text_equal(reason, "target_dead")) {
        said.setting = command_setting(inspector, found->command);
        said.hint = "Its target is dead. Put State.Dead in the command's requires.target.none.";
    } else if (text_equal(reason, "unavailable")) {
        said.setting = "target_sources";
        said.hint = "No slot is free. Give the batch a query source of smart objects, so that it "
                    "sends only as many units as there are slots.";
    }
    return said;
}

static bool is_looping(const inspector *inspector, const retrying *loop) {
    return loop->streak.count >= threshold(inspector, FINDING_RESTART_LOOP, COUNT);
}

static void tell_restarts(inspector *inspector, void *record) {
    retrying *loop = record;
    episode found = loop->streak;
    if (!is_looping(inspector, loop))
        return;
    found.harm = episode_seconds(&found);
    account said = explain_restarts(inspector, loop);
    said.evidence = json_pack("{sI}", "starts", (json_int_t)found.count);
    said.summary = inspector_format(
        inspector, "%s started %s%s%s %" PRId64 " times in %.1f s and never finished (%s)",
        unit_text(inspector, &found), text_or(inspector, found.command, ""),
        found.target ? " on " : "", text_or(inspector, found.target, ""), found.count, found.harm,
        text_or(inspector, loop->reason, "failed"));
    tell(inspector, &loop->number, &found, said);
}

static void end_restarts(inspector *inspector, retrying *loop, bool by_progress) {
    loop->streak.mild = by_progress && episode_us(&loop->streak) < stall_us(inspector);
    tell_restarts(inspector, loop);
    *loop = (retrying){loop->key};
}

/* It failed; or it was soon canceled, because of its target or by the game. */
static bool came_to_nothing(const inspector *inspector, const figure *unit, const happening *row) {
    if (row->result != word_of("canceled"))
        return row->result == word_of("failed");
    return us_since(inspector, unit->deed.start.us) <
               threshold(inspector, FINDING_RESTART_LOOP, BRIEF) &&
           (row->flag || row->reason == word_of("stale") ||
            row->reason == word_of("requirements_lost") ||
            (row->session && row->reason == word_of("requested")));
}

static bool is_too_late(const inspector *inspector, const retrying *loop) {
    return us_since(inspector, loop->streak.end.us) >
           threshold(inspector, FINDING_RESTART_LOOP, SECONDS) + loop->cooldown_us;
}

static void follow_execution(inspector *inspector, records *loops, const happening *row) {
    figure *unit = figure_of(inspector, row->unit);
    word key =
        key_of(key_of(row->unit, (word)row->session), key_of(row->command, happening_aim(row)));
    retrying *loop = records_find(loops, key);
    if (!unit || unit->deed.number != row->seq)
        return;
    if (loop && !row->ending) {
        loop->cooldown_us =
            loop->failed && row->session ? retry_after_of(inspector, &unit->assigned) : 0;
        if (is_too_late(inspector, loop))
            end_restarts(inspector, loop, false);
        loop->barred = unit->barred.tick == loop->streak.end.tick ? unit->barred : (barring){0};
        loop->running = row->seq;
    }
    if (!row->ending)
        return;
    bool futile = came_to_nothing(inspector, unit, row),
         progressed = !unit->posted && has_progressed(unit, unit->deed.start);
    if (loop && (progressed || (!futile && row->reason != word_of("replaced"))))
        end_restarts(inspector, loop, progressed);
    if (!futile) {
        if (loop)
            loop->running = 0;
        return;
    }
    loop = records_get(loops, key, sizeof *loop);
    moment start = {MAX(row->tick, inspector->state.first_tick), unit->deed.start.us};
    loop->streak = (episode){
        FINDING_RESTART_LOOP, false,       unit->deed.from,    row->unit,         row->target,
        row->command,         row->target, loop->streak.count, loop->streak.start};
    extend(&loop->streak, start, now(inspector));
    loop->reason = row->reason;
    loop->failed = row->result == word_of("failed");
    loop->cooldown_us = loop->failed ? retry_after_of(inspector, &unit->assigned) : 0;
    loop->running = 0;
    if (is_looping(inspector, loop))
        unit->looping_us = now(inspector).us;
}

static bool has_given_up(inspector *inspector, void *record) {
    const retrying *loop = record;
    return !loop->streak.count || (!loop->running && is_too_late(inspector, loop));
}

const detector restart_detector = {sizeof(retrying), .notes = NOTES(EXECUTIONS), follow_execution,
                                   .tell = tell_restarts, has_given_up};
