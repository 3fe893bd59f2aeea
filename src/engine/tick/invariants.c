/* What must hold of a world between ticks. */
#include "engine/assign/session.h"
#include "engine/command/order.h"
#include "engine/state/state.h"
#include "engine/tactics/tactics.h"
#include "engine/tick/world.h"

static const char *check_queue(const actor *unit) {
    uint32_t replacements = 0;
    EACH (entry, unit->queue)
        replacements += entry->replacement;
    if (!unit->current.number && unit->queue.count)
        return "an idle unit has requests waiting";
    if (unit->queue.count > QUEUE_MAX)
        return "a queue is past its limit";
    return replacements > 1 ? "a queue has two waiting replacements" : NULL;
}

static const char *check_execution(const world *world, const actor *unit) {
    const execution *current = &unit->current;
    if (!current->number)
        return unit->assignment.number ? "an idle unit has an assignment" : NULL;
    if (current->number > world->executions || current->request.unit != unit->id)
        return "an execution isn't its unit's";
    if (request_type_fault(current->command, &current->request))
        return "a running request doesn't fit its command";
    if (current->request.target &&
        (!current->target || current->target != world_actor(world, current->request.target)))
        return "a command is aimed at an actor that has gone";
    if (unit->assignment.number && unit->assignment.execution != current->number)
        return "an assignment doesn't follow its unit's execution";
    return NULL;
}

static const char *check_actor(const world *world, const actor *actor, int64_t previous) {
    team_source source;
    if (actor->gone || world_actor(world, actor->id) != actor)
        return "an actor doesn't bear its id";
    if (actor->number <= previous || actor->number > world->spawned)
        return "actors aren't in spawn order";
    if ((actor->pawn && (actor->pawn == actor || actor->pawn->controller != actor)) ||
        (actor->controller && actor->controller->pawn != actor))
        return "a possession isn't mutual";
    if (!world->team_policy &&
        (team_resolve(actor, &source) != actor->team || source != actor->team_source))
        return "an actor's team is out of date";
    const char *fault = check_queue(actor);
    return fault ? fault : check_execution(world, actor);
}

static const char *check_session(const world *world, const session *session) {
    if (!session_plan(world, session) || !session->sources[SIDE_UNIT] ||
        !session->sources[SIDE_TARGET])
        return "a session lacks its plan or sources";
    if (!session->squad && (!session->context || !session->context->authority))
        return "a session runs without a context";
    if (session->controller && (session->squad || session->controller->pawn != session->context))
        return "a session's context isn't its controller's pawn";
    if (session_find(world, session->name) != session)
        return "two sessions have one name";
    int64_t previous = 0;
    EACH_CHAINED (unit, session->assigned, actor, as_assigned) {
        const assignment *held = &unit->assignment;
        if (unit->gone || held->session != session || held->number <= previous)
            return "a session's assignments aren't its own, in start order";
        previous = held->number;
    }
    return NULL;
}

static const char *check_ledger(const world *world) {
    int64_t unlisted = 0;
    EACH (unit, world->actors) {
        const assignment *held = &(*unit)->assignment;
        const bucket *kept = ledger_find(&world->ledger, &held->bucket);
        if (held->bucket.kind != BUCKET_NONE && (!kept || kept->limit != held->limit))
            return "a reservation isn't under its bucket's limit";
        unlisted += held->bucket.kind != BUCKET_NONE;
    }
    EACH (kept, world->ledger.buckets) {
        uint32_t holders = 0;
        EACH_CHAINED (unit, kept->holders, actor, as_holder)
            holders += bucket_equal(&unit->assignment.bucket, &kept->key);
        if (!holders || holders != kept->holders.count)
            return "a bucket's load isn't the number of its assignments";
        unlisted -= holders;
    }
    return unlisted ? "a bucket doesn't list all its holders" : NULL;
}

const char *world_check(const world *world) {
    const char *fault;
    int64_t previous = 0, unlisted = 0;
    EACH (living, world->actors) {
        if ((fault = check_actor(world, *living, previous)))
            return fault;
        previous = (*living)->number;
        unlisted += (*living)->assignment.number != 0;
    }
    previous = 0;
    EACH (running, world->sessions) {
        if ((fault = check_session(world, *running)))
            return fault;
        if ((*running)->number <= previous || (*running)->number > world->sessions_started)
            return "sessions aren't in start order";
        previous = (*running)->number;
        unlisted -= (*running)->assigned.count;
    }
    if (unlisted)
        return "an assignment has no running session";
    return (fault = check_ledger(world)) ? fault : tactics_check(world);
}
