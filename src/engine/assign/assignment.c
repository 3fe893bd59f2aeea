#include "engine/assign/assignment.h"
#include "engine/command/executor.h"
#include "engine/state/state.h"
#include "engine/state/upcalls.h"
#include "engine/tactics/claim.h"

static void announce(world *world, actor *unit, const name *end_reason) {
    const assignment *held = &unit->assignment;
    const session *session = held->session;
    event told = {.request.unit = held->request.unit,
                  .assignment = held->number,
                  .session = session->name,
                  .session_number = session->number,
                  .reason = end_reason};
    if (!end_reason) {
        told.request = held->request;
        told.execution = held->execution;
        told.batch = held->batch;
    }
    actor_touch(world, unit, CHANGED_ORDERS);
    facts_event(world, end_reason ? EVENT_ASSIGNMENT_ENDED : EVENT_ASSIGNMENT_STARTED, told);
    array_push(world->facts.assignments, (assignment_fact){*held, session->number, end_reason});
}

void assignment_start(world *world, actor *unit, assignment assignment) {
    assignment.number = ++world->assignments;
    assignment.request = unit->current.request;
    assignment.execution = unit->current.number;
    assignment.start_tick = world->tick;
    unit->assignment = assignment;
    chain_append(&assignment.session->assigned, &unit->as_assigned);
    ledger_reserve(&world->ledger, unit);
    announce(world, unit, NULL);
}

void assignment_end(world *world, actor *unit, const name *reason) {
    const assignment *held = &unit->assignment;
    if (!held->number)
        return;
    chain_remove(&held->session->assigned, &unit->as_assigned);
    ledger_release(&world->ledger, unit);
    bool succeeded = text_equal(reason->text, "succeeded");
    if (succeeded)
        waits_restart(world, &held->bucket);
    announce(world, unit, reason);
    /* A unit that has got there keeps its spot. */
    spot reserved = spot_of_bucket(&held->bucket);
    if (spot_given(&reserved) && spot_equal(&reserved, &unit->agent.claim.spot) && !succeeded)
        claim_drop(world, unit, unit->dead ? CLAIM_DIED : CLAIM_UNASSIGNED);
    unit->assignment = (assignment){0};
}

void assignment_cool_down(world *world, actor *unit) {
    const assignment *held = &unit->assignment;
    if (!held->number)
        return;
    budget_charge(world->budget, unit->cooldowns.count);
    for (uint32_t i = unit->cooldowns.count; i--;)
        if (unit->cooldowns.items[i].until_us <= world->time_us)
            array_remove(unit->cooldowns, i);
    array_push(unit->cooldowns, (cooldown){held->session->number,
                                           world->time_us + held->retry_after_us, held->request});
}
