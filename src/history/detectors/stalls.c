/* stuck_command: a unit keeps trying, and makes no progress (pursuit.h). */
#include "history/detectors/pursuit.h"

typedef enum {
    STANDING,
    CIRCLING,
    CHASING,
    NO_EFFECT,
    TORN,
    MANNERS
} manner;

enum {
    RETURNS_WHEN_TORN = 2,
    LOOP_LASTS_S = 15, /* for which a flip_flop or a restart_loop accounts for a stall */
};

typedef struct {
    episode found; /* its count is 0 unless there is a stall */
    episode first; /* what it was doing as that began */
    int64_t number, needed_us;
    int64_t spent_us[TORN], held_us, queued_us, blocking_us, looped_us;
    int64_t lead_us; /* of the request that is blamed, over all others */
    int64_t served;  /* by its goal, as it began */
    int32_t returns, successes;
    double nearest, moved;
    bool has_goal, close, claimed, directed;
    bool named;    /* its command says which attribute is its progress */
    bool unproven; /* nothing says that its command should have anything to show */
} stall;

typedef struct {
    word unit;
    pursuit pursuit;
    stall stall;
} effort;

static manner manner_of(const stall *own) {
    manner most = STANDING;
    for (manner each = CIRCLING; each < TORN; each++)
        most = own->spent_us[each] > own->spent_us[most] ? each : most;
    return own->returns >= RETURNS_WHEN_TORN ? TORN : most;
}

static bool is_mild(inspector *inspector, const stall *own) {
    int64_t lasted_us = episode_us(&own->found);
    const reputation *known =
        records_find(&inspector->tables[TABLE_OF_REPUTATIONS], own->found.command);
    return own->found.mild || own->unproven || 2 * own->held_us > lasted_us ||
           lasted_us - own->queued_us < own->needed_us ||
           (own->close && known && 2 * lasted_us < 3 * known->patience_us);
}

static account account_of(inspector *inspector, const stall *own, const episode *found) {
    static const char *const reasons[] = {"standing", "circling", "chasing", "no_effect", "torn"};
    static const char *const phrases[] = {"stood still", "kept moving, and got no nearer",
                                          "gave chase, and never closed", "had no effect",
                                          "went back and forth between goals"};
    static const char *const hints[] = {
        NULL,
        "If it can't get there, have the game send complete, with failed. If going round is its "
        "job, "
        "say how that shows in the command's progress.",
        "Give the batch a leash, such as a distance filter from the unit's desired_location.",
        "Check that it can hit or work on the target from there. If its work shows in some other "
        "way, say how in the command's progress.",
        "Raise the batch's score_adjustment.keep_current, or widen the boundary that it keeps "
        "crossing."};
    manner how = manner_of(own);
    account said = {reasons[how], command_setting(inspector, found->command), hints[how]};
    word director = own->directed ? director_of(inspector, found->from.session) : 0;
    if (how == TORN && director) {
        said.setting =
            inspector_format(inspector, "directors/%s", text_or(inspector, director, ""));
        said.hint = "Its director keeps changing state. Leave a gap between the two conditions, or "
                    "give one an `after`.";
    } else if (how == TORN && own->claimed) {
        said.hint = "Its query keeps choosing another spot. Let it choose the one that the unit is "
                    "on, and end the command with a hold.";
    } else if (found->from.batch && (how == TORN || how == CHASING)) {
        said.setting =
            batch_setting(inspector, &found->from,
                          how == TORN ? "score_adjustment/keep_current" : "target_filters");
    }
    if (how == NO_EFFECT && own->named)
        said.hint =
            "The attribute that the command's progress names didn't change. Check its name, "
            "and that the unit can work on the target from there.";
    double blocking = (double)own->blocking_us / TIME_SCALE;
    said.summary = inspector_format(
        inspector, "%s ran %s%s%s for %.1f s with nothing to show for it: it %s%s",
        unit_text(inspector, found), text_or(inspector, found->command, ""),
        found->target ? " on " : "", text_or(inspector, found->target, ""), episode_seconds(found),
        phrases[how],
        blocking >= 1
            ? inspector_format(inspector, ", and kept others waiting for %.1f s", blocking)
            : "");
    said.evidence = json_pack(
        "{so so si si so}", "nearest",
        own->has_goal ? json_scaled((int64_t)own->nearest, LENGTH_SCALE) : json_null(), "moved",
        json_scaled((int64_t)own->moved, LENGTH_SCALE), "returns", own->returns, "successes",
        own->successes, "blocking_seconds", json_scaled(own->blocking_us / 1000, 1000));
    return said;
}

static void tell_stall(inspector *inspector, void *record) {
    stall *own = &((effort *)record)->stall;
    if (!own->found.count || episode_us(&own->found) - own->looped_us < own->needed_us) {
        withdraw(inspector, &own->number);
        return;
    }
    episode found = manner_of(own) == TORN ? own->first : own->found;
    found.end = own->found.end;
    found.harm = episode_seconds(&found) + (double)own->blocking_us / TIME_SCALE;
    found.mild = is_mild(inspector, own);
    tell(inspector, &own->number, &found, account_of(inspector, own, &found));
}

static void end_stall(inspector *inspector, effort *own) {
    if (own->stall.found.count) {
        tell_stall(inspector, own);
        own->stall = (stall){0};
    }
}

/* Others are served at its goal, one after another, and it is near enough to be in line. */
static bool is_queueing(const inspector *inspector, const figure *unit, const aim *at,
                        const step *taken) {
    return at && at->units > 1 && unit->deed.attitude != MUSTER_HOSTILE && at->progress_by &&
           at->progress_by != unit->id &&
           us_since(inspector, at->progress.us) <= 2 * stall_us(inspector) &&
           taken->distance <= (double)unit->deed.profile.range + metres(inspector, 2 * at->units) +
                                  5 * unit->gait.stride;
}

static bool is_close(const inspector *inspector, const figure *unit, const step *taken) {
    if (!taken->target || taken->claimed)
        return taken->close;
    return unit->deed.profile.range ? unit->in_reach
                                    : taken->distance <= metres(inspector, 5) + unit->gait.stride;
}

static manner manner_now(const figure *unit, const step *taken, bool close) {
    if (close && taken->target && !(taken->goal_moves && !unit->deed.profile.range))
        return NO_EFFECT;
    return !unit->gait.moving ? STANDING : taken->goal_moves ? CHASING : CIRCLING;
}

/* A stall is blamed on the request that had most of its time, not on one that came at its end. */
static bool takes_blame(stall *own, const deed *work, int64_t dt_us) {
    bool same = own->found.command == work->command && own->found.target == work->target;
    own->lead_us += same ? dt_us : -dt_us;
    if (!same && own->lead_us > 0)
        return false;
    own->lead_us = llabs(own->lead_us);
    return true;
}

static void blame(inspector *inspector, stall *own, const figure *unit, const step *taken) {
    const deed *work = &unit->deed;
    const profile *its = &work->profile;
    own->found =
        (episode){FINDING_STUCK_COMMAND, false,      work->from,       unit->id,      work->target,
                  work->command,         .count = 1, own->found.start, own->found.end};
    own->needed_us = its->patience_us ? its->patience_us : stall_us(inspector);
    own->has_goal = taken->has_goal;
    own->claimed = taken->claimed;
    own->close = is_close(inspector, unit, taken);
    own->nearest = MIN(own->nearest, taken->distance);
    own->named = its->target_attribute || its->unit_attribute;
    own->unproven = !its->opaque && own->successes && taken->target && !taken->claimed &&
                    !unit->has_choice && !own->returns;
    if (!its->opaque || its->holds_declared || own->named || its->patience_us ||
        episode_us(&own->found) < own->needed_us / 2)
        return;
    const reputation *known = reputation_of(inspector, work->command);
    own->unproven = !taken->has_goal ? !known->succeeds
                                     : own->successes && taken->target && !known->takes_effect &&
                                           work->attitude != MUSTER_HOSTILE && !own->returns;
}

static void keep_trying(inspector *inspector, effort *record, const figure *unit, const step *taken,
                        moment since) {
    stall *own = &record->stall;
    const deed *work = &unit->deed;
    const aim *at = work->aim ? aim_of(inspector, work->aim) : NULL;
    int64_t dt_us = us_since(inspector, since.us);
    if (since.us - own->found.end.us > SECONDS_US(PAUSE_S))
        end_stall(inspector, record);
    bool begins = !own->found.count;
    if (begins)
        *own = (stall){{.start = since, since}, .served = at ? at->served : 0, .nearest = INFINITY};
    if (us_since(inspector, unit->looping_us) <= SECONDS_US(LOOP_LASTS_S))
        own->looped_us += us_since(inspector, own->found.end.us);
    own->found.end = now(inspector);
    if (takes_blame(own, work, dt_us))
        blame(inspector, own, unit, taken);
    if (begins)
        own->first = own->found;
    own->returns += taken->returned && !begins;
    own->directed |= work->from.session_number != own->first.from.session_number;
    if (inspector->state.measured.tick == now(inspector).tick && unit->gait.moving && dt_us)
        own->moved += unit->gait.step;
    *(taken->kind == STEP_HOLDS
          ? &own->held_us
          : &own->spent_us[manner_now(unit, taken, is_close(inspector, unit, taken))]) += dt_us;
    if (at && at->served - own->served > 2 * (int64_t)at->most_units)
        own->queued_us = 0; /* others have been round twice */
    else if (is_queueing(inspector, unit, at, taken))
        own->queued_us += dt_us;
    if (at && at->awaited_tick && at->awaited_tick >= since.tick)
        own->blocking_us += dt_us;
}

/* Work that turns out to have been slow, rather than stuck, is no fault. */
static void reprieve(inspector *inspector, stall *own, const figure *unit, bool succeeded) {
    int64_t lasted_us = episode_us(&own->found);
    if (lasted_us < own->needed_us / 2 || own->found.target != unit->deed.target ||
        manner_of(own) == TORN)
        return;
    bool in_place = own->close || (unit->in_reach && !unit->deed.profile.range &&
                                   own->found.target && manner_of(own) == STANDING);
    own->found.mild = in_place ? (succeeded && !own->successes) || lasted_us < 4 * own->needed_us
                               : lasted_us < 2 * own->needed_us;
    reputation *known = reputation_of(inspector, own->found.command);
    if (in_place && own->found.mild)
        known->patience_us = MAX(known->patience_us, lasted_us);
}

static void take(inspector *inspector, effort *own, figure *unit, const step *taken, moment since,
                 bool succeeded) {
    if (taken->kind == STEP_TRIES || (taken->kind == STEP_HOLDS && own->stall.found.count))
        keep_trying(inspector, own, unit, taken, since);
    if (taken->kind < STEP_GAINS)
        return;
    if (own->stall.found.count && (succeeded || taken->kind == STEP_WORKS))
        reprieve(inspector, &own->stall, unit, succeeded);
    end_stall(inspector, own);
    unit->progress = now(inspector);
    if (taken->kind == STEP_WORKS)
        reputation_of(inspector, unit->deed.command)->takes_effect = true;
    aim *at = unit->deed.aim ? aim_of(inspector, unit->deed.aim) : NULL;
    if (at && (taken->close || succeeded || taken->kind == STEP_WORKS)) {
        at->progress = now(inspector);
        at->progress_by = unit->id;
    }
}

static void judge(inspector *inspector, records *efforts) {
    EACH_RECORD (figure, unit, inspector->tables[TABLE_OF_FIGURES]) {
        if (!unit->deed.number || unit->born.tick == now(inspector).tick)
            continue;
        effort *own = records_get(efforts, unit->id, sizeof *own);
        if (own->stall.found.count && own->stall.found.start.tick < unit->born.tick) {
            end_stall(inspector, own);
            own->pursuit = (pursuit){0};
        }
        step taken = pursuit_follow(inspector, &own->pursuit, unit);
        take(inspector, own, unit, &taken, inspector->state.before, false);
    }
}

static void note(inspector *inspector, records *efforts, const happening *row) {
    figure *unit = row->ending ? figure_of(inspector, row->unit) : NULL;
    if (!unit || unit->deed.number != row->seq || row->result != word_of("succeeded"))
        return;
    effort *own = records_get(efforts, unit->id, sizeof *own);
    step taken = pursuit_succeed(inspector, &own->pursuit, unit);
    own->stall.successes += own->stall.found.count && taken.kind == STEP_TRIES;
    take(inspector, own, unit, &taken, now(inspector), true);
}

const detector stall_detector = {sizeof(effort),     judge,        NOTES(EXECUTIONS), note,
                                 .tell = tell_stall, actor_is_gone};
