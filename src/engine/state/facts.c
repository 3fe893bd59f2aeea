#include "engine/state/state.h"

const char *const request_origin_words[] = {"posted", "script",   "scenario", "session",
                                            "queue",  "director", NULL};

static const shape events_shape = {LIST_OF(event_shape)};
static const field reply_fields[] = {
    {FIELD(tick_reply, results, op_results_shape)},
    {FIELD(tick_reply, events, events_shape)},
    {0},
};
const shape tick_reply_shape = {OBJECT("reply", tick_reply, reply_fields)};

execution_fact facts_of_execution(const execution *execution) {
    return (execution_fact){execution->number, execution->start_tick, execution->session_number,
                            .request = execution->request};
}

session_fact facts_of_session(const session *session) {
    return (session_fact){
        .number = session->number,
        .start_tick = session->start_tick,
        .name = session->name,
        .context = session->context && !session->squad ? session->context->id : NULL,
        .controller = session->controller ? session->controller->id : NULL,
        .squad = session->squad,
    };
}

/* Most events stand for a change that has a row or two of its own as well. */
void facts_event(world *world, event_type type, event event) {
    int64_t reason = event.reason ? event.reason->length : 0;
    budget_charge_bytes(world->budget, 2 * (FACT_BYTES + 2 * reason));
    if (!budget_is_out(world->budget))
        array_push(
            world->facts.events,
            (choice){event_shapes[type], arena_copy(&world->scratch, &event, 1, sizeof event)});
}

void facts_request(world *world, uint32_t place, request_fact fact) {
    budget_charge_bytes(world->budget, FACT_BYTES);
    if (!budget_is_out(world->budget))
        array_insert(world->facts.requests, place, fact);
}

void facts_over_budget(world *world, const char *kind, const name *first, int64_t count) {
    facts_event(world, EVENT_OVER_BUDGET,
                (event){.reason = world_word(world, kind), .name = first, .waiting = count});
}

void facts_clear(tick_facts *facts) {
    EACH (changed, facts->changed) {
        (*changed)->changed = 0;
        if ((*changed)->gone)
            actor_destroy(*changed);
    }
    facts->reply = (tick_reply){0};
    facts->events.count = facts->requests.count = facts->executions.count = 0;
    facts->assignments.count = facts->sessions.count = facts->setups.count = 0;
    facts->definitions.count = facts->evaluations.count = facts->changed.count = 0;
    facts->outcomes.count = 0;
    tactics_facts *tactical = &facts->tactics;
    tactical->claims.count = tactical->runs.count = tactical->squads_ended.count = 0;
    tactical->query_work = 0;
    tactical->objects_removed.count = tactical->obstacles_removed.count = 0;
}

void facts_free(tick_facts *facts) {
    facts_clear(facts);
    array_free(facts->events);
    array_free(facts->requests);
    array_free(facts->executions);
    array_free(facts->assignments);
    array_free(facts->sessions);
    array_free(facts->setups);
    array_free(facts->definitions);
    array_free(facts->outcomes);
    array_free(facts->evaluations);
    array_free(facts->changed);
    array_free(facts->tactics.claims);
    array_free(facts->tactics.runs);
    array_free(facts->tactics.squads_ended);
    array_free(facts->tactics.objects_removed);
    array_free(facts->tactics.obstacles_removed);
}
