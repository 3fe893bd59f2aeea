#include "host/tick_log.h"

#include "engine/assign/evaluation.h"
#include "engine/assign/session.h"
#include "os/log.h"

#include <inttypes.h>
#include <stdio.h>

/* It may have ended later on the same tick. */
static const char *session_name(const world *world, int64_t number) {
    const session *running = session_numbered(world, number);
    if (running)
        return running->name->text;
    EACH (fact, world->facts.sessions)
        if (fact->number == number)
            return fact->name->text;
    return "";
}

static void log_commit(const char *where, const char *session, const commit *made) {
    const request *asked = &made->request;
    log_at(LOG_VERBOSE, "%s: session %s: commit %s: unit %s, command %s%s%s%s%s", where, session,
           commit_outcome_words[made->outcome], name_text_or(asked->unit, "none"),
           name_text_or(asked->command, "none"), asked->target ? ", target " : "",
           name_text_or(asked->target, ""), made->reason ? ", reason " : "",
           name_text_or(made->reason, ""));
}

/* A commit that only keeps an assignment is counted, and has no line of its own. */
static void log_evaluation(const char *where, const char *session, const evaluation *evaluation) {
    uint32_t kept = 0;
    EACH (made, evaluation->commits)
        kept += made->outcome == OUTCOME_KEPT;
    if (evaluation->result == UPDATE_DEFERRED)
        log_at(LOG_VERBOSE, "%s: session %s: replan deferred", where, session);
    else
        log_at(LOG_VERBOSE, "%s: session %s: replan %" PRId64 ": %u units, %u targets, %u kept",
               where, session, evaluation->replan_count, evaluation->pools[SIDE_UNIT].members.count,
               evaluation->pools[SIDE_TARGET].members.count, kept);
    EACH (made, evaluation->commits)
        if (made->outcome != OUTCOME_KEPT)
            log_commit(where, session, made);
}

void tick_log(int64_t id, const world *world) {
    if (!log_wants(LOG_VERBOSE))
        return;
    char where[64];
    snprintf(where, sizeof where, "world %" PRId64 ", tick %" PRId64, id, world->tick);
    EACH (fact, world->facts.sessions)
        if (fact->status == SESSION_RUNNING)
            log_at(LOG_VERBOSE, "%s: session %s: started", where, fact->name->text);
    EACH (evaluation, world->facts.evaluations)
        log_evaluation(where, session_name(world, evaluation->session_number), evaluation);
    EACH (fact, world->facts.sessions)
        if (fact->status != SESSION_RUNNING)
            log_at(LOG_VERBOSE, "%s: session %s: %s%s%s", where, fact->name->text,
                   session_status_words[fact->status], fact->reason ? ", reason " : "",
                   name_text_or(fact->reason, ""));
}
