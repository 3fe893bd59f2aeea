/* A whole session that stands still: deferred_streak and session_failed. The harm is its time, for
 * each unit that it last had. */
#include "history/detectors/detectors.h"

typedef struct {
    word key;
    episode found; /* its count is 0 unless there is one */
    int64_t number, units;
    word reason;
    bool restarted;
} stoppage;

static bool weigh(const inspector *inspector, stoppage *own) {
    own->found.harm = (double)MAX(own->units, 1) * episode_seconds(&own->found);
    return own->found.count && episode_us(&own->found) >= threshold(inspector, own->found.kind, 0);
}

static void tell_deferrals(inspector *inspector, void *record) {
    stoppage *own = record;
    const episode *found = &own->found;
    if (weigh(inspector, own))
        tell(inspector, &own->number, found,
             (account){NULL, "end_world_update", NULL,
                       json_pack("{sI sI}", "deferrals", (json_int_t)found->count, "units",
                                 (json_int_t)own->units),
                       inspector_format(inspector,
                                        "%s was deferred %" PRId64 " times running, for %.1f s",
                                        text_or(inspector, found->from.session, ""), found->count,
                                        episode_seconds(found))});
}

static void follow_evaluation(inspector *inspector, records *sessions, const happening *row) {
    word key = hash_mix((word)row->session);
    stoppage *own =
        row->flag ? records_get(sessions, key, sizeof *own) : records_find(sessions, key);
    const session_view *session = own ? session_of(inspector, row->session) : NULL;
    if (!session)
        return;
    if (!row->flag) {
        tell_deferrals(inspector, own);
        *own = (stoppage){key};
        return;
    }
    if (!own->found.count++)
        *own =
            (stoppage){key,
                       {FINDING_DEFERRED_STREAK, false, session->from, .count = 1, now(inspector)},
                       .units = session->units};
    own->found.end = now(inspector);
}

static bool is_deferred_no_more(inspector *inspector, void *record) {
    return !session_runs(inspector, ((const stoppage *)record)->found.from.session_number);
}

const detector deferral_detector = {sizeof(stoppage), .notes = NOTES(EVALUATIONS),
                                    follow_evaluation, .tell = tell_deferrals, is_deferred_no_more};

static void tell_failure(inspector *inspector, void *record) {
    stoppage *own = record;
    const episode *found = &own->found;
    const char *reason = text_or(inspector, own->reason, "failed");
    if (!own->restarted)
        own->found.end = now(inspector);
    if (weigh(inspector, own))
        tell(inspector, &own->number, found,
             (account){
                 reason, "start_session",
                 text_equal(reason, "context_lost")
                     ? "Start it with `squad` in place of `context`, so that it outlives its "
                       "leader. If the end was meant, stop the session first."
                     : NULL,
                 json_pack("{sI sb}", "units", (json_int_t)own->units, "restarted", own->restarted),
                 inspector_format(inspector, "%s failed as %s, and %s %.1f s",
                                  text_or(inspector, found->from.session, ""), reason,
                                  own->restarted ? "was started again after"
                                                 : "has not run since, for",
                                  episode_seconds(found))});
}

static void follow_session(inspector *inspector, records *names, const happening *row) {
    const session_view *session = session_of(inspector, row->seq);
    stoppage *own = records_find(names, row->name);
    if (row->ending && session && row->result == word_of("failed")) {
        own = records_get(names, row->name, sizeof *own);
        *own =
            (stoppage){row->name,
                       {FINDING_SESSION_FAILED, false, session->from, .count = 1, now(inspector)},
                       .units = session->units,
                       row->reason};
    } else if (!row->ending && own && own->found.count) {
        own->restarted = true;
        own->found.end = now(inspector);
        if (row->tick > inspector->state.first_tick)
            tell_failure(inspector, own);
        *own = (stoppage){row->name};
    }
}

/* A game may never use a name again, so a failure is followed only for so long. */
static bool is_past(inspector *inspector, void *record) {
    const episode *found = &((const stoppage *)record)->found;
    return !found->count ||
           us_since(inspector, found->start.us) >
               SECONDS_US(NAMES_LAST_S) + threshold(inspector, FINDING_SESSION_FAILED, 0);
}

const detector failure_detector = {sizeof(stoppage), .notes = NOTES(SESSIONS), follow_session,
                                   .tell = tell_failure, is_past};
