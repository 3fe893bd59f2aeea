/* idle_unit and capacity_starved: a living unit has no command, or only a fallback, by a fault. */
#include "history/detectors/idleness.h"

enum {
    STANCES_MAX = 4, /* sessions of one unit; those in which it got furthest */
    SHARES_MAX = 4,
    LONG_WAIT = 6, /* thresholds, after which a turn isn't coming */
};

#define NOTABLE_SECONDS 0.5

/* The parts of an episode that had one fault. */
typedef struct {
    fault fault;
    int64_t time_us, longest_us, longest_tick;
} share;

typedef struct {
    int64_t number;
    moment start, end, part_start;
    fault fault;                  /* of the latest part; FAULT_NONE unless there is a lull */
    int64_t wasteful_us, busy_us; /* the second is with a fallback */
    share shares[SHARES_MAX];
} lull;

typedef struct {
    word unit;
    bool troubled; /* some stance has a fault, or there is a lull */
    stance stances[STANCES_MAX];
    lull lull;
} idler;

static finding_id kind_of(const fault *given) {
    return fault_is_of_room(given) ? FINDING_CAPACITY_STARVED : FINDING_IDLE_UNIT;
}

static int64_t needed_us(const inspector *inspector, const fault *given) {
    return threshold(inspector, kind_of(given), 0);
}

static void end_part(lull *own) {
    share *place = own->shares;
    for (share *each = own->shares; each < own->shares + SHARES_MAX; each++) {
        if (!memcmp(&each->fault, &own->fault, sizeof(fault))) {
            place = each;
            break;
        }
        place = each->time_us < place->time_us ? each : place;
    }
    if (memcmp(&place->fault, &own->fault, sizeof(fault)) != 0)
        *place = (share){own->fault, .longest_us = -1};
    int64_t lasted_us = own->end.us - own->part_start.us;
    place->time_us += lasted_us;
    if (lasted_us > place->longest_us) {
        place->longest_us = lasted_us;
        place->longest_tick = own->part_start.tick;
    }
}

static account explain_idleness(inspector *inspector, const episode *found, const fault *cause,
                                const char *part) {
    static const struct {
        const char *field, *hint;
    } cures[VERDICTS] = {
        [VERDICT_NO_COMMAND] = {"intent",
                                "Map the batch's intent to a command in the unit's intents."},
        [VERDICT_WRONG_TARGET_TYPE] = {"target_filters",
                                       "Give the batch the type of target that the command takes."},
        [VERDICT_CANNOT_OBEY] = {"intent", "The unit fails the command's requires.unit. If it "
                                           "shouldn't, look for a tag that was never removed."},
        [VERDICT_BELOW_MIN_SCORE] = {"min_score",
                                     "Lower the batch's min_score, or add a batch without one."},
        [VERDICT_OK] = {"allocator",
                        "Check the allocator's quotas, or add a last batch for the rest."},
    };
    account said = {"unit_filtered", "plan/batches",
                    "Every batch's unit filters drop it. Check its role and tags against them."};
    if (cause->kind == FAULT_VERDICT)
        said =
            (account){cause->verdict == VERDICT_OK ? "not_selected" : verdict_words[cause->verdict],
                      batch_setting(inspector, &cause->from, cures[cause->verdict].field),
                      cures[cause->verdict].hint};
    said.summary =
        inspector_format(inspector, "%s stood idle for %.1f s while there was work (%s%s)",
                         unit_text(inspector, found), found->harm, said.reason, part);
    return said;
}

static account explain_starvation(inspector *inspector, const episode *found, const fault *cause,
                                  const char *part, int64_t busy_us) {
    double busy = (double)busy_us / TIME_SCALE;
    const char *state = MIN(busy, found->harm - busy) >= NOTABLE_SECONDS
                            ? "stood idle or had only a fallback"
                        : cause->fallback ? "had only a fallback"
                                          : "stood idle";
    bool own = cause->kind == FAULT_OWN_ROOM, shared = cause->kind == FAULT_SHARED_ROOM;
    const char *hint = inspector_format(
        inspector,
        "Other sessions hold %s. If they are another team's, set capacity.per_team; if not, "
        "raise the limit.",
        shared            ? "some of the target's capacity, and this one the rest"
        : cause->fallback ? "the target's capacity, so the unit fell through to a later batch"
                          : "the target's capacity");
    const char *setting = cause->by_budget ? batch_setting(inspector, &cause->from, "budget")
                          : cause->from.traits & HAS_LIMIT
                              ? batch_setting(inspector, &cause->from, "limit")
                              : "capacity";
    if (cause->by_budget)
        hint = "The target's need was met. To use the units that are left over, add a last batch "
               "with no budget.";
    return (account){own ? "own_session" : "other_sessions", setting,
                     own && !cause->by_budget ? NULL : hint, NULL,
                     inspector_format(inspector,
                                      "%s %s for %.1f s%s because %s held all the room on %s",
                                      unit_text(inspector, found), state, found->harm, part,
                                      own      ? "its own session"
                                      : shared ? "its own session and others"
                                               : "other sessions",
                                      text_or(inspector, cause->target, "its places"))};
}

static void tell_lull(inspector *inspector, void *record) {
    idler *own = record;
    lull whole = own->lull;
    int64_t lasted_us = whole.end.us - whole.start.us;
    if (!whole.fault.kind || whole.end.tick == whole.start.tick ||
        lasted_us < needed_us(inspector, &whole.fault)) {
        withdraw(inspector, &own->lull.number);
        return;
    }
    end_part(&whole);
    const share *most = whole.shares;
    for (const share *each = whole.shares; each < whole.shares + SHARES_MAX; each++)
        most =
            each->fault.kind && (each->time_us > most->time_us || !most->fault.kind) ? each : most;
    const fault *cause = &most->fault;
    episode found = {kind_of(cause), cause->by_design,   cause->from,
                     own->unit,      cause->target,      .start = whole.start,
                     whole.end,      most->longest_tick, (double)lasted_us / TIME_SCALE};
    if (fault_is_of_room(cause))
        found.mild = 2 * whole.wasteful_us < lasted_us;
    const char *part =
        most->time_us < lasted_us
            ? inspector_format(inspector, ", for %.1f s of it", (double)most->time_us / TIME_SCALE)
            : "";
    account said = fault_is_of_room(cause)
                       ? explain_starvation(inspector, &found, cause, part, whole.busy_us)
                       : explain_idleness(inspector, &found, cause, part);
    said.evidence = json_pack("{so}", "cause_seconds", json_scaled(most->time_us / 1000, 1000));
    tell(inspector, &own->lull.number, &found, said);
}

static void end_lull(inspector *inspector, idler *own, moment end) {
    if (!own->lull.fault.kind)
        return;
    own->lull.end = end.tick < own->lull.part_start.tick ? own->lull.part_start : end;
    tell_lull(inspector, own);
    own->lull = (lull){0};
}

/* Of two sessions that assigned it on one tick, the later had it last. */
static bool beats(const stance *one, const stance *other) {
    if (one->progress != other->progress)
        return one->progress > other->progress;
    return one->order != other->order
               ? one->order > other->order
               : (one->session > other->session) == (one->progress == GOT_ASSIGNED);
}

/* Brings a stance up to date with its session, and says whether it stands. */
static bool stands(const inspector *inspector, stance *own) {
    const session_view *session = own->session ? session_of(inspector, own->session) : NULL;
    if (!session || !session->running || session->evaluated_tick != own->tick)
        *own = (stance){0};
    else if (session->deferred)
        *own = (stance){own->session, own->tick, .progress = GOT_DEFERRED};
    return own->session;
}

static void take_stance(inspector *inspector, records *units, word unit, const stance *taken) {
    idler *own = records_get(units, unit, sizeof *own);
    stance *place = own->stances, *end = place + STANCES_MAX;
    while (place < end && place->session != taken->session)
        place++;
    if (place == end) {
        place = own->stances;
        for (stance *each = own->stances; each < end; each++)
            place =
                !stands(inspector, each) || (place->session && beats(place, each)) ? each : place;
        if (place->session && beats(place, taken))
            return;
    }
    *place = *taken;
    own->troubled |= taken->fault.kind != FAULT_NONE;
}

static status evaluated(inspector *inspector, records *units, const evaluation_view *evaluation,
                        error *error) {
    return stances_find(inspector, units, evaluation, take_stance, error);
}

static bool has_lapsed(const inspector *inspector, const stance *best) {
    const aim *full = best->fault.target ? aim_of(inspector, best->fault.target) : NULL;
    return session_of(inspector, best->session)->setup_tick > best->tick ||
           inspector->state.defined_tick > best->tick || (full && full->released_tick > best->tick);
}

/* Waiting one's turn is no fault, unless the turn is another team's, or most of a session waits. */
static bool is_wasteful(const inspector *inspector, const figure *unit, const stance *best,
                        const lull *own, const aim *full) {
    attitude toward = attitude_of(inspector, unit, figure_of(inspector, best->fault.target));
    if (full && full->units && best->fault.kind == FAULT_OTHERS_ROOM &&
        !full->sides[toward == MUSTER_FRIENDLY ? BY_FRIENDS : BY_OTHERS])
        return true;
    return best->most_wait &&
           (toward == MUSTER_HOSTILE ||
            us_since(inspector, own->start.us) >= LONG_WAIT * needed_us(inspector, &best->fault));
}

static void go_on(inspector *inspector, idler *record, const figure *unit, const stance *best) {
    lull *own = &record->lull;
    const fault *cause = &best->fault;
    if (own->fault.kind && (kind_of(cause) != kind_of(&own->fault) ||
                            cause->from.session_number != own->fault.from.session_number))
        end_lull(inspector, record, now(inspector));
    if (!own->fault.kind)
        *own = (lull){0, now(inspector), now(inspector), now(inspector), *cause};
    aim *full = cause->target ? aim_of(inspector, cause->target) : NULL;
    if (full)
        full->awaited_tick = now(inspector).tick;
    if (fault_is_of_room(cause) && is_wasteful(inspector, unit, best, own, full))
        own->wasteful_us += us_since(inspector, own->end.us);
    own->busy_us += unit->deed.number ? us_since(inspector, own->end.us) : 0;
    own->end = now(inspector);
    if (memcmp(cause, &own->fault, sizeof *cause) != 0) {
        end_part(own);
        own->fault = *cause;
        own->part_start = now(inspector);
    }
}

/* A cause may lapse a little before each evaluation, and be back with it. So a lull ends with its
 * cause only if the session then takes long to look again. */
static void follow(inspector *inspector, idler *own) {
    const figure *unit = figure_of(inspector, own->unit);
    stance *best = NULL;
    own->troubled = false;
    for (stance *each = own->stances; each < own->stances + STANCES_MAX; each++) {
        if (unit && each->tick < unit->born.tick)
            each->fault = (fault){0};
        if (stands(inspector, each) && (!best || beats(each, best)))
            best = each;
        own->troubled |= each->fault.kind != FAULT_NONE;
    }
    if (!best || !best->fault.kind || !is_alive(inspector, unit) ||
        (unit->deed.number &&
         (!best->fault.fallback || unit->deed.target || !unit->deed.from.session_number))) {
        end_lull(inspector, own, now(inspector));
        return;
    }
    if (!best->lapsed.tick && has_lapsed(inspector, best))
        best->lapsed = now(inspector);
    if (best->lapsed.tick &&
        (memcmp(&best->fault, &own->lull.fault, sizeof(fault)) != 0 ||
         us_since(inspector, best->lapsed.us) >= needed_us(inspector, &best->fault) / 4))
        end_lull(inspector, own,
                 best->fault.from.session_number == own->lull.fault.from.session_number
                     ? best->lapsed
                     : now(inspector));
    else
        go_on(inspector, own, unit, best);
}

static void end_tick(inspector *inspector, records *units) {
    EACH_RECORD (idler, own, *units)
        if (own->troubled)
            follow(inspector, own);
}

const detector idleness_detector = {sizeof(idler), .evaluated = evaluated, end_tick, tell_lull,
                                    actor_is_gone};
