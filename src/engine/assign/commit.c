/* The last stage of an evaluation: turns what its batches selected into assignments and commands
 * (rules E9 and E11). Assignments that weren't selected again end first, which frees their places
 * for the new ones. A commit can't stop half way, so evaluate.c checks the budget beforehand. */
#include "engine/assign/workspace.h"
#include "engine/command/command_ops.h"
#include "engine/command/queue.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"
#include "engine/tactics/claim.h"

const char *const commit_outcome_words[] = {"kept",     "adopted", "started",
                                            "rejected", "stale",   NULL};

static void add_commit(workspace *work, commit commit) {
    budget_charge_bytes(work->world->budget, FACT_BYTES);
    work->facts.commits.items[work->facts.commits.count++] = commit;
}

static const selection *selection_of(const workspace *work, const actor *unit) {
    index_probe probe = index_find(&work->seen, unit->id->hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
        if (work->selections.items[at].unit == unit)
            return &work->selections.items[at];
    return NULL;
}

static bool selected_again(const workspace *work, const assignment *held, const selection *chosen) {
    return held->batch == chosen->batch->name &&
           bucket_equal(&held->bucket, &work->views.items[chosen->view].key) &&
           request_alike(&held->request, &chosen->request, work->world->grid);
}

static void end_unselected(workspace *work) {
    world *world = work->world;
    index_clear(&work->seen);
    for (uint32_t i = 0; i < work->selections.count; i++)
        index_add(&work->seen, work->selections.items[i].unit->id->hash, i);

    /* Ending an assignment takes it out of the list. */
    for (chain_link *next = work->session->assigned.first; next;) {
        actor *unit = CHAINED(next, actor, as_assigned);
        next = next->next;
        const selection *chosen = selection_of(work, unit);
        if (chosen && selected_again(work, &unit->assignment, chosen))
            continue;
        if (chosen) {
            assignment_end(world, unit, world_word(world, "reassigned"));
        } else {
            add_commit(work,
                       (commit){unit->assignment.batch, unit->assignment.request, OUTCOME_STALE,
                                .rank = (int64_t)work->facts.commits.count - ACTORS_MAX});
            assignment_end(world, unit, world_word(world, "stale"));
            queue_withdraw(world, unit, "stale");
        }
    }
}

static op_result issue(workspace *work, const request *request) {
    world *world = work->world;
    uint32_t place = world->facts.requests.count;
    order order;
    const char *fault = request_check_selected(world, request, &order);
    op_result result =
        fault ? op_rejected(world, fault) : queue_issue(world, &order, work->session);
    facts_request(world, place,
                  (request_fact){ORIGIN_SESSION, issue_op.shape.name, -1, *request,
                                 work->session->name, work->session->number, result});
    return result;
}

static commit commit_one(workspace *work, const selection *chosen) {
    actor *unit = chosen->unit;
    commit made = {chosen->batch->name, unit->current.request, OUTCOME_KEPT, .rank = chosen->rank};
    if (unit->assignment.number) {
        unit->assignment.share = chosen->share;
        return made;
    }
    const bucket_view *view = &work->views.items[chosen->view];
    spot wanted = spot_of_bucket(&view->key);
    made.outcome = OUTCOME_ADOPTED;
    if (!unit->current.number || !request_alike(&unit->current.request, &chosen->request,
                                                spot_grid(&wanted, work->world->grid))) {
        op_result result = issue(work, &chosen->request);
        made.request = chosen->request;
        made.outcome = result.result == RESULT_STARTED ? OUTCOME_STARTED : OUTCOME_REJECTED;
        made.reason = result.reason;
    }
    if (made.outcome != OUTCOME_REJECTED)
        assignment_start(work->world, unit,
                         (assignment){.session = work->session,
                                      .batch = chosen->batch->name,
                                      .retry_after_us = chosen->batch->retry_after,
                                      .share = chosen->share,
                                      .score = chosen->score,
                                      .limit = view->limit,
                                      .bucket = view->key});
    if (made.outcome != OUTCOME_REJECTED && spot_given(&wanted))
        claim_take(work->world, unit,
                   (claim){.spot = wanted,
                           .origin = ASKED_BY_SESSION,
                           .session_number = work->session->number,
                           .run = view->run});
    /* Only now, so that a start that fails ends the assignment too, and its pair cools down. */
    if (made.outcome == OUTCOME_STARTED)
        queue_launch(work->world, unit);
    return made;
}

void commit_selections(workspace *work) {
    session *session = work->session;
    uint32_t had = session->assigned.count;
    work->facts.commits.items =
        TAKE(&work->world->scratch, commit, had + work->selections.count + work->refusals.count);
    end_unselected(work);
    EACH (chosen, work->selections)
        add_commit(work, commit_one(work, chosen));
    EACH (refusal, work->refusals)
        add_commit(work, *refusal);
    session->became_available = !had && session->assigned.count;
    if (session->became_available)
        session_announce(work->world, session, EVENT_ASSIGNMENTS_AVAILABLE, NULL);
}
